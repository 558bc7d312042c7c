"""Training data, labels and recaps as files."""
