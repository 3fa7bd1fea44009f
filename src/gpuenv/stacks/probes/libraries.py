"""Which CUDA libraries the environment provides, and which this process has loaded."""

import ctypes
import ctypes.util
import functools
import glob
import os
import re
import sys

from gpuenv.stacks.probes.job import Fault, Job, Passed, Skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# libcublas.so.12.9, cublas64_12.dll, libcublas.9.1.dylib, and in old wheels libnvrtc-3a20f2b6.so.11.2
_FILE = re.compile(
    r"(?:lib)?(cudart|cublas(?:Lt)?|cudnn(?:_[a-z_]+)?|cufft|curand|cusolver|cusparse(?:Lt)?|cutensor"
    r"|nvrtc|nvvm|nvJitLink|nccl)(?:-[0-9a-f]{8})?"
    r"(?:\.so(?:\.(\d+)[.\d]*)?|(?:64)?(?:_(\d+)[_\d]*)?\.dll|(?:\.(\d+)[.\d]*)?\.dylib)$"
)
_RECORDED = re.compile(r'"((?:lib|Library/bin|bin)/(?:lib)?(?:cu|nv|nccl)[^"/]+)"')
_COMPILER_PARTS = re.compile(
    r'"(?!site-packages/)((?:[^"]+/)?(?:(?:ptxas|nvlink|cicc)(?:\.exe)?|libdevice\.[\w.]+\.bc))"'
)
_CONDA_FOLDERS = ("lib", "lib64", "nvvm/lib64", "targets/*/lib", "bin", "Library/bin", "Library/bin/x64")
_WHEEL_FOLDERS = (
    "nvidia/*/lib",
    "nvidia/*/nvvm/lib64",
    "nvidia/*/bin",
    "nvidia/*/bin/x86_64",
    "cusparselt/lib",
    "torch/lib",
)


def _kind(path: str) -> "tuple[str, str]":
    """Family and major version, each empty where the file's name has none."""
    match = _FILE.match(os.path.basename(path))
    return (match.group(1), "".join(filter(None, match.groups()[1:]))) if match else ("", "")


def _files(roots: "Sequence[str]", folders: "Sequence[str]") -> "list[str]":
    patterns = [os.path.join(glob.escape(root), folder, "*") for root in roots if root for folder in folders]
    return [path for pattern in patterns for path in sorted(glob.glob(pattern)) if _kind(path)[0]]


@functools.lru_cache(maxsize=None)
def _recorded(prefix: str) -> "list[str]":
    return [path for path in _installed(prefix, _RECORDED) if _kind(path)[0]]


def _installed(prefix: str, pattern: "re.Pattern[str]") -> "list[str]":
    """What conda installed, whether or not it is still there."""
    names = set()
    for record in glob.glob(os.path.join(glob.escape(prefix), "conda-meta", "*.json")):
        with open(record, encoding="utf-8", errors="replace") as file:
            names.update(pattern.findall(file.read()))
    return [os.path.normpath(os.path.join(prefix, name)) for name in sorted(names)]


def provided(job: Job) -> "list[str]":
    return _recorded(job.prefix) + _files([job.prefix], _CONDA_FOLDERS) + _files(sys.path, _WHEEL_FOLDERS)


def loaded() -> "list[str]":
    return sorted({os.path.realpath(path) for path in _mapped_files() if _kind(path)[0]})


def _mapped_files() -> "list[str]":
    if sys.platform == "win32":
        process, modules, size = ctypes.c_void_p(-1), (ctypes.c_void_p * 4096)(), ctypes.c_ulong()
        ctypes.windll.psapi.EnumProcessModules(process, modules, ctypes.sizeof(modules), ctypes.byref(size))
        name, file_name = ctypes.create_unicode_buffer(32768), ctypes.windll.kernel32.GetModuleFileNameW
        return [name.value for module in modules if module and file_name(ctypes.c_void_p(module), name, len(name))]
    if not os.path.exists("/proc/self/maps"):
        raise Skip("this system does not list the libraries of a process")
    with open("/proc/self/maps", "rb") as maps:
        return [os.fsdecode(line.rstrip(b"\n").split(None, 5)[-1]) for line in maps]


def find(job: Job, family: str) -> "str | None":
    """The copy that the framework has loaded, or else the environment's, or else the system's."""
    search_path = os.environ.get("PATH" if sys.platform == "win32" else "LD_LIBRARY_PATH", "")
    for path in loaded() + provided(job) + _files(search_path.split(os.pathsep), [""]):
        if _kind(path)[0] == family and os.path.exists(path):
            return path
    return ctypes.util.find_library(family)


@functools.lru_cache(maxsize=None)
def load(job: Job, family: str) -> ctypes.CDLL:
    # A name without a version is for linking, and no program needs it to run.
    for path in _recorded(job.prefix):
        if _kind(path)[0] == family and _kind(path)[1] and not os.path.exists(path):
            raise Fault("cuda-library-missing", "{} was installed, but is gone".format(path))
    found = find(job, family)
    if not found:
        raise Fault("cuda-library-missing", "neither the environment nor the system has the library " + family)
    try:
        return ctypes.CDLL(found)
    except OSError as error:
        raise Fault("cuda-library-missing", "{} does not load".format(found), [str(error)]) from None


def check(job: Job, needed: "Sequence[str]") -> Passed:
    for family in needed:
        load(job, family)
    own = provided(job)
    real = {os.path.realpath(path) for path in own}
    paths = loaded()
    outside = [path for path in paths if path not in real and not job.holds(path)]
    for path in outside:
        displaced = [mine for mine in own if _displaces(path, mine, mine in _recorded(job.prefix))]
        if displaced:
            raise Fault("library-shadowed", "{} was loaded in place of {}".format(path, displaced[0]))
    if job.planned:
        _require_own([path for path in outside if _kind(path)[0] in needed])
        _require_compilers(job)
    if not paths:
        raise Skip("no CUDA library was loaded")
    if outside:
        names = ", ".join(sorted({_kind(path)[0] for path in outside}))
        return Passed("{} loaded; from the system: {}".format(len(paths), names), exhibit=paths)
    return Passed("{} loaded, all the environment's own".format(len(paths)), exhibit=paths)


def _require_own(borrowed: "Sequence[str]") -> None:
    if borrowed:
        message = "the environment has no {}, and only this machine's toolkit stands in".format(_kind(borrowed[0])[0])
        raise Fault("cuda-library-missing", message, borrowed)


def _require_compilers(job: Job) -> None:
    """Frameworks take the host's in place of one that is gone, and then fail on the next machine."""
    for path in _installed(job.prefix, _COMPILER_PARTS):
        if job.holds(path) and not os.path.exists(path):
            raise Fault("libdevice-missing", "{} was installed, but is gone".format(path))


def _displaces(outsider: str, own: str, from_conda: bool) -> bool:
    """Wheels for two CUDA majors can lie side by side, each for its framework; conda holds only one."""
    (family, major), (own_family, own_major) = _kind(outsider), _kind(own)
    return family == own_family and (from_conda or not major or major == own_major)
