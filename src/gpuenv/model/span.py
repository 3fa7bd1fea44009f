"""Ranges of versions, as the tables write them."""

from __future__ import annotations

from gpuenv.model.version import Version


class Span:
    """ "2.15..2.19" runs from 2.15 up to, but without, 2.19. Either end may be left out."""

    def __init__(self, text: str = "..") -> None:
        since, before = text.split("..")
        self.since = Version(since) if since else None
        self.before = Version(before) if before else None

    @classmethod
    def of(cls, since: Version | None, before: Version | None) -> Span:
        return cls(f"{since or ''}..{before or ''}")

    def __contains__(self, version: Version | None) -> bool:
        """An unknown version is only in the span that has no ends."""
        if version is None:
            return self.since is None and self.before is None
        release = version.release  # a table's row for 2.15 is also about 2.15rc1
        return (self.since is None or self.since <= release) and (self.before is None or release < self.before)

    def __str__(self) -> str:
        return f"{self.since or ''}..{self.before or ''}"

    @property
    def version_spec(self) -> str:
        bounds = [f">={self.since}" if self.since else "", f"<{self.before}" if self.before else ""]
        return ",".join(filter(None, bounds)) or "*"
