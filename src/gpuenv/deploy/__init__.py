"""Environments as a cluster takes them: images, the recipes for images, and module files."""
