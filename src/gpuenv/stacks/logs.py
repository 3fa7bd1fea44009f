"""What logs say and what it means: the form of each stack's logs.yaml and of the general pattern files.

A `match` holds regular expressions (RE2), one to a line. They see the log without its white space and
quotes, and in either case, so a wrapped message matches too. `...` is a short gap, and `{name}` captures a
value: a version, unless `shapes` says otherwise. A `message` or a `fix` holds texts, one to a line; the
first whose `{name}` values are all known is used, and the cause's general text if none is.

Weights: 90 and up, the line names the cause; from 70, it seldom has another; from 50, this is the likeliest
of several; below that, it is a symptom, reported only when the log shows nothing better. Whatever its weight, a
warning comes after an error that it cannot have caused. Some facts come from diagnosis/log_course.py and log_facts.py.

`guesses` are rules for wordings that nobody has listed. Their `match` holds Python expressions that must all
be found on one line, spaces and all, and there `{name}` stands for one of the `terms`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from gpuenv.model.catalogue import causes
from gpuenv.model.finding import InputError
from gpuenv.stacks.folders import stack_files
from gpuenv.support.values import load_table
from gpuenv.support.wording import did_you_mean


@dataclass(frozen=True)
class Rule:
    """Counts when every fact in `given` holds and none in `unless` does."""

    cause: str
    match: str
    weight: int = 0
    given: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    message: str = ""
    fix: str = ""


@dataclass(frozen=True)
class Noise:
    """Words that look like a fault and are none, if every fact in `given` holds. No rule counts inside them."""

    match: str
    why: str
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Advice:
    """For a cause, whichever rule found it. Every line of `why` whose values are known is shown."""

    why: str = ""
    fix: str = ""


@dataclass(frozen=True)
class LogPatterns:
    rules: tuple[Rule, ...] = ()
    guesses: tuple[Rule, ...] = ()
    terms: dict[str, str] = field(default_factory=dict)
    harmless: tuple[Noise, ...] = ()
    # Context that rules depend on. Each is a `match`, and what it captures is known to every rule.
    facts: dict[str, str] = field(default_factory=dict)
    shapes: dict[str, str] = field(default_factory=dict)
    advice: dict[str, Advice] = field(default_factory=dict)
    # A library's file name, as a regular expression, and the conda package that holds it.
    packages: dict[str, str] = field(default_factory=dict)


def stack_patterns() -> list[LogPatterns]:
    return [_load(path) for path in stack_files("logs.yaml").values()]


def _load(path: Path) -> LogPatterns:
    table = load_table(path, LogPatterns)
    for cause in (*(rule.cause for rule in (*table.rules, *table.guesses)), *table.advice):
        if cause not in causes():
            fix = f"{did_you_mean(cause, causes())}The troubleshooting page lists the causes."
            raise InputError("bad-file", f"{path}: unknown cause `{cause}`", fix)
    return table
