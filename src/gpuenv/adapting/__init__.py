"""Finding the closest file that works on the target."""
