"""The stages on DataFrames."""
