"""A small project for another platform, so that uv lays wheels out and needs no Python in the environment."""

import json

import pytest

from gpuenv.cli.main import run_command
from gpuenv.formats.inventory import read_inventory
from tests.formats.helpers import add_wheel
from tests.support.channels import Channel
from tests.support.forge import needs

SITE = "lib/python3.11/site-packages"


class Project:
    def __init__(self, folder, capsys):
        self.folder, self.capsys = folder, capsys
        self.channel, self.index, self.prefix = Channel(folder / "channel"), folder / "index", folder / "env"
        self.file = folder / "project" / "environment.yml"
        self.file.parent.mkdir()
        for name, version in [("python", "3.11.9"), ("python", "3.12.9"), ("pip", "25.0"), ("tool", "1.0")]:
            self.channel.add(name, version, subdir="linux-aarch64")
        self.add_library("numpy", "1.26.4")
        self.add_library("scipy", "1.0", depends=["numpy"])
        for name, version, requires in [("top", "1.0", ["below"]), ("below", "1.0", []), ("solo", "1.0", [])]:
            add_wheel(self.index, name, version, requires)

    def add_library(self, name, version, build="0", depends=(), project=None):
        info = f"{SITE}/{project or name}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {project or name}\nVersion: {version}\n"
        files = {f"{info}/METADATA": metadata, f"{info}/INSTALLER": "conda", f"{SITE}/{project or name}.py": version}
        self.channel.add(name, version, build, ["python", *depends], files=files, subdir="linux-aarch64")

    def add_torch(self):
        self.channel.add("cuda-version", "12.9", subdir="linux-aarch64")
        self.add_library("pytorch", "2.8.0", "cuda129_0", needs("12.9"), project="torch")
        self.add_library("pytorch", "2.9.0", "cpu_0", project="torch")
        self.add_library("torchvision", "0.23.0", "cuda129_0", ["pytorch", *needs("12.9")])
        add_wheel(self.index, "torch", "2.11.0")
        add_wheel(self.index, "torchvision", "0.26.0", ["torch==2.11.0"])

    def write(self, *conda, pip=()):
        lines = ["# mine", "dependencies:", *(f"  - {spec}" for spec in conda)]
        lines += ["  - pip:", *(f"      - {line}" for line in pip)] if pip else []
        self.file.write_text("\n".join(lines) + "\n")

    def gpuenv(self, *words, code=0):
        assert (found := run_command([*map(str, words), "--json"])) == code, (found, self.capsys.readouterr())
        return json.loads(self.capsys.readouterr().out)

    def create(self, *flags, source=None, **options):
        target = ["--platform", "linux-aarch64", "--gpu", "H100", "--driver", "580", "--no-check"]
        return self.gpuenv(
            "create", source or self.file, "-p", self.prefix, *target, *self.channel.only, *flags, **options
        )

    def change(self, command, *words, **options):
        return self.gpuenv(command, self.prefix, *words, "--no-check", **options)

    def refusal(self, command, *words, code):
        """Its whole text, after seeing that nothing changed."""
        before = self.conda, self.wheels, self.file.read_text()
        error = self.change(command, *words, code=code)["error"]
        assert (self.conda, self.wheels, self.file.read_text()) == before
        return f"{error['cause']}: {error['message']} {error['fix']}"

    @property
    def conda(self):
        return {each.name: each.version for each in read_inventory(self.prefix).conda}

    @property
    def wheels(self):
        return {each.name: each.version for each in read_inventory(self.prefix).wheels}


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    made = Project(tmp_path, capsys)
    for name in ("PIP_FIND_LINKS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("UV_INDEX_URL", made.index.as_uri())
    monkeypatch.chdir(made.file.parent)
    return made
