"""Asking uv whether pip lines can be met beside conda's packages. Nothing is built or installed."""

from __future__ import annotations

import json
import os
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gpuenv.engine.engine import Conflict, Engine
from gpuenv.engine.pypi import for_python, uv_command
from gpuenv.engine.pypi_files import download, files_in, logins
from gpuenv.engine.sdists import Sdist, read_sdist
from gpuenv.engine.settings import network_variables
from gpuenv.model.finding import GpuenvError
from gpuenv.model.pypi_file import PypiFile
from gpuenv.model.version import Version
from gpuenv.support.files import listing
from gpuenv.support.process import Outcome, attempt

# Folders of stand-in wheels.
_CONDA, _SOURCES = "conda", "sources"
_CACHING = """
[[index]]
name = "gpuenv-caching"
url = {url}
explicit = true
cache-control = {{ api = "max-age=600", files = "max-age=365000000, immutable" }}
"""


class TooSlowError(GpuenvError):
    """uv had not answered when its time was up. What it downloaded stays in its cache."""


@dataclass(frozen=True)
class Resolver:
    engine: Engine
    platform: str
    python: Version
    scratch: str
    seconds: float = 30
    # The source packages that uv may take, by project and version.
    sdists: dict[tuple[str, str], Sdist] = field(default_factory=dict)
    _looked_up: dict[object, dict[str, PypiFile] | Conflict] = field(default_factory=dict)

    def resolve(
        self, lines: Sequence[str], held: Mapping[str, str], skipped: Iterable[str], preferred: Mapping[str, str]
    ) -> dict[str, str] | Conflict:
        """Project -> version. `held` are conda's, whose needs conda has seen to, and `skipped` are taken on trust."""
        stand_ins = [f"{name} @ {self._stand_in(_CONDA, name, version).as_uri()}" for name, version in held.items()]
        result = listing(self.scratch, "result", (f"{name}=={version}" for name, version in preferred.items()))
        kept, trusted = listing(self.scratch, "held", stand_ins), listing(self.scratch, "skipped", skipped)
        sources = ["--find-links", _SOURCES] if Path(self.scratch, _SOURCES).exists() else []
        # uv prefers the versions that it finds in its output file.
        conflict = self._compile(lines, ["--no-build", *sources, "-c", kept, "--excludes", trusted, "-o", result])
        return conflict or dict(re.findall(r"^([\w.-]+)==(\S+)", result.read_text("utf-8"), re.MULTILINE))

    def look_up(self, lines: Sequence[str], oldest_wheel: bool = False) -> dict[str, PypiFile] | Conflict:
        """The file of each line's newest release, whatever it depends on. uv needs no build to tell that."""
        if (key := (self.python, oldest_wheel, *lines)) not in self._looked_up:
            (result := Path(self.scratch, "pylock.toml")).unlink(missing_ok=True)
            which = ["--no-build", "--resolution=lowest-direct"] if oldest_wheel else []
            self._looked_up[key] = self._compile(lines, ["--no-deps", *which, "-o", result]) or files_in(result)
        return self._looked_up[key]

    def offer(self, files: Sequence[PypiFile], old_python: Version) -> None:
        """Let these source packages take part, with the needs that their archives state."""
        new = [file for file in files if (file.name, file.version) not in self.sdists]
        for file, path in zip(new, download(self.engine, new, Path(self.scratch), logins(())), strict=True):
            self.sdists[file.name, file.version] = sdist = read_sdist(path)
            if sdist.installs_on(self.python, old_python):
                self._stand_in(_SOURCES, file.name, file.version, sdist.requires)

    def _compile(self, lines: Sequence[str], options: Sequence[str | Path]) -> Conflict | None:
        self._keep_answers()
        outcome = self._run(lines, options)
        if outcome.code == 0:
            return None
        if "No solution found" in outcome.stderr and not self.engine.offline:
            return _conflict(outcome.stderr)
        error = TooSlowError if outcome.code is None else GpuenvError
        raise error("pypi-failed", "uv could not resolve them", "check the network.", outcome.tail[:4])

    def _run(self, lines: Sequence[str], options: Sequence[str | Path]) -> Outcome:
        how = ["--no-annotate", "--index-strategy=unsafe-best-match"]
        wanted, where = listing(self.scratch, "wanted", lines), for_python(self.platform, self.python)
        command, env = uv_command(self.engine, ["pip", "compile", wanted, *how, *where, *options])
        env = {**os.environ, **network_variables(self.engine.settings), **env, "UV_NO_WRAP": "1", "NO_COLOR": "1"}
        return attempt(command, env=env, cwd=Path(self.scratch), timeout=self.seconds)

    def _keep_answers(self) -> None:
        """Behind a mirror that sends no caching headers, each resolution would download every page again."""
        if not (settings := Path(self.scratch, "uv.toml")).exists():
            self._run((), ["--emit-index-url", "-o", named := listing(self.scratch, "index", ())])
            urls = re.findall(r"^--index-url (http\S+)", named.read_text("utf-8"), re.MULTILINE)
            settings.write_text("".join(_CACHING.format(url=json.dumps(url)) for url in urls), "utf-8")

    def _stand_in(self, folder: str, name: str, version: str, requires: Sequence[str] = ()) -> Path:
        """A wheel with no content."""
        stem = f"{name.replace('-', '_')}-{version}"
        if not (path := Path(self.scratch, folder, f"{stem}-py3-none-any.whl")).exists():
            path.parent.mkdir(exist_ok=True)
            needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
            with zipfile.ZipFile(path, "w") as wheel:
                metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
                wheel.writestr(f"{stem}.dist-info/METADATA", metadata)
        return path


def _conflict(said: str) -> Conflict:
    return Conflict(" ".join(said.partition("hint:")[0].split()))
