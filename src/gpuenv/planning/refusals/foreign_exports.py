"""Telling which operating system a file was exported from."""

from __future__ import annotations

import re
from functools import cache

from gpuenv.model.finding import RefusalError
from gpuenv.planning.parsed_profile import ParsedProfile
from gpuenv.stacks.definitions import stacks
from gpuenv.support.wording import listed

# Packages that only one system has.
_OWN_PACKAGES = {
    "win-64": r"vc|vc14_runtime|vs20\d\d_runtime|ucrt|vcomp14|m2(w64)?-.*|msys2-conda-epoch|icc_rt|wincertstore|winpty"
    r"|pywin32|pypiwin32|pywinpty|pyreadline3?|libwinpthread|(console|powershell)_shortcut",
    "osx-64": r"appnope|python\.app|pyobjc.*|libcxxabi|ldid|appscript"
    r"|[\w-]+_osx-(64|arm64)",
    "linux-64": r"_libgcc_mutex|libgcc-ng|libstdcxx-ng|libgfortran-ng|libnsl|libxcrypt",
}
_SYSTEM_NAMES = {"win": "Windows", "osx": "macOS", "linux": "Linux"}


def foreign_platform(name: str, platform: str) -> str | None:
    """The platform that a package belongs to, where that is of another system."""
    others = (own for own in _OWN_PACKAGES if own.split("-")[0] != platform.split("-")[0])
    return next((own for own in others if re.fullmatch(_own_packages(own), name)), None)


@cache
def _own_packages(platform: str) -> str:
    return "|".join(filter(None, (_OWN_PACKAGES[platform], *(s.only_on.get(platform) for s in stacks().values()))))


def system_name(platform: str) -> str:
    return _SYSTEM_NAMES[platform.split("-")[0]]


def require_own_system(parsed: ParsedProfile, platform: str) -> None:
    # An export pins everything; a bare name may be of a package that has a build for every system.
    names = [*(s.name for s in parsed.specs if s.version), *(n.name for n in parsed.pip if n.name == "pywin32")]
    if found := {name: own for name in names if (own := foreign_platform(name, platform))}:
        source = next(iter(found.values()))
        raise RefusalError(
            "foreign-export",
            f"the file was exported on {system_name(source)} ({source}), and the target is {platform}\n"
            f"It lists {listed(list(found)[:4])}, which {platform} does not have.",
            "let `gpuenv adapt FILE` drop its build strings and system packages and keep its CUDA, "
            f"or pass --platform {source}.",
        )
