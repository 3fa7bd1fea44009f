from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from gpuenv.cli.options import add_channels, add_output, add_target, target_of
from gpuenv.cli.output import note, say, say_json, say_table
from gpuenv.cli.plan_report import describe_machine
from gpuenv.cli.progress import showing_progress
from gpuenv.cli.requests import channels_of
from gpuenv.workflows.search import Judged, search

_SHOWN_VERSIONS = 8


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("spec", metavar="SPEC", help="a package, such as torch or 'jaxlib>=0.5'")
    add_target(parser)
    add_channels(parser)
    parser.add_argument("--allow-jit", action="store_true", help="accept a build that has only PTX for the GPU")
    add_output(parser)


def run(args: Namespace) -> int:
    with showing_progress(args) as progress:
        found = search(args.spec, target_of(args), channels_of(args), args.allow_jit, progress)
    if args.json:
        say_json({"machines": [m.to_json() for m in found.machines], "builds": list(map(_json, found.builds))})
        return 0
    say_table([("Target", describe_machine(machine)) for machine in found.machines])
    for title, is_wheel in (("From conda's channels", False), ("From the makers' wheels (--pypi)", True)):
        if builds := [each for each in found.builds if (each.build.origin == "wheel") == is_wheel]:
            say(f"\n{title}")
            _print(builds, args.verbose)
    if not any(machine.gpus for machine in found.machines) and any(each.build.cuda for each in found.builds):
        note("No GPU is in sight, so no build was judged for one. Name yours with --gpu and --driver.")
    return 0


def _json(judged: Judged) -> dict[str, object]:
    build = judged.build
    return {
        "name": build.name,
        "version": str(build.version),
        "build": build.label,
        "cuda": str(build.cuda) if build.cuda else None,
        "obstacles": [finding.to_json() for finding in judged.obstacles],
        "origin": "wheel" if build.origin == "wheel" else "conda",
        "versions": build.versions or None,
    }


def _print(builds: Sequence[Judged], verbose: bool) -> None:
    """Builds that differ only in their Python or their hash are one row. The newest that fits is never cut off."""
    alike: dict[object, Judged] = {}
    for each in builds:
        alike.setdefault(id(each) if verbose else (each.build.version, each.build.cuda, _verdict(each)), each)
    newest = list(dict.fromkeys(each.build.version for each in builds))[:_SHOWN_VERSIONS]
    fitting = next((each for each in alike.values() if not each.obstacles), None)
    shown = [each for each in alike.values() if verbose or each.build.version in newest or each is fitting]
    say_table(list(map(_row, shown)), "  ")
    if len(shown) < len(builds):
        say(f"  and {len(builds) - len(shown)} more (-v lists them)")


def _row(judged: Judged) -> tuple[str, ...]:
    build = judged.build
    cuda = f"CUDA {build.cuda}" if build.cuda else ""
    return build.name, build.versions or str(build.version), build.label, cuda, _verdict(judged)


def _verdict(judged: Judged) -> str:
    if judged.obstacles:
        return judged.obstacles[0].message.splitlines()[-1]
    if judged.doubts:
        return f"may fit. {judged.doubts[0].message.splitlines()[-1]}"
    is_unread = judged.build.cuda and not judged.build.code and not judged.build.loads_ptx
    return "fits by its CUDA; its kernels are read when it is installed" if is_unread else "fits"
