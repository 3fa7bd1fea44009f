"""One child of node.py. It reads its order from its working folder, and writes records there."""

import glob
import importlib
import importlib.machinery
import importlib.util
import json
import os
import sys
import traceback

from gpuenv.stacks.probes.job import Fault, Job, Passed, Skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Record = dict[str, Any]
    Write = Callable[[Record], None]


def main() -> None:
    with open("order") as file:
        order = json.load(file)
    path, worker = os.path.abspath("records"), os.getpid()

    def write(record: "Record") -> None:
        if os.getpid() == worker:
            with open(path, "a") as records:
                records.write(json.dumps(record) + "\n")

    {"machine": _machine, "survey": _survey, "probe": _probe, "memory": _memory}[order["task"]](write, order)
    # Frameworks are slow to shut down, and some crash or hang in doing so.
    os._exit(0)


def _machine(write: "Write", order: "Record") -> None:
    scope = {"__name__": "machine"}
    exec(order["detection"], scope)
    scope["main"](write, None)  # type: ignore[operator]


def _memory(write: "Write", order: "Record") -> None:
    from gpuenv.stacks.probes import driver

    try:
        free, total = driver.memory()
        write({"free": free, "total": total})
    except driver.DriverError as error:
        write({"error": error.code})


def _survey(write: "Write", order: "Record") -> None:
    job, stacks = Job(order), order["stacks"]
    present = [name for name in sorted(stacks) if _is_present(job, stacks[name], order["asked_for"])]
    central = [name for name in present if name in order["wanted"] or not stacks[name]["incidental"]]
    for name in present:
        by_the_way = (job.planned and central) or set(stacks[name]["comes_with"]) & set(present)
        if name in central or not by_the_way:
            write({"stack": name})


def _is_present(job: Job, stack: "Record", asked_for: "list[str]") -> bool:
    # What gpuenv made is judged by what it holds; any other Python by what it can import.
    folders = [folder for folder in sys.path if folder and (job.holds(folder) or not job.planned)]
    files = [
        path
        for root in [job.prefix] + folders
        for pattern in stack["files"]
        for path in glob.glob(os.path.join(glob.escape(root), pattern))
    ]
    module = stack["module"] and (_origin(stack["module"], folders) or (not job.planned and _origin(stack["module"])))
    return bool(module or files or _recorded(job, stack) or set(stack["packages"]) & set(asked_for))


def _origin(module: str, folders: "list[str] | None" = None) -> "str | None":
    """A bare folder of that name, as an uninstall leaves behind, does not count."""
    if folders is None:
        spec = importlib.util.find_spec(module)
    else:
        spec = importlib.machinery.PathFinder.find_spec(module, folders)
    return spec.origin if spec and spec.has_location else None


def _recorded(job: Job, stack: "Record") -> bool:
    records = glob.glob(os.path.join(glob.escape(job.prefix), "conda-meta", "*.json"))
    return any(os.path.basename(path).rsplit("-", 2)[0] in stack["packages"] for path in records)


def _probe(write: "Write", order: "Record") -> None:
    from gpuenv.stacks.probes import libraries

    job, stack = Job(order), order["stacks"][order["stack"]]
    module = "gpuenv.stacks.{}.probe".format(order["stack"])
    os.environ.update(stack["variables"])

    def run(name: str, check: "Callable[[], Passed]") -> "Record":
        record = dict(_outcome(check), check=name)
        write(record)
        return record

    loaded = run("load", lambda: _load(job, stack, module))
    cpu_build = loaded.get("cause") == "cpu-build"
    if cpu_build:
        job.gpu, job.cpu_build = None, True
    for name in stack["checks"]:
        if name == "libraries":
            needed = [] if cpu_build else stack["libraries"]
            run(name, lambda: libraries.check(job, needed))  # noqa: B023
        elif loaded["status"] != "passed" and not cpu_build:
            write({"check": name, "status": "skipped", "detail": stack["title"] + " did not load"})
        elif name != "bench" or hasattr(sys.modules[module], name):
            run(name, lambda: getattr(sys.modules[module], name)(job))  # noqa: B023


def _load(job: Job, stack: "Record", module: str) -> Passed:
    origin = stack["module"] and _origin(stack["module"])
    if stack["module"] and not origin:
        raise Fault("stack-missing", "the environment's Python cannot find the module " + stack["module"])
    if origin and not job.holds(origin) and (job.planned or _recorded(job, stack)):
        raise Fault("module-shadowed", "{} is imported in place of the environment's own".format(origin))
    try:
        probe = importlib.import_module(module)
    except ImportError:
        if _origin("numpy"):
            raise
        if stack["module"]:
            importlib.import_module(stack["module"])  # it is the framework's failure if it needs NumPy itself
        raise Fault("numpy-missing", "the checks compare with NumPy, which is not installed") from None
    return probe.load(job)  # type: ignore[no-any-return]


def _outcome(check: "Callable[[], Passed]") -> "Record":
    try:
        return dict(vars(check()), status="passed")
    except Skip as skip:
        return {"status": "skipped", "detail": str(skip)}
    except Fault as fault:
        return dict(vars(fault), status="failed", detail=str(fault))
    except Exception as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip(" =")]
        detail = "{}: {}".format(type(error).__name__, lines[0] if lines else "")
        return {"status": "failed", "detail": detail, "error": traceback.format_exc()[-20000:]}
