"""Each source turns what it has into Build values, and judges nothing."""
