"""A project's folder, or a file of another tool, as a Profile. None of the project's code is run."""
