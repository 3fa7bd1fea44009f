"""Writing a draft's changes into the text of its file, leaving every other line as it is."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from gpuenv.model.profile import Requirement
from gpuenv.profiles.draft import Draft, Line
from gpuenv.profiles.loading import profile_of
from gpuenv.profiles.parsing import profile_keys, written_entries
from gpuenv.profiles.pip_syntax import flattened
from gpuenv.profiles.respelling import misspelt_keys, respelt
from gpuenv.profiles.selectors import for_platform, selects
from gpuenv.support.documents import Value, parse_document

_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")
_INLINED = "written out here, since lines of that file change"


@dataclass(frozen=True)
class Edit:
    """`old` starts at the line with this index; with no `old`, `new` goes before it."""

    index: int
    old: tuple[str, ...]
    new: tuple[str, ...]
    reason: str


class Rewriter:
    def __init__(self, text: str, path: Path, platform: str) -> None:
        self.newline = found[0] if (found := re.search("\r\n|\n", text)) else "\n"
        self.misspelt = misspelt_keys(parse_document(text, path))
        document = parse_document(text := respelt(text, self.misspelt), path)
        profile = for_platform(profile_of(document), platform)
        text = _in_block_style(text.replace("\u00a0", " "), document)
        self.document, self.lines = parse_document(text, path), _BREAK.split(text)
        self.keys = profile_keys(self.document)
        self.places: list[tuple[Value, list[Line]]] = []
        own: dict[str, list[Line]] = {"conda": [], "pip": []}
        for kind, entry, value in written_entries(self.keys):
            if selects(entry.selector, platform):
                parts = flattened([entry], path.absolute().parent) if kind == "pip" else (entry,)
                self.places.append((value, [Line(part, part.text) for part in parts]))
                own[kind] += self.places[-1][1]
        conda, pip = _with_inherited(own["conda"], profile.dependencies), _with_inherited(own["pip"], profile.pip)
        self.draft = Draft(profile, platform, conda, pip)
        # Those that the file is to list.
        self.channels = profile.channels

    def edits(self) -> list[Edit]:
        entries = (edit for value, lines in self.places for edit in self._entry(value, lines))
        edits = self._with_respelt_keys([*self._channels(), *entries, *self._additions()])
        # What goes before a line comes first, or the edit of that line would take it for its own.
        return sorted(edits, key=lambda edit: (edit.index, bool(edit.old)))

    def text(self, edits: Sequence[Edit]) -> str:
        lines = list(self.lines)
        for edit in reversed(edits):
            lines[edit.index : edit.index + len(edit.old)] = edit.new
        return self.newline.join(lines)

    def _with_respelt_keys(self, edits: list[Edit]) -> list[Edit]:
        """The lines are respelt already, so only what an edit says they were is left to put right."""
        for name, key in self.misspelt.items():
            at = self._line_of(key, 0)
            same = next((edit for edit in edits if edit.index == at and edit.old), None)
            edit = same or Edit(at, (self.lines[at],), (self.lines[at],), f"`{name}` is no key; `{key}` is the closest")
            was = (edit.old[0].replace(key, name, 1), *edit.old[1:])
            edits = [*(other for other in edits if other is not same), replace(edit, old=was)]
        return edits

    def _entry(self, value: Value, lines: list[Line]) -> Iterator[Edit]:
        if not any(line.changed for line in lines):
            return
        first, end = value.node.start_mark.line, _end(value.node)
        old = tuple(self.lines[first : end[0] + 1])
        head, tail = old[0][: value.node.start_mark.column], old[-1][end[1] :]
        if head.strip() == "python:":
            head, lines = (
                "",
                [Line(None, f"python: {json.dumps(line.text[6:])}", line.reason) for line in lines if line.text],
            )
        if len(lines) == 1 and lines[0].text:
            yield Edit(
                first, old, (head + (_scalar(lines[0].text) if head else lines[0].text) + tail,), lines[0].reason
            )
            return
        comment = (_indent(head) + tail.strip(),) if tail.strip() else ()
        dropped = [f"{line.before.text}: {line.reason}" for line in lines if line.before and not line.text]
        yield Edit(first, old, comment, lines[0].reason if len(lines) == 1 else "; ".join([_INLINED, *dropped]))
        for line in lines:
            if line.text:
                yield Edit(end[0] + 1, (), (head + _scalar(line.text),), line.reason if line.changed else "as it was")

    def _channels(self) -> Iterator[Edit]:
        wanted, listed = self.channels, self.keys.get("channels")
        if wanted == self.draft.original.channels:
            return
        reason = "the file was solved from this channel"
        if listed is None or _is_flow(listed.node):
            key = next((key for key, _ in self.document.pairs("") if key.node.value == "channels"), None)
            at = (key or self.document.pairs("")[-1][0]).node.start_mark.line
            at = at if key else self._line_of("dependencies", at)
            last = _end(listed.node) if listed else (at, len(self.lines[at]))
            old = tuple(self.lines[at : last[0] + 1]) if key else ()
            comment = old[-1][last[1] :] if old else ""
            line = f"{_indent(self.lines[at])}channels: [{', '.join(map(_in_flow, wanted))}]{comment}"
            yield Edit(at, old, (line,), reason)
            return
        items, seen = listed.items("channels"), []
        at = items[0].node.start_mark
        names = [item.text("a channel").strip() for item in items]
        for name in wanted:
            if name not in names:
                yield Edit(at.line, (), (self.lines[at.line][: at.column] + _scalar(name),), reason)
        for item, name in zip(items, names, strict=True):
            if name not in wanted or name in seen:
                why = "listed twice" if name in seen else "not needed: the file was solved without it"
                yield from self._entry(item, [Line(Requirement(name), None, why)])
            seen.append(name)

    def _line_of(self, name: str, otherwise: int) -> int:
        return next((k.node.start_mark.line for k, _ in self.document.pairs("") if k.node.value == name), otherwise)

    def _additions(self) -> Iterator[Edit]:
        placed = {id(line) for _, lines in self.places for line in lines}
        conda, pip = (
            [line for line in lines if id(line) not in placed and line.changed and line.text]
            for lines in (self.draft.conda, self.draft.pip)
        )
        items = self.keys["dependencies"].items("dependencies") if "dependencies" in self.keys else []
        end = _end(items[-1].node)[0] + 1 if items else len(self.lines)
        head = f"{_indent(self.lines[items[0].node.start_mark.line])}- " if items else "  - "
        if not items and (conda or pip):
            yield Edit(end, (), ("dependencies:",), "for the entries below")
        section = next((item for item in items if _pip_list(item)), None)
        at = section.node.start_mark.line if section else end
        yield from (Edit(at, (), (head + _scalar(line.text or ""),), line.reason) for line in conda)
        if section:
            inner = _pip_list(section)
            end, head = _end(inner[-1])[0] + 1, f"{_indent(self.lines[inner[0].start_mark.line])}- "
            if self.draft.pip and not any(line.text for line in self.draft.pip) and self._are_all_placed(inner):
                yield Edit(at, (self.lines[at],), (), "nothing is left under it")
        elif pip:
            yield Edit(end, (), (f"{head}pip:",), "for the entries below")
            head = f"    {head}"
        yield from (Edit(end, (), (head + _scalar(line.text or ""),), line.reason) for line in pip)

    def _are_all_placed(self, nodes: Sequence[yaml.Node]) -> bool:
        """An entry for another platform has no place, and stays."""
        return all(any(node is value.node for value, _ in self.places) for node in nodes)


def _with_inherited(own: list[Line], entries: Sequence[Requirement]) -> list[Line]:
    written = {line.before for line in own}
    return [*(Line(entry, entry.text) for entry in entries if entry not in written), *own]


def _pip_list(item: Value) -> list[yaml.Node]:
    lists = (value for key, value in item.node.value if key.value == "pip") if item.is_mapping else ()
    return next((value.value for value in lists if isinstance(value.value, list)), [])


def _end(node: yaml.Node) -> tuple[int, int]:
    """Line and column. A block's own end mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return node.end_mark.line, node.end_mark.column


