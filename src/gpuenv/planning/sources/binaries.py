"""What the binaries of downloaded packages showed, remembered by each file's hash."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from gpuenv.cuda.code import Reach
from gpuenv.model.finding import InputError
from gpuenv.model.version import Version
from gpuenv.planning.build import Coverage
from gpuenv.support.files import cache_folder, write_whole
from gpuenv.support.values import from_data, to_data


@dataclass(frozen=True)
class ReadCode:
    # The capabilities that some needed binary has no machine code for.
    missed: tuple[tuple[Version, Coverage], ...]

    def coverage(self, gpu: Version, cuda: Version | None) -> Coverage:
        return dict(self.missed).get(gpu, Coverage(Reach.NATIVE))


def _memory() -> Path:
    return cache_folder() / "gpu-code-1.json"


def remembered() -> dict[str, ReadCode]:
    try:
        return from_data(msgspec.json.decode(_memory().read_bytes()), dict[str, ReadCode], _memory())
    except (OSError, msgspec.DecodeError, InputError):
        return {}


def remember(by_hash: Mapping[str, ReadCode]) -> None:
    with contextlib.suppress(OSError):  # a read-only cache only costs the download again
        write_whole(_memory(), msgspec.json.encode(to_data({**remembered(), **by_hash})).decode())
