"""Old names."""

from gpuenv.planning.judge import Judge as Fit
from gpuenv.planning.judge import Leniency

__all__ = ["Fit", "Leniency"]
