import contextlib
import io
import json
import tarfile

import yaml

from gpuenv.cli.main import run_command
from tests.support.cli import gpuenv


def adapt(source, *flags, gpu="H100", code=0):
    return gpuenv("adapt", source, "--gpu", gpu, "--driver", "575", *flags, code=code)


def adapted(source, *flags, gpu="H100"):
    """The conda entries, the pip entries and the warnings' text by cause. A lost package is never exit 0."""
    with contextlib.redirect_stdout(out := io.StringIO()):
        code = run_command(["adapt", str(source), "--gpu", gpu, "--driver", "575", "--json", *flags])
    result = json.loads(out.getvalue())
    assert "text" in result, result
    assert code == 3 * any(warning["cause"] == "package-dropped" for warning in result["warnings"])
    entries = yaml.safe_load(result["text"])["dependencies"]
    pip = [line for entry in entries if isinstance(entry, dict) for line in entry["pip"]]
    causes = {warning["cause"] for warning in result["warnings"]}
    said = {cause: " ".join(w["message"] for w in result["warnings"] if w["cause"] == cause) for cause in causes}
    return [entry for entry in entries if isinstance(entry, str)], pip, said


def add_sdist(index, name, version, requires=(), setup="raise SystemExit('must not run')", more=()):
    """As setuptools wrote them before their metadata could be trusted."""
    (folder := index / name).mkdir(parents=True, exist_ok=True)
    files = {
        "PKG-INFO": f"Metadata-Version: 1.1\nName: {name}\nVersion: {version}\n",
        f"{name}.egg-info/requires.txt": "\n".join(requires),
        "setup.py": setup,
        f"{name}.py": "",
        **(more if isinstance(more, dict) else dict.fromkeys(more, "")),
    }
    with tarfile.open(folder / f"{name}-{version}.tar.gz", "w:gz") as archive:
        for path, text in files.items():
            member = tarfile.TarInfo(f"{name}-{version}/{path}")
            member.size, member.mtime = len(text), 1_600_000_000
            archive.addfile(member, io.BytesIO(text.encode()))
    relist(folder)


def relist(folder):
    files = [*folder.glob("*.whl"), *folder.glob("*.tar.gz")]
    (folder / "index.html").write_text("\n".join(f'<a href="{path.name}">{path.name}</a>' for path in files))
