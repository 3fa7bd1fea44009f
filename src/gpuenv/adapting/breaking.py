"""Warning where a version moved across a release that is known to break code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from gpuenv.model.finding import Finding, InputError
from gpuenv.model.plan import Plan
from gpuenv.model.profile import Profile
from gpuenv.model.version import Version
from gpuenv.planning.pip_needs import parse_need
from gpuenv.stacks.adapting import lore
from gpuenv.support.specs import Spec, parse_spec


def breaking_releases(before: Profile, plan: Plan) -> Iterator[Finding]:
    old = {spec.name: spec for spec in _specs(before) if spec.ceiling}
    new = {spec.name: spec.floor for spec in _specs(plan.profile)}
    new |= {package.name: Version(package.version) for package in plan.packages if package.version[0].isdigit()}
    for row in lore().breaks:
        was = next((spec for name, spec in old.items() if re.fullmatch(row.names, name)), None)
        now = next((version for name, version in new.items() if version and re.fullmatch(row.names, name)), None)
        if was and was.ceiling and now and was.ceiling < row.at <= now:
            message = f"{was.text} becomes {now}, across a release that breaks code\n{row.what}."
            yield Finding("breaking-release", message, "run the project's tests before you trust its results.")


def _specs(profile: Profile) -> Iterator[Spec]:
    for entry in profile.dependencies:
        with suppress(InputError):
            yield parse_spec(entry)
    for entry in profile.pip:
        with suppress(InputError):
            if need := parse_need(entry):
                yield need.as_spec
