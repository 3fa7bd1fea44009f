"""Writes troubleshooting.md from the catalogue of causes."""

from itertools import groupby
from pathlib import Path

from gpuenv.model.catalogue import causes

PAGE = Path(__file__).with_suffix(".md")

INTRODUCTION = """\
<!-- Written by docs/troubleshooting.py from src/gpuenv/model/causes/. Edit those, then run it. -->
# Troubleshooting

Every failure that gpuenv reports has a cause from this page; `--json` gives its name as `cause`.
To find the cause of another program's error, give its log to [`gpuenv explain`](explain.md).
"""


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def page():
    lines = INTRODUCTION.splitlines()
    by_section = sorted(causes().values(), key=lambda cause: cause.section)
    for section, members in groupby(by_section, key=lambda cause: cause.section):
        lines += ["", f"## {section}", "", "| Cause | Meaning | Fix |", "|---|---|---|"]
        lines += [f"| `{cause.name}` | {_cell(cause.meaning)} | {_cell(cause.fix)} |" for cause in members]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
