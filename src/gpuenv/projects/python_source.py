"""Parsing a project's Python files."""

from __future__ import annotations

import ast
import warnings
from pathlib import Path

from gpuenv.support.text import read_text

MAX_MEGABYTES = 2


def parse_python(path: Path) -> ast.Module:
    """Raises SyntaxError for whatever the parser does not take."""
    text = read_text(path, MAX_MEGABYTES)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(text)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "it is nested too deeply") from None
