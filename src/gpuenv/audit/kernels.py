"""A binary as a build: which GPUs its kernels reach, and the oldest CUDA that can have compiled it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from gpuenv.audit.binary import Binary
from gpuenv.audit.fatbins import Fatbin
from gpuenv.cuda.code import CodeTarget, Reach, reach
from gpuenv.cuda.toolkits import toolkits
from gpuenv.model.version import Version
from gpuenv.planning.build import Build, Coverage

_RUNTIME = re.compile(r"libcudart\.so\.(\d\d?(?:\.\d)?)|cudart64_(1\d)\d?\.dll", re.IGNORECASE)


@dataclass(frozen=True)
class BinaryCode:
    binary: Binary

    def coverage(self, gpu: Version, cuda: Version | None = None) -> Coverage:
        found, targets = _reach(self.binary, gpu, None), " ".join(map(str, self.binary.sass))
        if found != Reach.JIT:
            return Coverage(found, targets=targets)
        compiling = (row.version for row in toolkits() if _reach(self.binary, gpu, row.ptx))
        return Coverage(found, next(compiling, toolkits()[-1].version.next_minor), targets=targets)


def binary_build(path: str, binary: Binary) -> Build:
    if not binary.has_kernels:
        return Build(path, Version("0"), origin="binary")
    return Build(
        path, Version("0"), "", "binary", built_for=oldest_possible_toolkit(binary), code=(BinaryCode(binary),)
    )


def oldest_possible_toolkit(binary: Binary) -> Version | None:
    """From the runtime that it links to, and the formats in which most of its code is written."""
    links = filter(None, map(_RUNTIME.match, binary.links.needed))
    signs = [Version(match[1] or match[2]) for match in links]
    isas: Counter[str] = Counter()
    for fatbin, count in binary.fatbins:
        isas.update({isa: count for _, isa in fatbin.ptx})
    for isa, _ in isas.most_common(1):
        signs.append(next((row for row in toolkits() if row.ptx >= Version(isa)), toolkits()[-1]).version)
    if _is_greater_part(binary, [fatbin for fatbin, _ in binary.fatbins if fatbin.from_cuda_13]):
        signs.append(Version("13.0"))
    return max(signs, default=None)


def _is_greater_part(binary: Binary, part: list[Fatbin]) -> bool:
    counts = {fatbin: count for fatbin, count in binary.fatbins if fatbin.has_kernels}
    return 2 * sum(counts.get(fatbin, 0) for fatbin in part) > sum(counts.values())


def _reach(binary: Binary, gpu: Version, newest_isa: Version | None) -> Reach:
    """A library chooses among its kernels at run time, so not every fatbin need fit, nor is any one enough.

    Its general kernels are those compiled for the most GPU generations. The rest are tuned for a few GPUs,
    or left over from a default target, and decide only where they are the greater part.
    """
    reaches = {each: _fatbin_reach(each, gpu, newest_isa) for each, _ in binary.fatbins if each.has_kernels}
    widest = max(map(_generations, reaches))

    def attained(level: Reach) -> bool:
        fitting = [fatbin for fatbin in reaches if reaches[fatbin] >= level]
        return widest in map(_generations, fitting) or _is_greater_part(binary, fitting)

    return max(filter(attained, Reach))


def _generations(fatbin: Fatbin) -> int:
    return len({target.rstrip("af")[:-1] for target in fatbin.sass}) or 1


def _fatbin_reach(fatbin: Fatbin, gpu: Version, newest_isa: Version | None) -> Reach:
    readable = [name for name, isa in fatbin.ptx if newest_isa is None or Version(isa) <= newest_isa]
    return reach(map(CodeTarget.parse, fatbin.sass), map(CodeTarget.parse, readable), gpu)
