"""A framework or toolkit that comes in as a dependency is held to the rules too."""

from __future__ import annotations

from gpuenv.model.finding import RefusalError
from gpuenv.model.plan import Plan
from gpuenv.planning.parsed_profile import ParsedProfile, Solve
from gpuenv.planning.refusals.remedies import amended
from gpuenv.stacks.definitions import stacks


def with_implied(parsed: ParsedProfile, solve: Solve) -> Plan:
    plan, asked = solve(parsed), {wanted.stack.name for wanted in parsed.wanted_packages}
    implied = [s for s in stacks().values() if s.always_on_gpu and s.name not in asked and plan.package(s.package)]
    if not implied and (parsed.uses_gpu or not plan.cuda):
        return plan
    try:
        return solve(parsed.also_wanting(implied))
    except RefusalError as error:
        facts = [f"{stack.title} comes in as a dependency." for stack in implied]
        raise amended(error, facts, [f"{s.package}=*=cpu*" for s in implied if s.has_cpu_builds]) from None
