"""Running a user's program while counting the kernels that it launches."""
