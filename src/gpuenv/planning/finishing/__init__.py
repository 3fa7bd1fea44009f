"""What a plan holds beside its packages."""
