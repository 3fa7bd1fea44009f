"""When the search finds nothing: the fact that blocks, in place of the solver's tree."""

from __future__ import annotations

import re
from dataclasses import replace

from gpuenv.cuda.code import Reach
from gpuenv.engine.engine import Conflict, Engine, SolverInput
from gpuenv.model.finding import GpuenvError, InputError, RefusalError
from gpuenv.model.plan import Package
from gpuenv.model.version import Version
from gpuenv.planning.builds import cuda_in_build_string, installed_toolkit, is_cuda_build, toolkits_of
from gpuenv.planning.obstacles import Obstacle, describe_gpus, fix_of, gpus_of, toolkit_obstacle
from gpuenv.planning.parsed_profile import ParsedProfile, Wish
from gpuenv.planning.rules import build_reach, kernels_of, known_toolkits
from gpuenv.planning.search import Search
from gpuenv.profiles.selectors import selects
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.stacks.folders import stack_files
from gpuenv.support.specs import Spec, version_order
from gpuenv.support.wording import did_you_mean, listed

_OTHER_CHANNEL = "add a channel that has one (-c)"
_TREE_AND_PATTERNS = re.compile(r'^[\s│├└─]+|\[build="\^.*?\$"\]')
_LINES_OF_SOLVER = 6
_SPECS_TRIED_WITHOUT = 12


def refusal(search: Search) -> GpuenvError:
    for wish in search.parsed.frameworks:
        if not search.field[wish.stack.name]:
            return _no_fitting_build(search, wish)
    return (
        missing_package(search.engine, search.problem, search.parsed)
        or _blocking_library(search)
        or _blocking_spec(search)
    )


def _where(problem: SolverInput) -> str:
    return listed(problem.channels, "or")


def missing_package(engine: Engine, problem: SolverInput, parsed: ParsedProfile) -> GpuenvError | None:
    for spec in parsed.specs:
        if engine.search(problem.channels, problem.platform, spec.text):
            continue
        message = f"{_where(problem)} has no {spec} for {problem.platform}"
        if found := engine.search(problem.channels, problem.platform, spec.name):
            fix = f"its newest versions there are {_newest_versions(found)}; `gpuenv adapt FILE` picks the closest"
            return RefusalError("package-not-found", message, fix_of(fix, _from_archive(spec.name)))
        if spec in parsed.cuda or any(spec.name in stack.conda_names for stack in stacks().values()):
            fix = fix_of(_OTHER_CHANNEL, "let `gpuenv adapt FILE` translate it", _from_archive(spec.name))
            return RefusalError("package-not-found", message, fix)
        guess = did_you_mean(spec.name, engine.names(problem.channels, problem.platform))
        return InputError("package-not-found", message, f"{guess}If it is in another channel, add that with -c.")
    return None


def _from_archive(name: str) -> str:
    packaged = name in stack_files("archive.yaml")
    return f"package NVIDIA's download with `gpuenv build {name} --archive FILE`" if packaged else ""


def unsatisfiable(conflict: Conflict | None, headline: str, fix: str) -> RefusalError:
    """Of the solver's tree, only the lines that state a fact."""
    lines = [_TREE_AND_PATTERNS.sub("", line)[:160] for line in (conflict.text if conflict else "").splitlines()]
    facts = [line for line in lines if re.search("no candidates|conflicts with|constrain", line)]
    return RefusalError("unsatisfiable", headline, fix, tuple(dict.fromkeys(facts or lines))[:_LINES_OF_SOLVER])


def _newest_versions(packages: list[Package], joint: str = "and") -> str:
    versions = sorted({package.version for package in packages}, key=version_order)  # type: ignore[arg-type]
    return listed(versions[-4:], joint)


def _no_fitting_build(search: Search, wish: Wish) -> GpuenvError:
    stack, problem = wish.stack, search.problem
    asked = listed(spec for spec in wish.specs if spec.version or spec.build) or stack.title
    builds = [package for package in search.offered(wish) if is_cuda_build(stack, package)]
    if not builds:
        others = [p for p in search.offered(Wish(stack)) if is_cuda_build(stack, p)]
        what = f"CUDA build of {asked}" if stack.has_cpu_builds else asked
        gap = next((gap for gap in stack.gaps if selects(gap.platform, problem.platform)), None)
        return RefusalError(
            "cpu-build" if search.offered(wish) else "package-not-found",
            f"{_where(problem)} has no {what} for {problem.platform}" + (f"\n{gap.reason}" if gap else ""),
            gap.fix
            if gap
            else fix_of(f"ask for {_newest_versions(others, 'or')}" if others else "", _OTHER_CHANNEL, stack.from_pypi),
        )
    judged = [(package, *_obstacle(search, stack, package)) for package in builds]
    # Where only the driver blocks, the build that asks least of it is the nearest.
    blocked = [judgement for judgement in judged if judgement[2].cause == "driver-too-old"]
    least = min((toolkit.major for _, toolkit, _ in blocked), default=None)
    nearest = [judgement for judgement in blocked if judgement[1].major == least] or judged
    package, toolkit, obstacle = max(nearest, key=lambda j: (version_order(j[0].version), j[1]))
    which = "The nearest build" if blocked else "The newest build"
    return RefusalError(
        obstacle.cause,
        f"no build of {asked} in {_where(problem)} runs on {describe_gpus(search.fit.machines)}\n"
        f"{obstacle.fact} {which}, {package.version}, is for CUDA {toolkit}.",
        fix_of("add a channel with a build that fits (-c)", stack.from_pypi, obstacle.remedy),
    )


