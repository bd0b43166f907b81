"""One module for each table of targets."""
