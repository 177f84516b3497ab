"""The public functions, one job a file."""
