"""Downloading and linking with py-rattler. Runs in the engine's child process."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlparse

import rattler
from rattler import exceptions

from gpuenv.engine.channels import with_login
from gpuenv.engine.package_cache import extracted_folder, is_intact, packages_folder, require_no_disk_error
from gpuenv.engine.records import to_record
from gpuenv.engine.settings import Settings
from gpuenv.model.finding import GpuenvError
from gpuenv.model.plan import Package
from gpuenv.support.files import hash_of, write_whole
from gpuenv.support.secrets import without_secrets

Reply = Callable[[str, object], None]
_SECONDS_BETWEEN_REPORTS = 0.1


class _Reporter(rattler.InstallerReporter):
    """Tells the parent how far things are, and whether silence would mean a stalled download."""

    def __init__(self, reply: Reply, download_size: int, count: int) -> None:
        self.reply, self.download_size, self.count = reply, download_size, count
        self.received: dict[int, int] = {}
        self.open_downloads: set[int] = set()
        self.linked = 0
        self.reported_at = 0.0

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        self.open_downloads.add(cache_entry)
        self.reply("downloading", True)
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self.received[download_idx] = progress
        if time.monotonic() - self.reported_at > _SECONDS_BETWEEN_REPORTS:
            self.reported_at = time.monotonic()
            self.reply("download", (sum(list(self.received.values())), self.download_size))

    def on_download_completed(self, download_idx: int) -> None:
        self.open_downloads.discard(download_idx)
        self.reply("downloading", bool(self.open_downloads))

    def on_link_complete(self, index: int) -> None:
        self.linked += 1
        self.reply("link", (self.linked, self.count))


class Installer:
    def __init__(self, settings: Settings, cache: Path, offline: bool, client: rattler.Client, reply: Reply) -> None:
        self.settings, self.cache, self.offline, self.client, self.reply = (
            settings,
            cache,
            offline,
            client,
            reply,
        )

    async def link(
        self,
        packages: Sequence[Package],
        platform: str,
        folder: Path,
        final: Path,
        channels: Sequence[str],
        python: Package | None,
    ) -> None:
        shutil.rmtree(folder, ignore_errors=True)  # what an earlier try left
        present = [] if python is None else [_recorded_in(folder, python)]
        missing = await self._missing_from_cache(packages)
        self._require_network(missing)
        urls = {package: with_login(package.url, channels, self.settings) for package in packages}
        # A first request that gets no answer reports nothing, and must time out too.
        self.reply("downloading", any(_is_remote(package) for package in missing))
        try:
            await rattler.install(
                [*present, *(to_record(package, url) for package, url in urls.items())],
                folder,
                cache_dir=packages_folder(self.cache),
                platform=rattler.Subdir(platform),
                client=self.client,
                reporter=self._reporter(missing, len(packages)),
                alternative_target_prefix=final,
                execute_link_scripts=False,
            )
        except (exceptions.InstallerError, exceptions.IoError) as error:
            raise _failure(str(error)) from None
        # The first would tell backup tools to pass over whatever the user keeps in the environment.
        for name in ("CACHEDIR.TAG", "conda-meta/history", *([_record_path(python)] if python else [])):
            (folder / name).unlink(missing_ok=True)
        for package in (package for package, url in urls.items() if url != package.url):
            record = folder / _record_path(package)
            write_whole(record, json.dumps({**json.loads(record.read_bytes()), "url": package.url}))

    async def fetch(self, packages: Sequence[Package], folder: Path, channels: Sequence[str]) -> None:
        from rattler.package_streaming import download_to_writer

        wanted = [package for package in packages if not _matches(folder / package.file_name, package)]
        self._require_network(wanted)
        reporter = self._reporter(wanted, 0)
        for index, package in enumerate(wanted):
            archive = folder / package.file_name
            if _is_remote(package):
                reporter.on_download_start(index)
                with archive.open("wb") as file:
                    url = with_login(package.url, channels, self.settings)
                    try:
                        await download_to_writer(self.client, url, _Counting(file.write, reporter, index))
                    except Exception as error:  # py-rattler raises several unrelated classes here
                        raise _failure(f"failed to fetch {package.file_name}: {error}") from None
                reporter.on_download_completed(index)
            else:
                shutil.copyfile(_local_path(package), archive)
            if not _matches(archive, package):
                raise _failure(f"failed to fetch {package.file_name}: it does not match its hash")

    async def in_cache(self, packages: Sequence[Package]) -> set[Package]:
        """Those that were unpacked from an archive with their SHA-256."""
        index = await rattler.PackageCache(packages_folder(self.cache)).index()
        return {p for p in packages if p.sha256 and index.contains_record(to_record(p, p.url))}

    def _reporter(self, downloads: Sequence[Package], count: int) -> _Reporter:
        size = sum(package.size or 0 for package in downloads)
        return _Reporter(self.reply, size, count)  # type: ignore[abstract]  # the base's methods do nothing

    async def _missing_from_cache(self, packages: Sequence[Package]) -> list[Package]:
        """Also drops cached packages that were edited through a hard link, and checks local archives."""
        missing, held = [], await self.in_cache(packages)
        for package in packages:
            folder = extracted_folder(self.cache, package)
            if not is_intact(folder):
                shutil.rmtree(folder, ignore_errors=True)
                missing.append(package)
            elif package.sha256 and package not in held:  # a namesake from elsewhere
                missing.append(package)
        for package in missing:
            if not _is_remote(package) and not _matches(_local_path(package), package):
                raise GpuenvError(
                    "bad-package",
                    f"{_local_path(package)} is missing or does not match its hash",
                    "restore the file, or index its channel again.",
                )
        return missing

    def _require_network(self, packages: Sequence[Package]) -> None:
        remote = [package.file_name for package in packages if _is_remote(package)]
        if remote and self.offline:
            message = f"offline, and {len(remote)} packages are not in the cache"
            fix = "run the command once without --offline, or make a bundle with `gpuenv pack`."
            raise GpuenvError("download-failed", message, fix, tuple(remote[:10]))


class _Counting:
    def __init__(self, write: Callable[[bytes], int], reporter: _Reporter, index: int) -> None:
        self._write, self.reporter, self.index, self.total = write, reporter, index, 0

    def write(self, data: bytes) -> int:
        self.total += len(data)
        self.reporter.on_download_progress(self.index, self.total, None)
        return self._write(data)


def _record_path(package: Package) -> str:
    return f"conda-meta/{package.name}-{package.version}-{package.build}.json"


def _recorded_in(folder: Path, python: Package) -> rattler.RepoDataRecord:
    """As installed, with no files: it only tells py-rattler where those of noarch packages go."""
    url = "file:///noarch/python-0-0.conda"  # another tool's record may have none
    record = to_record(replace(python, url=url), url)
    (folder / "conda-meta").mkdir(parents=True)
    rattler.PrefixRecord(record, rattler.PrefixPaths()).write_to_path(folder / _record_path(python), False)
    return record


def _is_remote(package: Package) -> bool:
    return not package.url.startswith("file:")


def _local_path(package: Package) -> Path:
    from urllib.request import url2pathname

    return Path(url2pathname(urlparse(package.url).path))


def _matches(archive: Path, package: Package) -> bool:
    if not archive.is_file():
        return False
    return (package.sha256 or package.md5) in (None, hash_of(archive, "sha256" if package.sha256 else "md5"))


def _failure(text: str) -> GpuenvError:
    """py-rattler raises one class for all of these; only the text differs."""
    require_no_disk_error(text)
    what, *detail = [line.strip() for line in without_secrets(text).splitlines() if line.strip()]
    if "fetch" in text:
        return GpuenvError("download-failed", what, "check the network and the channel, then try again.", tuple(detail))
    return GpuenvError("bad-package", what, "run `gpuenv clean` and try again.", tuple(detail))
