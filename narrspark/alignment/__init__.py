"""Links between scenes and summary sentences."""
