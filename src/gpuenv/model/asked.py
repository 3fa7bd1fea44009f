"""All that the user has asked of an environment: its source, and what was changed by hand since."""

from __future__ import annotations

from dataclasses import dataclass

from gpuenv.model.profile import Profile, Requirement


@dataclass(frozen=True)
class Asked:
    # The source as it was last read, with `specs`. Nothing that gpuenv added is in it.
    profile: Profile
    # An absolute path or a built-in profile's name. None for a lock, and for specs alone.
    source: str | None = None
    specs: tuple[str, ...] = ()
    # The flags of `create` that decide how the profile is planned.
    pypi: bool = False
    adapt: bool = False
    resolve: bool = False
    override_indexes: bool = False
    # By hand. They take the place of the source's entries for the same package.
    added_conda: tuple[Requirement, ...] = ()
    added_pip: tuple[Requirement, ...] = ()
    # The texts of the source's entries that were uninstalled.
    removed: tuple[str, ...] = ()
    # Whether it was made for the machine that it is on, so that builds for that CPU may be taken.
    on_host: bool = False
