"""Static pages to read and review a warehouse in."""