def _is_flow(node: yaml.Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _scalar(text: str) -> str:
    text = text.partition("  #")[0]
    return text if re.fullmatch(r"[\w./-](?:[^:#]|:(?! |$)|(?<! )#)*", text) else json.dumps(text)


def _in_flow(text: str) -> str:
    return text if re.fullmatch(r"[\w./-]+", text) else json.dumps(text)


def _in_block_style(text: str, document: Value) -> str:
    """Lines can be edited one by one only where each entry has its own."""
    dependencies = profile_keys(document).get("dependencies")
    has_alias = any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.CBaseLoader))
    if _is_flow(document.node) or has_alias:
        return _dumped(document.node)
    items = dependencies.node.value if dependencies and isinstance(dependencies.node.value, list) else []
    inner = [value for item in items if isinstance(item, yaml.MappingNode) for _, value in item.value]
    lines = _BREAK.split(text)
    whole = dependencies is not None and _is_flow(dependencies.node)
    for node in [dependencies.node] if dependencies and whole else reversed(inner):
        if isinstance(node, yaml.SequenceNode) and node.flow_style and node.value:
            start, end = node.start_mark, node.end_mark
            block = textwrap.indent(_dumped(node), _indent(lines[start.line]) + ("  " if whole else "    "))
            head = lines[start.line][: start.column].rstrip() + lines[end.line][end.column :]
            lines[start.line : end.line + 1] = [head, *block.splitlines()]
    return "\n".join(lines)


def _dumped(node: yaml.Node) -> str:
    def plain(part: yaml.Node) -> object:
        if isinstance(part, yaml.MappingNode):
            return {key.value: plain(value) for key, value in part.value}
        return [plain(item) for item in part.value] if isinstance(part, yaml.SequenceNode) else part.value or None

    return yaml.safe_dump(plain(node), sort_keys=False, allow_unicode=True, width=1000)
