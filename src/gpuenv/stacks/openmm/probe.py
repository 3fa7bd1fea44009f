"""OpenMM, on whichever platform it picks, as a user's program would: it passes over one that fails, without a word."""

import numpy
import openmm

from gpuenv.stacks.probes import arithmetic, compilers
from gpuenv.stacks.probes.job import CpuBuild, Fault, Job, Passed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# In kJ nm / (mol e^2), nm and kJ/mol.
_COULOMB, _SIGMA, _EPSILON = 138.935457644, 0.3, 0.5


def load(job: Job) -> Passed:
    title = "OpenMM " + openmm.Platform.getOpenMMVersion()
    names = [openmm.Platform.getPlatform(index).getName() for index in range(openmm.Platform.getNumPlatforms())]
    failures = [line for line in openmm.Platform.getPluginLoadFailures() if "OpenMMCUDA" in line]
    if "CUDA" not in names and not failures:
        raise CpuBuild(title)
    if "CUDA" not in names and job.gpu:
        raise Fault("cuda-library-missing", "its CUDA platform does not load", failures[:1])
    return Passed(title + " with CUDA")


def forces(job: Job) -> Passed:
    """Coulomb and Lennard-Jones, between 216 particles that lie near the points of a grid."""
    positions = numpy.indices((6, 6, 6)).reshape(3, -1).T * 0.4 + arithmetic.sample(11, 216, 3) * 0.02
    charges = arithmetic.sample(12, 216).astype("float64")
    force = openmm.NonbondedForce()
    for charge in charges:
        force.addParticle(float(charge), _SIGMA, _EPSILON)
    apart = positions[:, None] - positions
    distance = numpy.linalg.norm(apart, axis=2) + numpy.eye(len(charges))
    sixth = (_SIGMA / distance) ** 6
    push = _COULOMB * numpy.outer(charges, charges) / distance + 24 * _EPSILON * (2 * sixth**2 - sixth)
    expected = (apart * (push / distance**2)[:, :, None]).sum(axis=1)
    result, device = _compute(job, force, positions)
    return arithmetic.compare(result, device, expected, arithmetic.FLOAT32)


def jit(job: Job) -> Passed:
    def compute(values: "Any") -> "tuple[Any, str]":
        force = openmm.CustomExternalForce("cos(x) - exp(x)")
        for index in range(len(values)):
            force.addParticle(index, [])
        result, device = _compute(job, force, numpy.outer(values, [1.0, 0, 0]))
        return result[:, 0], device

    passed = arithmetic.jit(compute)
    if job.gpu or job.cpu_build:
        return passed
    return Passed(passed.detail + "; " + compilers.nvrtc(job).detail, passed.device)


def _compute(job: Job, force: "Any", positions: "Any") -> "tuple[Any, str]":
    system = openmm.System()
    for _ in positions:
        system.addParticle(1)
    system.addForce(force)
    context = _context(system, None if job.gpu else "CPU")
    context.setPositions(positions)
    result = context.getState(getForces=True).getForces(asNumpy=True)
    platform = context.getPlatform().getName()
    if job.gpu and platform != "CUDA":
        _context(system, "CUDA")  # raises the reason why it was passed over, if it has one
        if platform not in ("CPU", "Reference"):
            raise Fault("cpu-fallback", "did not use CUDA", ["it took its {} platform".format(platform)])
    return result.value_in_unit(result.unit), "gpu" if platform == "CUDA" else "cpu"


def _context(system: "Any", platform: "str | None") -> "Any":
    named = [openmm.Platform.getPlatformByName(platform)] if platform else []
    return openmm.Context(system, openmm.VerletIntegrator(0.001), *named)
