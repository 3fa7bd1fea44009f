"""What conda's activation changes on the way from the active environment to another."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

# None unsets a variable.
Changes = dict[str, "str | None"]

_WINDOWS_FOLDERS = ("Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin")
# conda takes the first of these that the environment has.
_MSYS2_FOLDERS = ("Library/ucrt64", "Library/clang64", "Library/mingw64", "Library/clangarm64")
_UNSET_BY_USER = "***unset***"


def active_prefix(environ: Mapping[str, str]) -> Path | None:
    return Path(environ["CONDA_PREFIX"]) if _level(environ) and environ.get("CONDA_PREFIX") else None


def is_venv(prefix: Path) -> bool:
    return (prefix / "pyvenv.cfg").is_file() and not (prefix / "conda-meta").is_dir()


def program_folders(prefix: Path, windows: bool) -> list[str]:
    if not windows:
        return [str(prefix / "bin")]
    msys2 = [f"{name}/bin" for name in _MSYS2_FOLDERS if (prefix / name).is_dir()]
    return [str(prefix / name) for name in ("", *msys2[:1], *_WINDOWS_FOLDERS)]


def scripts(prefix: Path, stage: str, suffix: str) -> list[Path]:
    """In conda's order. `stage` is "activate" or "deactivate"."""
    found = [path for path in _listed(prefix, f"{stage}.d") if path.name.endswith(f".{suffix}")]
    return found[::-1] if stage == "deactivate" else found


def _listed(prefix: Path, name: str) -> list[Path]:
    folder = prefix / "etc" / "conda" / name
    return sorted(folder.iterdir(), key=str) if folder.is_dir() else []


def leaving(active: Path, environ: Mapping[str, str]) -> Changes:
    """The active environment's fixed variables go back to what conda saved of them."""
    saved = f"__CONDA_SHLVL_{_level(environ) - 1}_"
    return {name: environ.get(saved + name) for name in fixed_variables(active)}


def entering(prefix: Path, environ: Mapping[str, str]) -> Changes:
    if is_venv(prefix):
        return {"VIRTUAL_ENV": str(prefix), "PYTHONHOME": None}
    name = prefix.name if prefix.parent.name == "envs" else str(prefix)
    fixed = fixed_variables(prefix)
    changes: Changes = {"CONDA_PREFIX": str(prefix), "CONDA_DEFAULT_ENV": name, **fixed}
    changes["CONDA_PROMPT_MODIFIER"] = f"({name}) "
    active, level = active_prefix(environ), _level(environ)
    if not active:
        changes = _undoing_python_hook(environ) | changes
    if active != prefix:
        before = {**environ, **(leaving(active, environ) if active else {})}
        changes |= {f"__CONDA_SHLVL_{level}_{each}": before[each] for each in fixed if before.get(each)}
        changes["CONDA_SHLVL"] = str(level + 1)
        if active:
            changes[f"CONDA_PREFIX_{level}"] = str(active)
    return changes


def _undoing_python_hook(environ: Mapping[str, str]) -> Changes:
    """An unactivated Python that started this process, such as a Jupyter kernel, has set its own variables."""
    changes: Changes = {}
    for kept in environ:
        if (name := kept.removeprefix("_GPUENV_0_KEPT_")) != kept and name.isidentifier():
            was = f"_GPUENV_0_WAS_{name}"
            changes |= {name: environ.get(was), was: None, kept: None}
    return changes


def _level(environ: Mapping[str, str]) -> int:
    text = environ.get("CONDA_SHLVL", "").strip()
    return int(text) if text.isdecimal() else 0


def fixed_variables(prefix: Path) -> dict[str, str]:
    """Those of packages, then those of `conda env config vars set`."""
    found: dict[str, object] = {}
    for path in _listed(prefix, "env_vars.d"):
        found |= _json_object(path)
    if (state := prefix / "conda-meta" / "state").is_file():
        found |= _json_object(state, "env_vars")
    return {
        name: str(value)
        for name, value in found.items()
        if name.isascii() and name.isidentifier() and value != _UNSET_BY_USER
    }


def _json_object(path: Path, key: str | None = None) -> dict[str, object]:
    import json

    try:
        data = json.loads(path.read_bytes())
        return dict(data.get(key, {}) if key else data)
    except (ValueError, TypeError, AttributeError) as error:
        from gpuenv.model.finding import InputError

        message = f"{path} is not a JSON object of variables: {error}"
        raise InputError("bad-file", message, "correct the file, or delete it.") from None
