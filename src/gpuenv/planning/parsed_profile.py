"""What a profile asks for: its specs, the stacks among them, and the CUDA version that it names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gpuenv.model.profile import Profile
from gpuenv.model.version import Version
from gpuenv.planning.builds import cuda_in_build_string, says_cpu, toolkit_packages
from gpuenv.planning.pip_needs import PipNeed, indexes_of, needs_of
from gpuenv.planning.wheel_wishes import WheelWish, wheel_wishes
from gpuenv.profiles.pip_syntax import constraints_of
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.specs import Spec, parse_spec

PYTHONS = (Version("2.7"), *(Version(f"3.{minor}") for minor in range(4, 30)))
# For markers such as python_version < "3.8", where the profile leaves Python open.
_USUAL_PYTHON = Version("3.13")
# Metapackages whose version is the toolkit's.
_TOOLKIT_METAPACKAGES = ("cuda", "cuda-toolkit", "cuda-runtime", "cuda-libraries", "cudatoolkit-dev")


@dataclass(frozen=True)
class Wish:
    """A stack that is wanted, with what the profile says about its package."""

    stack: Stack
    specs: tuple[Spec, ...] = ()
    # The spec that asks for a CPU build in so many words.
    cpu: Spec | None = None

    @property
    def ceiling(self) -> Version | None:
        return min(filter(None, (spec.ceiling for spec in self.specs)), default=None)

    @property
    def built_for(self) -> Version | None:
        return next(filter(None, (cuda_in_build_string(spec.build or "") for spec in self.specs)), None)


@dataclass(frozen=True)
class ParsedProfile:
    profile: Profile
    specs: tuple[Spec, ...]
    wishes: tuple[Wish, ...]
    # Specs whose version is a CUDA version.
    cuda: tuple[Spec, ...]
    # The pip lines that apply, those of `-c` files, and the frameworks among them that conda does not supply.
    pip: tuple[PipNeed, ...] = ()
    pip_constraints: tuple[PipNeed, ...] = ()
    wheels: tuple[WheelWish, ...] = ()

    @property
    def gpu_wishes(self) -> tuple[Wish, ...]:
        return tuple(wish for wish in self.wishes if not wish.cpu)

    @property
    def frameworks(self) -> tuple[Wish, ...]:
        return tuple(wish for wish in self.gpu_wishes if wish.stack.role == "framework")

    @property
    def needs_gpu(self) -> bool:
        """Whether the conda packages do."""
        return bool(self.gpu_wishes or self.cuda)

    @property
    def gpu_wheels(self) -> tuple[WheelWish, ...]:
        return tuple(wish for wish in self.wheels if not wish.cpu)

    @property
    def pythons(self) -> tuple[Version, ...]:
        """The minor versions that the specs allow."""
        own = [spec for spec in self.specs if spec.name == "python"]
        return tuple(python for python in PYTHONS if all(spec.allows_release(python) for spec in own))

    @property
    def open_cuda_parts(self) -> list[Spec]:
        """Parts of the toolkit, such as cuda-nvcc, that may be of any later CUDA."""
        parts = (spec for spec in self.specs if spec.name.startswith("cuda-") and spec.name != "cuda-python")
        return [spec for spec in parts if not spec.ceiling]

    def leaves_open(self, name: str, release: Version) -> bool:
        """Whether it allows versions both before that release and from it on."""
        needs = (need for need in (*self.pip, *self.pip_constraints) if need.name == name)
        specs = [*(spec for spec in self.specs if spec.name == name), *(need.as_spec for need in needs)]
        return all((not s.floor or s.floor < release) and (not s.ceiling or s.ceiling >= release) for s in specs)

    @property
    def named_toolkits(self) -> list[Version]:
        """A pin may name a release that is newer than the table."""
        return [spec.floor.major_minor for spec in self.cuda if spec.floor]

    def allows(self, toolkit: Version) -> bool:
        return all(spec.allows_release(toolkit) for spec in self.cuda)

    def also_wanting(self, more: list[Stack]) -> ParsedProfile:
        """What conda supplies is no longer wanted as a wheel."""
        others = tuple(wish for wish in self.wheels if wish.wheels.name not in {stack.name for stack in more})
        return replace(self, wishes=(*self.wishes, *map(Wish, more)), wheels=others)

    def with_specs(self, more: Sequence[Spec]) -> ParsedProfile:
        return replace(self, specs=(*self.specs, *more), cuda=(*self.cuda, *filter(None, map(cuda_spec, more))))


def parse_entries(profile: Profile, platform: str = "linux-64") -> ParsedProfile:
    """`profile` has had its selectors applied."""
    specs = [_without_gpu_alias(parse_spec(entry)) for entry in profile.dependencies]
    named = [stack for spec in specs for stack in stacks().values() if spec.name in stack.conda_names]
    wishes = tuple(_wish(stack, specs) for stack in {stack.name: stack for stack in named}.values())
    if profile.pip and all(spec.name != "pip" for spec in specs):
        specs.append(parse_spec("pip"))
    parsed = ParsedProfile(profile, tuple(specs), wishes, tuple(filter(None, map(cuda_spec, specs))))
    return _with_pip(parsed, platform) if profile.pip else parsed


def _with_pip(parsed: ParsedProfile, platform: str) -> ParsedProfile:
    profile, pythons = parsed.profile, parsed.pythons or (_USUAL_PYTHON,)
    python = max((python for python in pythons if python <= _USUAL_PYTHON), default=pythons[0])
    needs, constraints = (needs_of(lines, platform, python) for lines in (profile.pip, constraints_of(profile)))
    from_conda = {w.stack.name for w in parsed.wishes if any(_installs(s, w.stack) for s in parsed.specs)}
    found = [
        w for w in wheel_wishes(needs, constraints, indexes_of(profile), platform) if w.wheels.name not in from_conda
    ]
    wishes = tuple(wish for wish in parsed.wishes if all(wish.stack.name != other.wheels.name for other in found))
    return replace(parsed, wishes=wishes, pip=tuple(needs), pip_constraints=tuple(constraints), wheels=tuple(found))


def _installs(spec: Spec, stack: Stack) -> bool:
    return spec.name in stack.conda_names and spec.name not in stack.cuda_names


def from_wheels(parsed: ParsedProfile, platform: str) -> ParsedProfile:
    """--pypi: the frameworks that have wheels leave the conda list, and with the last of them its CUDA."""
    moving = [wish for wish in parsed.frameworks if wish.stack.name in wheels()]
    if not moving:
        return parsed
    leaving = {name for wish in moving for name in (*wish.stack.conda_names, f"{wish.stack.package}-mutex")}
    if len(moving) == len(parsed.frameworks):
        leaving |= {spec.name for spec in parsed.cuda} | {s.package for s in stacks().values() if s.always_used}
    kept = tuple(entry for entry in parsed.profile.dependencies if parse_spec(entry).name not in leaving)
    rest = parse_entries(replace(parsed.profile, dependencies=kept), platform)
    names = {wish.stack.name for wish in moving}
    moved = (*(_moved(wish, parsed) for wish in moving), *(w for w in rest.wheels if w.wheels.name not in names))
    return replace(rest if rest.profile.pip else rest.with_specs([parse_spec("pip")]), wheels=moved)


def _moved(wish: Wish, parsed: ParsedProfile) -> WheelWish:
    stack, known = wish.stack, wheels()[wish.stack.name]
    own = tuple(s for s in parsed.specs if s.version and (s.name == stack.package or re.fullmatch(known.names, s.name)))
    named = wish.built_for or next((s.floor for s in parsed.cuda if s.floor and s.ceiling), None)
    companions = tuple(spec for spec in parsed.specs if spec.name in stack.companions)
    moved = WheelWish(known, limits=own[:1], moved=True, companions=companions)
    same_major = named and any(row.cuda.major == named.major for row in moved.releases())
    return replace(moved, cuda=Version(str(named.major))) if named and same_major else moved


def _without_gpu_alias(spec: Spec) -> Spec:
    meant = next((stack.package for stack in stacks().values() if spec.name in stack.gpu_names), None)
    return spec.renamed(meant) if meant else spec


def _wish(stack: Stack, specs: list[Spec]) -> Wish:
    def asks_for_cpu(spec: Spec) -> bool:
        mutex = spec.name == f"{stack.package}-mutex"
        return spec.name in stack.cpu_names or (
            (mutex or spec.name in (stack.package, *stack.names)) and says_cpu(spec.build or "")
        )

    own = tuple(spec for spec in specs if spec.name == stack.package)
    return Wish(stack, own, next(filter(asks_for_cpu, specs), None))


def cuda_spec(spec: Spec) -> Spec | None:
    if feature := re.fullmatch(r"cuda(\d{1,2})\.?(\d)", spec.name):
        return replace(spec, version=f"{feature[1]}.{feature[2]}.*")
    return spec if spec.name in (*toolkit_packages(), *_TOOLKIT_METAPACKAGES) else None
