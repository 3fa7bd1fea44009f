"""Why no plan can be made, and what to do about it."""