def _obstacle(search: Search, stack: Stack, package: Package) -> tuple[Version, Obstacle]:
    built_for = cuda_in_build_string(package.build)
    toolkits = toolkits_of(stack, package, known_toolkits(also=filter(None, [built_for]))) or known_toolkits()
    too_new = toolkits[0] > search.fit.toolkits()[-1]
    toolkit = built_for or (toolkits[0] if too_new else toolkits[-1])
    if obstacle := toolkit_obstacle(search.fit, toolkit):
        return toolkit, obstacle
    version = Version(package.version)
    for gpu, capability in gpus_of(search.fit.machines):
        found, row = build_reach(stack, version, toolkit, capability), kernels_of(stack, version, toolkit)
        if row and found != Reach.NATIVE:
            fact = f"It has no machine code for {gpu}, only for sm_{', '.join(row.sass.split())}."
            remedy = "pass --allow-jit to try its PTX" if found == Reach.JIT else ""
            return toolkit, Obstacle("gpu-arch-unsupported", fact, remedy)
    pins = listed(spec for spec in search.parsed.cuda if spec.version)
    return toolkit, Obstacle("unsatisfiable", f"None goes with {pins}.", "remove that pin")


def _blocking_library(search: Search) -> RefusalError | None:
    for stack in search.libraries():
        unbound = Search(search.engine, search.problem, search.parsed, search.fit, unbound=stack.name)
        found = next((p for p in unbound.run() or () if p.name in (stack.package, *stack.names)), None)
        if found:
            gpus, fitting = describe_gpus(search.fit.machines), search.fit.library_spec(stack)
            takes = f"That takes {stack.package} {fitting}." if fitting != "<0" else "No version serves it."
            return RefusalError(
                "gpu-arch-unsupported",
                f"no {stack.title} in {_where(search.problem)} fits both the request and {gpus}\n"
                f"{takes} The request needs one like {found.version}.",
                fix_of(
                    "ask for older or newer packages",
                    _from_archive(stack.name),
                    stack.instead,
                ),
            )
    return None


def _blocking_spec(search: Search) -> RefusalError:
    parsed = search.parsed
    titles = listed(wish.stack.title for wish in parsed.gpu_wishes) or "CUDA"
    gpus = describe_gpus(search.fit.machines)

    def solves_without(spec: Spec) -> bool:
        others = replace(parsed, specs=tuple(other for other in parsed.specs if other != spec))
        trial = Search(search.engine, search.problem, others, search.fit)
        return trial.solvable(trial.field)

    frameworks = {wish.stack.package for wish in parsed.frameworks}
    suspects = sorted((s for s in parsed.specs if s.name not in frameworks), key=lambda s: s.version is None)
    if culprit := next(filter(solves_without, suspects[:_SPECS_TRIED_WITHOUT]), None):
        headline = f"{culprit} goes with no {titles} build in {_where(search.problem)} that runs on {gpus}"
        return unsatisfiable(search.conflict, headline, f"loosen or remove {culprit.text}, or run `gpuenv adapt FILE`.")
    # Some channels' builds name their CUDA only in what they depend on.
    toolkit = installed_toolkit(search.without_toolkit_rules())
    if toolkit and (obstacle := toolkit_obstacle(search.fit, toolkit)):
        message = f"no {titles} build in {_where(search.problem)} runs on {gpus}"
        fix = fix_of("add a channel with a build that fits (-c)", obstacle.remedy)
        return RefusalError(obstacle.cause, f"{message}\n{obstacle.fact} The newest takes CUDA {toolkit}.", fix)
    headline = f"the {titles} builds that could run on {gpus} cannot be installed from {_where(search.problem)}"
    return unsatisfiable(search.conflict, headline, "loosen the pins, or add a channel that has what is missing (-c).")
