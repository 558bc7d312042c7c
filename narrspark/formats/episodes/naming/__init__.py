"""What `names` looks for in a file name."""
