"""Old names."""

from gpuenv.planning.wording import describe_gpus

__all__ = ["describe_gpus"]
