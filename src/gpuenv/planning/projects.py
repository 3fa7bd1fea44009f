"""Which of PyPI's projects a conda package is."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from packaging.utils import canonicalize_name

from gpuenv.model.plan import Package
from gpuenv.stacks.definitions import stacks
from gpuenv.stacks.wheels import wheels
from gpuenv.support.specs import spec_name

# conda's names for Python projects, where they differ. Many are as prefix.dev's parselmouth maps them.
_PROJECTS = {
    "antlr-python-runtime": "antlr4-python3-runtime",
    "astropy-base": "astropy",
    "brotli-python": "brotli",
    "cvxpy-base": "cvxpy",
    "cython-blis": "blis",
    "dask-core": "dask",
    "docker-py": "docker",
    "fastapi-core": "fastapi",
    "geopandas-base": "geopandas",
    "hjson-py": "hjson",
    "ignite": "pytorch-ignite",
    "matplotlib-base": "matplotlib",
    "mne-base": "mne",
    "msgpack-python": "msgpack",
    "mujoco-python": "mujoco",
    "nbconvert-core": "nbconvert",
    "nvidia-ml": "nvidia-ml-py3",
    "opencv": "opencv-python",
    "openexr-python": "openexr",
    "py-lief": "lief",
    "py-opencv": "opencv-python",
    "py-xgboost": "xgboost",
    "pyarrow-core": "pyarrow",
    "pybox2d": "box2d",
    "pyct-core": "pyct",
    "pyglfw": "glfw",
    "pyqt": "pyqt5",
    "pysoundfile": "soundfile",
    "pysox": "sox",
    "pytables": "tables",
    "python-annoy": "annoy",
    "python-blosc": "blosc",
    "python-blosc2": "blosc2",
    "python-build": "build",
    "python-confluent-kafka": "confluent-kafka",
    "python-fastjsonschema": "fastjsonschema",
    "python-flatbuffers": "flatbuffers",
    "python-graphviz": "graphviz",
    "python-igraph": "igraph",
    "python-installer": "installer",
    "python-kaleido": "kaleido",
    "python-libarchive-c": "libarchive-c",
    "python-lmdb": "lmdb",
    "python-lsp-server-base": "python-lsp-server",
    "python-tzdata": "tzdata",
    "python-wget": "wget",
    "python-xxhash": "xxhash",
    "pytorch-cluster": "torch-cluster",
    "pytorch-geometric": "torch-geometric",
    "pytorch-scatter": "torch-scatter",
    "pytorch-sparse": "torch-sparse",
    "pytorch-spline-conv": "torch-spline-conv",
    "qdldl-python": "qdldl",
    "qtconsole-base": "qtconsole",
    "ray-core": "ray",
    "redis-py": "redis",
    "seaborn-base": "seaborn",
    "sentencepiece-python": "sentencepiece",
    "snakemake-minimal": "snakemake",
    "soxr-python": "soxr",
    "spyder-base": "spyder",
    "ssl-match-hostname": "backports-ssl-match-hostname",
    "vtk-base": "vtk",
}
# Packages that tell pip that they are a second project too.
_ALSO = {"py-opencv": "opencv-python-headless"}


def is_python_package(package: Package) -> bool:
    return package.noarch == "python" or any(spec_name(text) in ("python", "python_abi") for text in package.depends)


def conda_names_of(project: str) -> list[str]:
    """The names that a project may have in conda."""
    known = [name for name, meant in _PROJECTS.items() if meant == project]
    return list(dict.fromkeys((*known, project, project.replace("-", "_"))))


@cache
def project_of(conda_name: str) -> str:
    """The name that a conda package has for pip."""
    own = (row.project for row in wheels().values() if conda_name == stacks()[row.name].package)
    usual = _PROJECTS.get(name := canonicalize_name(conda_name), name)
    return usual if any(re.fullmatch(row.names, name) for row in wheels().values()) else next(own, usual)


def by_project(packages: Iterable[Package]) -> dict[str, Package]:
    """The Python packages among these, under each name that pip knows them by."""
    own = list(filter(is_python_package, packages))
    return {project_of(p.name): p for p in own} | {_ALSO[p.name]: p for p in own if p.name in _ALSO}
