"""Editing an environment.yml or a profile."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gpuenv.profiles.draft import Line
from gpuenv.profiles.rewriting import Rewriter
from gpuenv.saving.entry import EntryEdit
from gpuenv.support.specs import spec_name


def edit_environment(text: str, path: Path, edits: Sequence[EntryEdit], platform: str) -> str:
    rewriter = Rewriter(text, path, platform)
    draft = rewriter.draft
    for edit in edits:
        lines = draft.conda if edit.section == "conda" else draft.pip
        if edit.old is None:
            lines.append(Line(None, edit.new))
        for line in lines:
            if edit.old and line.before == edit.old:
                line.text = edit.new
    adds_pip_line = any(edit.section == "pip" and not edit.old for edit in edits)
    # conda warns of a `pip:` list without pip itself.
    if adds_pip_line and all(spec_name(line.text or "") != "pip" for line in draft.conda):
        draft.conda.append(Line(None, "pip"))
    return rewriter.text(rewriter.edits())
