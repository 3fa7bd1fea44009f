"""Searching and solving with py-rattler. Runs in the engine's child process."""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import rattler
from rattler import exceptions

from gpuenv.engine.channels import locations, with_login
from gpuenv.engine.engine import Conflict, SolverInput
from gpuenv.engine.records import to_package, to_record
from gpuenv.engine.settings import Settings
from gpuenv.model.finding import GpuenvError, InputError
from gpuenv.model.plan import Package
from gpuenv.support.secrets import without_secrets

_PRIORITIES = {
    "strict": rattler.ChannelPriority.Strict,
    "disabled": rattler.ChannelPriority.VersionFirst,
    "false": rattler.ChannelPriority.VersionFirst,
}


class Solver:
    def __init__(self, settings: Settings, cache: Path, offline: bool, client: rattler.Client) -> None:
        self.settings, self.folder, self.offline, self.client = settings, cache / "repodata", offline, client
        self._gateways: dict[str, rattler.Gateway] = {}

    def _gateway(self, platform: str) -> rattler.Gateway:
        if platform not in self._gateways:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # py-rattler writes channels' logins into it
            cached = rattler.SourceConfig(cache_action="force-cache-only")
            recent = _recently_read(self.folder, platform, self.settings.index_seconds)
            self._gateways[platform] = rattler.Gateway(
                self.folder,
                default_config=cached if self.offline else rattler.SourceConfig(),
                per_channel_config=dict.fromkeys(recent, cached),
                client=self.client,
            )
        return self._gateways[platform]

    async def search(self, channels: Sequence[str], platform: str, spec: str) -> list[Package]:
        with self._reading(channels):
            found = await self._gateway(platform).query(
                self._sources(channels), _subdirs(platform), [self._spec(spec)], recursive=False
            )
        return [to_package(record) for records in found for record in records]

    async def names(self, channels: Sequence[str], platform: str) -> list[str]:
        with self._reading(channels):
            return [
                name.normalized
                for name in await self._gateway(platform).names(self._sources(channels), _subdirs(platform))
            ]

    async def solve(self, problem: SolverInput) -> tuple[Package, ...] | Conflict:
        preferred = [(p, with_login(p.url, problem.channels, self.settings)) for p in problem.preferred]
        try:
            with self._reading(problem.channels):
                sources = self._sources(problem.channels)
                # With one channel there is nothing to rank, and this way is the fastest.
                priority = self.settings.channel_priority.lower() if len(sources) > 1 else "disabled"
                records = await rattler.solve(
                    sources,
                    [self._spec(spec) for spec in problem.specs],
                    gateway=self._gateway(problem.platform),
                    platforms=_subdirs(problem.platform),
                    virtual_packages=_virtual_packages(problem),
                    constraints=[self._spec(spec) for spec in problem.constraints],
                    locked_packages=[to_record(package, url) for package, url in preferred],
                    channel_priority=_PRIORITIES.get(priority, rattler.ChannelPriority.Flexible),
                    add_pip_as_python_dependency=True,
                )
        except exceptions.SolverError as error:
            return Conflict(without_secrets(str(error)))
        packages = {record.name.normalized: to_package(record) for record in records}
        in_order = rattler.PackageRecord.sort_topologically(list(records))
        return tuple(packages[record.name.normalized] for record in in_order)

    async def solve_each(self, problems: Sequence[SolverInput]) -> list[tuple[Package, ...] | Conflict]:
        return await asyncio.gather(*map(self.solve, problems))

    def _sources(self, channels: Sequence[str]) -> list[rattler.Channel]:
        # An environment remembers its channels without their logins; -c or .condarc may give them again.
        public = dict.fromkeys(without_secrets(place) for name in channels for place in locations(name, self.settings))
        return [_channel(with_login(f"{place}/", channels, self.settings).removesuffix("/")) for place in public]

    def _spec(self, text: str) -> rattler.MatchSpec:
        """`channel::name` must point where the settings put that channel."""
        channel, _, rest = text.rpartition("::")
        places = locations(re.sub(r"/(noarch|(linux|win|osx)-\w+)$", "", channel), self.settings) if channel else []
        return rattler.MatchSpec(f"{places[0]}::{rest}" if len(places) == 1 else rest)

    @contextlib.contextmanager
    def _reading(self, channels: Sequence[str]) -> Iterator[None]:
        try:
            yield
        except exceptions.GatewayError as error:
            detail = without_secrets(str(error))
            named = dict.fromkeys(without_secrets(name) for name in channels if any(self._mentions(detail, name)))
            fix = "check its name and the network, or leave it out with `-c OTHER --override-channels`."
            if re.search(r"\b40[13]\b", detail):
                fix = "give the channel with its password or token, in .condarc or with -c."
            raise GpuenvError(
                "channel-unreachable",
                f"cannot read the channel {' or '.join(named)}" if named else "cannot read a package's URL",
                "run the command once without --offline." if self.offline and "file:" not in detail else fix,
                tuple(filter(None, map(str.strip, detail.splitlines())))[:6],
            ) from None

    def _mentions(self, detail: str, name: str) -> Iterator[bool]:
        return (without_secrets(place).removeprefix("file://") in detail for place in locations(name, self.settings))


def _recently_read(folder: Path, platform: str, seconds: float) -> set[str]:
    """Channels whose server cannot say whether the index changed, so that asking downloads all of it again."""
    recent = set()
    for path in folder.glob("*.info.json"):
        with contextlib.suppress(OSError, ValueError, KeyError):
            state = json.loads(path.read_bytes())
            if not state.keys() & {"etag", "mod", "cache_control"} and time.time() - state["mtime_ns"] / 1e9 < seconds:
                recent.add(tuple(state["url"].rsplit("/", 2)[:2]))
    return {f"{channel}/" for channel, subdir in recent if subdir == platform and (channel, "noarch") in recent}


def _channel(place: str) -> rattler.Channel:
    try:
        return rattler.Channel(place)
    except exceptions.InvalidChannelError as error:
        message = without_secrets(f"{place!r} is not a channel: {error}")
        raise InputError("usage", message, "give a channel's name, URL or folder.") from None


def _subdirs(platform: str) -> list[rattler.Subdir]:
    return [rattler.Subdir(platform), rattler.Subdir("noarch")]


@cache
def _host_packages() -> dict[str, rattler.GenericVirtualPackage]:
    # CUDA is overridden so that the driver, which may hang, is not asked again.
    overrides = rattler.VirtualPackageOverrides.from_env()
    overrides.cuda = rattler.Override.string("")
    detected = [package.into_generic() for package in rattler.VirtualPackage.detect(overrides)]
    return {package.name.normalized: package for package in detected}


def _virtual_packages(problem: SolverInput) -> list[rattler.GenericVirtualPackage]:
    """The problem's own; for the OS and CPU, this machine's where it is of that platform, else a recent one's."""
    system, _, cpu = problem.platform.partition("-")
    usual = {"linux": {"__unix": "0", "__linux": "5.10", "__glibc": "2.28"}, "win": {"__win": "10"}}
    versions = usual.get(system, {"__unix": "0", "__osx": "11.0"})

    def virtual(name: str, version: str, build: str = "0") -> rattler.GenericVirtualPackage:
        return rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString(build)
        )

    found = {name: virtual(name, version) for name, version in versions.items()}
    found["__archspec"] = virtual("__archspec", "1", "x86_64" if cpu == "64" else cpu)
    if problem.platform == str(rattler.Subdir.current()):
        found.update(_host_packages())
    found.update({name: virtual(name, version) for name, version in problem.virtual})
    return list(found.values())
