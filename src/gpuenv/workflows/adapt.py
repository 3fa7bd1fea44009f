"""Adapting: change a file until it works on the target, then solve the very text that will be written."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path

from gpuenv.adapting.adapter import adapt_draft
from gpuenv.adapting.bench import Bench
from gpuenv.adapting.breaking import breaking_releases
from gpuenv.engine.channels import ChannelOptions, channel_names, for_other_people
from gpuenv.engine.engine import Engine
from gpuenv.engine.settings import Settings
from gpuenv.machine.target import resolve_target
from gpuenv.model.finding import Finding, InputError
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Profile
from gpuenv.planning.assumptions import assumptions
from gpuenv.planning.parsed_profile import parse_entries
from gpuenv.profiles.draft import Draft
from gpuenv.profiles.loading import ignored_keys, profile_of
from gpuenv.profiles.pip_syntax import local_path
from gpuenv.profiles.rewriting import Edit, Rewriter
from gpuenv.support.documents import MAX_MEGABYTES, parse_document
from gpuenv.support.files import typed_path, write_whole
from gpuenv.support.progress import SILENT, Progress
from gpuenv.support.text import read_text
from gpuenv.workflows.plan import Request


@dataclass(frozen=True)
class Adapted:
    # The new file: UTF-8, or the input's own bytes where nothing changed.
    content: bytes
    text: str
    edits: tuple[Edit, ...]
    plan: Plan


def adapt(request: Request, output: Path | None = None, force: bool = False, progress: Progress = SILENT) -> Adapted:
    path = typed_path(request.source)
    text = read_text(path, MAX_MEGABYTES)
    if output and os.path.exists(output) and output.samefile(path):
        raise InputError("usage", f"{output} is the input, which adapt never changes", "give -o another name.")
    assumed = next(assumptions(parse_entries(Profile()), resolve_target(request.target)))
    rewriter = Rewriter(text, path, assumed.machines[0].platform)
    options = for_other_people(request.channels)
    channels = options.channels
    with Engine(options, progress) as engine:
        progress.step("Solving")
        bench = Bench(rewriter.draft, assumed.machines, engine, request.allow_jit)
        adapt_draft(bench, request.pypi)
        _list_channels(rewriter.draft, channels, request.channels)
        if edits := tuple(rewriter.edits()):
            text = rewriter.text(edits)
        plan = bench.plan(profile_of(parse_document(text, path)))
    content = text.encode() if edits else path.read_bytes()
    found = (
        *ignored_keys(path),
        *rewriter.draft.warnings,
        *breaking_releases(rewriter.draft.original, plan),
        *_moved_paths(plan, path, output),
    )
    plan = replace(plan, warnings=tuple(dict.fromkeys((*assumed.notes, *plan.warnings, *found))))
    if output:
        _write(output, content, force)
    return Adapted(content, text, edits, plan)


def _list_channels(draft: Draft, channels: tuple[str, ...], options: ChannelOptions) -> None:
    """The file is to name just the channels that it was solved from, in its own spelling where it has them."""
    spelled = {
        channel_names((), ChannelOptions((name,), True), Settings())[0]: name
        for name in reversed(draft.channels)
        if name != "nodefaults"
    }
    own = [name for name in draft.channels if name != "nodefaults"]
    if (own or options.channels or draft.changed) and (set(spelled) != set(channels) or len(own) != len(spelled)):
        closed = ["nodefaults"] * ("nodefaults" in draft.channels)
        draft.channels = (*(spelled.get(name, name) for name in channels), *closed)


def _moved_paths(plan: Plan, path: Path, output: Path | None) -> list[Finding]:
    relative = any((name := local_path(entry.text)) and not os.path.isabs(name) for entry in plan.profile.pip)
    from_files = any(not (entry.origin or "").startswith(f"{path}:") for entry in plan.profile.pip)
    if output and (relative or from_files) and output.absolute().parent.resolve() != path.absolute().parent.resolve():
        message = f"the paths under `pip:` start at the file's folder, and {output} is in another"
        return [Finding("pip-unchecked", message, f"keep it beside {path}.")]
    return []


def _write(output: Path, content: bytes, force: bool) -> None:
    if output.is_dir() or (output.exists() and not force and output.read_bytes() not in (b"", content)):
        raise InputError("usage", f"{output} exists", "give -o a new file's name, or replace a file with --force.")
    write_whole(output, content.decode("utf-8", "surrogateescape"))
