"""One YAML document -> a Profile, with file and line for whatever is wrong."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from gpuenv.model.profile import Profile, Requirement
from gpuenv.profiles.selectors import as_selector
from gpuenv.support.documents import Value
from gpuenv.support.files import stays_inside
from gpuenv.support.values import require_format
from gpuenv.support.wording import did_you_mean

FORMAT = 1
# `prefix` and `category` belong to environment.yml; they are accepted and never used.
KEYS = (
    *("name", "channels", "dependencies", "variables", "platforms", "prefix", "category"),
    *("format", "summary", "extends", "python", "checks", "files"),
)
# conda's settings and other tools' keys. They are ignored, as CEP 24 asks; any other key is likely a slip.
FOREIGN_KEYS = (
    *("channel_priority", "channel-priority", "override_channels", "solver", "ssl_verify", "pip_interop_enabled"),
    *("report_errors", "auto_activate_base", "pip-repositories", "description", "version", "author", "license"),
)
_RESERVED_FOLDERS = ("conda-meta/", "etc/gpuenv/")


def profile_keys(document: Value) -> dict[str, Value]:
    pairs = document.pairs("a profile")
    keys = {key.text("a key"): value for key, value in pairs if not value.is_empty}
    if "format" in keys:
        require_format(keys["format"].text("format"), FORMAT, document.path)
    for key, _ in pairs:
        if (name := key.text("a key")) not in (*KEYS, *FOREIGN_KEYS):
            hint = "put `- pip:` in the dependencies list. " if name == "pip" else did_you_mean(name.lower(), KEYS)
            raise key.error(f"unknown key `{name}`", f"{hint}A profile's keys are {', '.join(KEYS)}.")
    return keys


def parse_profile(keys: dict[str, Value], folder: Path | None) -> Profile:
    """The file's own content; `extends` is the caller's to follow."""

    def text(key: str) -> str:
        return _unlisted(keys[key]).text(key).strip() if key in keys else ""

    def texts(key: str) -> tuple[str, ...]:
        return tuple(item.text(f"an entry of {key}").strip() for item in keys[key].items(key)) if key in keys else ()

    entries = [(kind, entry) for kind, entry, _ in written_entries(keys)]
    return Profile(
        name=text("name") or None,
        summary=text("summary"),
        channels=texts("channels"),
        dependencies=tuple(entry for kind, entry in entries if kind == "conda"),
        pip=tuple(entry for kind, entry in entries if kind == "pip"),
        variables=_variables(keys["variables"]) if "variables" in keys else {},
        platforms=texts("platforms"),
        checks=_checks(keys["checks"]) if "checks" in keys else None,
        files=_files(keys["files"]) if "files" in keys else {},
        folder=folder,
    )


def written_entries(keys: dict[str, Value]) -> Iterator[tuple[str, Requirement, Value]]:
    """Each as "conda" or "pip", with the place where it is written."""
    if "python" in keys:
        yield "conda", _versioned("python", keys["python"]), keys["python"]
    for item in keys["dependencies"].items("dependencies") if "dependencies" in keys else ():
        if not item.is_mapping:
            yield "conda", _requirement(item), item
            continue
        for key, value in item.pairs("a dependency"):
            name = key.text("a dependency")
            if name == "pip" and not isinstance(value.node.value, str):
                yield from (("pip", _requirement(line), line) for line in value.items("pip"))
            elif name.startswith("sel("):
                if not (selector := as_selector(name[4:].removesuffix(")"))):
                    raise key.error(f"unknown selector {name}", "use sel(linux), sel(osx), sel(win) or sel(unix).")
                yield "conda", Requirement(value.text("a dependency"), value.origin, selector), value
            else:
                yield "conda", _versioned(name, value), item


def _requirement(item: Value) -> Requirement:
    comment = re.fullmatch(r"\s+#.*\[([^\[\]]*)\]\s*", item.rest_of_line)
    return Requirement(item.text("a dependency").strip(), item.origin, as_selector(comment[1]) if comment else None)


def _versioned(name: str, value: Value) -> Requirement:
    """`python: 3.10` means python=3.10."""
    version = "" if value.is_empty else value.text(f"the version of {name}").strip()
    if version and not re.match(r"[\d*=<>!~]", version):
        raise value.error(f"{version!r} is not a version of {name}", f"write `{name}=1.2`, or a list under `pip:`.")
    return Requirement(name + ("=" if re.match(r"[\d*]", version) else "") + version, value.origin)


def _variables(variables: Value) -> dict[str, str]:
    found = {}
    for key, value in variables.pairs("variables"):
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name := key.text("a variable's name")):
            raise key.error(f"{name!r} is not a variable name", "use letters, digits and underscores.")
        found[name] = value.exact_text(f"the value of {name}")
        if "\0" in found[name]:
            raise value.error(f"the value of {name} holds a NUL character", "remove it.")
    return found


def _checks(checks: Value) -> tuple[str, ...]:
    found = []
    for item in checks.items("checks"):
        name = item.text("a check").strip()
        if name.endswith(".py"):
            script = (item.path.parent / name).absolute()
            if not script.is_file():
                raise item.error(f"the check script {name} is missing", "paths start at the profile's folder.")
            name = str(script)
        found.append(name)
    return tuple(found)


def _unlisted(value: Value) -> Value:
    """People write the name as they write the channels below it."""
    is_lone = not value.is_mapping and isinstance(value.node.value, list) and len(value.node.value) == 1
    return value.items("")[0] if is_lone else value


def _files(files: Value) -> dict[str, str]:
    found = {}
    for key, value in files.pairs("files"):
        path = key.text("a file's path").replace("\\", "/")
        if not stays_inside(path) or f"{Path(path).as_posix().lower()}/".startswith(_RESERVED_FOLDERS):
            raise key.error(
                f"a profile cannot write {path!r}",
                f"give a relative path with no `..`, outside {' and '.join(_RESERVED_FOLDERS)}.",
            )
        found[path] = value.exact_text(f"the text of {path}")
    return found
