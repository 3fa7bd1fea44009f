"""How long operations say where they are. This one stays silent; the command line shows bars."""

from __future__ import annotations


class Progress:
    def step(self, text: str) -> None:
        """A new stage begins."""

    def advance(self, what: str, done: int, total: int) -> None:
        """`what` is "download", in bytes, or "link", in packages."""


SILENT = Progress()


def announce(text: str) -> None:
    """For what the user must hear whatever the command, such as a recovery. Unless configured, it goes to stderr."""
    import logging

    logging.getLogger("gpuenv").warning(text)
