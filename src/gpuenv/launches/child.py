"""A child that gets the input, output and signals that it would get in this process's place. For Linux."""

from __future__ import annotations

import ctypes
import os
import signal
import socket
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

# From linux/prctl.h.
_SIGNAL_AT_PARENTS_DEATH, _ADOPT_ORPHANS = 1, 36
# Job control stops and continues the whole group by itself, and faults are this process's own.
_NOT_PASSED_ON = ("KILL", "STOP", "TSTP", "TTIN", "TTOU", "CONT", "SEGV", "BUS", "FPE", "ILL", "PIPE")
# A scheduler signals a job's processes one by one.
_WITNESS_SECONDS = 0.1
_NOT_STARTED = 126


class Child:
    def __init__(self, pid: int, witness_pid: int, witness: socket.socket, awaited: set[int]) -> None:
        self.pid, self.witness_pid = pid, witness_pid
        # None while it runs; negative for a signal.
        self.code: int | None = None
        self._witness, self._awaited = witness, awaited

    def wait(self, seconds: float | None) -> None:
        """Until the next signal, which is passed on, or the end of a process, or for that long."""
        got = signal.sigwaitinfo(self._awaited) if seconds is None else signal.sigtimedwait(self._awaited, seconds)
        if got and got.si_signo == signal.SIGCHLD:
            self._reap()
        elif got and self.code is None and not self._has_it_too(got.si_signo):
            os.kill(self.pid, got.si_signo)

    def _reap(self) -> None:
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    self.code = os.waitstatus_to_exitcode(ended[1])

    def _has_it_too(self, number: int) -> bool:
        """Ctrl-C and schedulers signal the whole group, and a second copy could cut a checkpoint short."""
        try:
            self._witness.sendall(bytes([number]))
            return self._witness.recv(1) == b"y" and os.getpgid(self.pid) == os.getpgrp()
        except OSError:
            return False


@contextmanager
def started(argv: Sequence[str], env: Mapping[str, str]) -> Iterator[Child]:
    """Signals stay blocked afterwards: one that ended the child must not end this process before it has reported."""
    awaited = {*map(int, signal.valid_signals())} - {signal.Signals[f"SIG{name}"] for name in _NOT_PASSED_ON}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    _prctl(_ADOPT_ORPHANS, 1)
    witness_pid, witness = _started_witness()
    with witness:
        if (pid := os.fork()) == 0:
            _become(argv, env, mask)
        _let_go_of(0, 1)
        yield Child(pid, witness_pid, witness, awaited)


def _become(argv: Sequence[str], env: Mapping[str, str], mask: Iterable[int]) -> NoReturn:
    try:
        _prctl(_SIGNAL_AT_PARENTS_DEATH, signal.SIGKILL)
        # Python ignores these, and the program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        os.execve(argv[0], list(argv), env)
    finally:
        os._exit(_NOT_STARTED)


def _started_witness() -> tuple[int, socket.socket]:
    """A process of this group that nobody signals by name: what it gets was sent to all. It ends with its socket."""
    ours, theirs = socket.socketpair()
    if pid := os.fork():
        theirs.close()
        return pid, ours
    try:
        ours.close()
        _let_go_of(0, 1, 2)
        with suppress(OSError):
            Path("/proc/self/comm").write_text("signal-witness")
        while asked := theirs.recv(1):
            theirs.sendall(b"y" if signal.sigtimedwait([asked[0]], _WITNESS_SECONDS) else b"n")
    finally:
        os._exit(0)


def _let_go_of(*descriptors: int) -> None:
    """The other end of a pipe must see it close when the program closes it."""
    with open(os.devnull, "r+b") as nothing:
        for descriptor in descriptors:
            # Where gpuenv was started with a stream closed, that number is one of its own files, or still free.
            with suppress(OSError):
                if os.get_inheritable(descriptor):
                    os.dup2(nothing.fileno(), descriptor)


def _prctl(option: int, value: int) -> None:
    ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)
