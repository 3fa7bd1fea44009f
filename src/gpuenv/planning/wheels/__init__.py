"""Frameworks from their makers' wheels, chosen from the tables alone."""
