"""The closest wheels that fit, for frameworks that pip installs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from gpuenv.adapting.bench import Bench, anchor, spec_of
from gpuenv.adapting.export_signs import is_pip_export
from gpuenv.model.version import Version
from gpuenv.planning.parsed_profile import ParsedProfile, Wish
from gpuenv.planning.pip_warnings import missing_index
from gpuenv.planning.projects import project_of
from gpuenv.planning.wheel_choice import could_serve, obstacle_of, preference
from gpuenv.planning.wheel_setup import pip_specifier, requirement_of
from gpuenv.planning.wheel_wishes import WheelWish, cuda_named
from gpuenv.profiles.draft import Line
from gpuenv.profiles.pip_syntax import INDEX_OPTIONS, option_of
from gpuenv.stacks.adapting import lore
from gpuenv.stacks.definitions import Stack
from gpuenv.stacks.wheels import Release, wheels


def fitting_releases(bench: Bench, name: str) -> list[Release]:
    """Those in the default index."""
    wish, unpinned = WheelWish(wheels()[name]), _unpinned(bench.parsed)
    return [row for row in wish.releases() if not obstacle_of(wish, row, unpinned, bench.fit)]


def _unpinned(parsed: ParsedProfile) -> ParsedProfile:
    return replace(parsed, specs=())


def move_to_pip(bench: Bench, line: Line, reason: str, guessed: bool = False) -> None:
    project = project_of(spec_of(line).name)
    is_there = any(need.name == project for need in bench.pip().values())
    to_pip(bench, line, None if is_there else project, reason, guessed)


def to_pip(bench: Bench, line: Line, project: str | None, reason: str, guessed: bool = False) -> None:
    """`project` is None where the pip lines have it already."""
    if project:
        text = project + pip_specifier([spec_of(line)])
        bench.draft.pip.append(Line(None, text, f"from the conda list: {reason}", guessed))
    line.change(None, f"moved under pip: {reason}")


def take_wheels(bench: Bench, wish: Wish, reason: str) -> None:
    stack, known = wish.stack, wheels()[wish.stack.name]
    for line in bench.conda(*stack.companions):
        move_to_pip(bench, line, reason)
    lines = bench.conda(*stack.conda_names)
    wanted = next(filter(None, (anchor(spec_of(line)) for line in lines)), None)
    versioned = [spec_of(line) for line in lines if spec_of(line).version][:1]
    for line in lines:
        line.change(None, f"moved under pip: {reason}")
    if not any(re.fullmatch(known.names, need.name) for need in bench.pip().values()):
        row = _closest(fitting_releases(bench, stack.name), wanted, bench)
        bench.draft.pip.append(Line(None, requirement_of(known, row) + pip_specifier(versioned), reason))


def settle_wheels(bench: Bench) -> None:
    for wish in bench.parsed.wheels:
        if row := replacement(bench, wish):
            _replace_wheel(bench, wish, row)
        elif bringer := _bringer(bench.parsed, wish):
            for line in (line for line, need in bench.pip().items() if need in wish.own):
                bench.draft.give_up(line, f"a CPU build that some releases of {bringer} bring along")


def free_from_toolkit(bench: Bench) -> bool:
    """Move wheels that load conda's CUDA to the next major CUDA, or to their own. Whether there were any."""
    before = bench.draft.profile
    for wish in bench.parsed.gpu_wheels:
        if (now := wish.releases()) and all(row.toolkit for row in now):
            major = max(row.cuda.major for row in now)
            fitting = fitting_releases(bench, wish.wheels.name)
            if rows := [row for row in fitting if not row.toolkit or row.cuda.major > major]:
                _replace_wheel(bench, wish, _closest(rows, _wanted(wish), bench))
    return bench.draft.profile != before


def replacement(bench: Bench, wish: WheelWish) -> Release | None:
    """The release to move to, where the one asked for cannot serve and another can."""
    parsed = _unpinned(bench.parsed)
    if wish.cpu and not is_cpu_by_oversight(parsed, wish):
        return None
    if not wish.cpu and not missing_index(replace(parsed, wheels=(wish,))) and could_serve(wish, parsed, bench.fit):
        return None
    rows = fitting_releases(bench, wish.wheels.name)
    return _closest(rows, _wanted(wish), bench) if rows else None


def is_cpu_by_oversight(parsed: ParsedProfile, wish: WheelWish) -> bool:
    """Whether the lines give a CPU build without saying so."""
    known = wish.wheels
    extras = [extra for need in wish.needs for extra in need.extras if "cuda" not in extra]
    plain = not extras and all(re.fullmatch(known.names, n.name) and not (n.tag or n.direct) for n in wish.needs)
    if not wish.cpu or not plain:
        return False
    return bool(known.cpu_versions) or (known.cpu_by_default and not _bringer(parsed, wish))


def _bringer(parsed: ParsedProfile, wish: WheelWish) -> str | None:
    """An export may list a framework's front end alone, as the dependency of another framework."""
    is_export = is_pip_export(need.name for need in parsed.pip)
    is_bare = [(need.name, need.extras) for need in wish.needs] == [(wish.wheels.project, frozenset())]
    present = (*(other.stack for other in parsed.wishes), *(other.wheels.stack for other in parsed.wheels))
    bringers = (stack.title for stack in present if wish.wheels.project in lore().brings.get(stack.name, ()))
    return next(bringers, None) if is_export and is_bare else None


