"""The folder through which a program's Python processes report: their launches, and facts about themselves."""

from __future__ import annotations

import ctypes
import mmap
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

_COUNTS = "launch-counts"
# A slot holds a semaphore, and is as wide as a cache line on any processor.
_SLOTS, _SLOT_BYTES = 256, 128
_SHARED_BETWEEN_PROCESSES = 1


class Counter:
    """`folder` goes first on the program's PYTHONPATH."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.counts_file = folder / _COUNTS
        self._libc = ctypes.CDLL(None)
        self.counts_file.write_bytes(bytes(_SLOTS * _SLOT_BYTES))
        with self.counts_file.open("r+b") as file:
            shared = mmap.mmap(file.fileno(), 0)
        self._slots = [ctypes.c_char.from_buffer(shared, slot * _SLOT_BYTES) for slot in range(_SLOTS)]
        for slot in self._slots:
            self._libc.sem_init(ctypes.byref(slot), _SHARED_BETWEEN_PROCESSES, 0)

    def launches(self) -> int:
        """CUPTI calls back on entering a launch and on leaving it; a killed process may only have entered."""
        return sum((self._posts(slot) + 1) // 2 for slot in self._slots)

    def notes(self) -> frozenset[str]:
        return frozenset(path.name for path in self.folder.glob("notes/*"))

    def _posts(self, slot: ctypes.c_char) -> int:
        value = ctypes.c_int()
        self._libc.sem_getvalue(ctypes.byref(slot), ctypes.byref(value))
        return value.value


@contextmanager
def counting(modules: Sequence[str], switches: Mapping[str, Sequence[str]]) -> Iterator[Counter]:
    """As it ends, each process notes which `modules` it imported, and which variables had one of those values."""
    settings = {"counts": _COUNTS, "slot_bytes": _SLOT_BYTES, "modules": list(modules), "switches": dict(switches)}
    source = Path(__file__).with_name("sitecustomize.py.txt").read_text("ascii")
    with tempfile.TemporaryDirectory(prefix="gpuenv-run-", ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        (folder / "notes").mkdir()
        (folder / "sitecustomize.py").write_text(f"SETTINGS = {settings!a}\n{source}", "ascii")
        yield Counter(folder)
