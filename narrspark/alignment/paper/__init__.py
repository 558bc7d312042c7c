"""AligNarr (Mirza, Abouhamra and Weikum 2021) and its baseline, as published."""
