"""Writing an added or removed package into the file that an environment was made from."""
