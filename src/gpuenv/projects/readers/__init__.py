"""One reader for each kind of file that lists a project's dependencies."""
