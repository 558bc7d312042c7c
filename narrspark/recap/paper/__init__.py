"""TREM (Yu, Zhang and Morency 2016) and the systems that it is compared with."""