def _wanted(wish: WheelWish) -> Version | None:
    implied = [row.versions.since or row.versions.before for row in wish.releases()[-1:]]
    return next(filter(None, (*map(anchor, wish.limits), *implied)), None)


def _replace_wheel(bench: Bench, wish: WheelWish, row: Release) -> None:
    known, title, wanted = wish.wheels, wish.wheels.stack.title, _wanted(wish)
    same = wanted in row.versions and (wish.limits or wish.cpu)
    version = pip_specifier(wish.limits[:1]) if same else f"=={row.versions.since}.*" if row.versions.since else ""
    reason = f"the closest {title} in the default index that runs on {bench.gpus}, with CUDA {row.cuda}"
    lines = {line: need for line, need in bench.pip().items() if need.entry in {n.entry for n in wish.needs}}
    own = [line for line, need in lines.items() if re.fullmatch(known.names, need.name)] or [Line(None, None)]
    bench.draft.pip += [line for line in own if line not in lines]
    for line, need in lines.items():
        paired = row.goes_with.get(need.name)
        companion = need.name + (f"=={paired}.*" if paired else "")
        line.change(companion if re.fullmatch(known.companions, need.name) else None, f"goes with that {title}")
    own[0].change(requirement_of(known, row) + version, reason)
    drop_wheel_parts(bench, known.stack)


def name_brought_wheels(bench: Bench, versions: Mapping[str, str]) -> bool:
    """Add a line for each framework that other pip packages bring in a build that would not use the GPU."""
    parsed, before = bench.parsed, len(bench.draft.pip)
    named = {wish.wheels.name for wish in parsed.wheels} | {wish.stack.name for wish in parsed.wishes}
    for known in wheels().values():
        is_incidental = known.cpu_by_default and (parsed.wheels or parsed.frameworks)
        if known.name in named or is_incidental or known.project not in versions:
            continue
        version, rows = Version(versions[known.project]), fitting_releases(bench, known.name)
        if rows and not any(version in row.versions and not (row.extra or row.toolkit) for row in rows):
            reason = f"other packages need {known.stack.title}; this keeps it on {bench.gpus}"
            bench.draft.pip.append(Line(None, requirement_of(known, _closest(rows, version, bench)), reason))
    return len(bench.draft.pip) > before


def replace_sources(bench: Bench) -> None:
    """Where a framework's own name in the index is only its source, which needs a toolkit and a compiler."""
    for line, need in bench.pip().items():
        known = next((w for w in wheels().values() if need.name == w.project), None)
        if not known or need.direct or re.fullmatch(known.names, need.name) or bench.conda(*known.stack.conda_names):
            continue
        if rows := fitting_releases(bench, known.name):
            row = _closest(rows, Version(need.pinned) if need.pinned else None, bench)
            line.change(f"{requirement_of(known, row)}{need.public}", f"the wheel; {need.name} would build from source")


def replace_wheel_files(bench: Bench, python: Version) -> None:
    """A wheel given by its address or path may be for another Python. Only a framework's is sought in the index."""
    for line, need in bench.pip().items():
        found = re.search(r"-cp(\d+)-(?!abi3)[^/]*\.whl", line.text or "")
        if not found or found[1] == python.major_minor.digits:
            continue
        reason = f"that wheel is not for Python {python.major_minor}"
        known = next((w for w in wheels().values() if re.fullmatch(f"{w.names}|{w.companions}", need.name)), None)
        rows = fitting_releases(bench, known.name) if known else []
        if known and rows and known.cpu_by_default and cuda_named(line.text or ""):
            line.change(requirement_of(known, rows[0]), reason)
        elif known:
            line.change(f"{need.name}{need.public}".replace("===", "=="), reason)
        else:
            bench.draft.give_up(line, reason)


def keep_on_cpu(bench: Bench) -> None:
    """For a CPU pin that is about to move: later versions under the same name may be CUDA builds."""
    for wish in bench.parsed.wheels:
        for line, need in bench.pip().items():
            if wish.cpu and wish.wheels.cpu_project and need in wish.own:
                line.change(f"{wish.wheels.cpu_project}{need.public}", "the CPU build's name in later versions")


def drop_wheel_parts(bench: Bench, stack: Stack) -> None:
    """Another framework's lines stay, and so do the tags and indexes that they may need."""
    others = [need for wish in bench.parsed.wheels if wish.wheels.name != stack.name for need in wish.needs]
    is_alone = not any(need.tag for need in others)
    for line, need in bench.pip().items():
        if any(re.fullmatch(pattern, need.name) for pattern in lore().wheel_parts):
            line.change(None, f"a part of the old build of {stack.title}")
        elif is_alone and re.search(r"cu\d|pt\d|torch", need.tag):
            bench.draft.give_up(line, f"+{need.tag} is not on PyPI, and is tied to one build of {stack.title}")
    for line in bench.draft.pip if is_alone else ():
        option, value = option_of(line.text or "")
        if option in INDEX_OPTIONS and (cuda_named(value) or re.search(r"_stable\.html|cuda_releases", value)):
            line.change(None, f"it served the old build of {stack.title}")


def _closest(rows: list[Release], wanted: Version | None, bench: Bench) -> Release:
    """The oldest that does not end before the wanted version, else the newest."""
    reaching = [row for row in rows if wanted and (not row.versions.before or row.versions.before > wanted)]
    chosen = reaching[0] if reaching else rows[-1]
    alike = [row for row in reaching or rows if row.versions.before == chosen.versions.before]
    return max(alike, key=lambda row: preference(row, bench.fit))
