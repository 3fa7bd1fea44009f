"""The processes below this one, and what /proc shows of their use of the GPU."""

from __future__ import annotations

import os
from pathlib import Path

# The driver maps this device when a process opens a context, and not when it only asks which GPUs there are.
_CONTEXT_MARK = b"/nvidia-uvm\n"


class Descendants:
    """Each process on the machine is read once, so that looking often costs little."""

    def __init__(self) -> None:
        self._is_ours = {os.getpid(): True}

    def pids(self) -> list[int]:
        running = {int(name) for name in os.listdir("/proc") if name.isdecimal()}
        self._is_ours = {pid: ours for pid, ours in self._is_ours.items() if pid in running}
        return [pid for pid in running if self._descends(pid) and pid != os.getpid()]

    def _descends(self, pid: int) -> bool:
        if pid not in self._is_ours:
            after_name = _read(pid, "stat").rpartition(b")")[2].split()
            if not after_name:
                return False
            self._is_ours[pid] = self._descends(int(after_name[1]))
        return self._is_ours[pid]


def mapped_files(pid: int) -> bytes:
    return _read(pid, "maps")


def holds_context(maps: bytes) -> bool:
    return _CONTEXT_MARK in maps


def _read(pid: int, name: str) -> bytes:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes()
    except OSError:  # it has ended, or is another user's
        return b""
