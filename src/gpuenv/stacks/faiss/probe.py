"""Faiss: an exact search for nearest neighbours."""

import faiss
import numpy

from gpuenv.stacks.probes import arithmetic
from gpuenv.stacks.probes.job import CpuBuild, Job, Passed

_NEIGHBOURS = 8
_SCRATCH_BYTES = 64 << 20  # it would take 1.5 GB


def load(job: Job) -> Passed:
    title = "Faiss " + faiss.__version__
    if not hasattr(faiss, "StandardGpuResources"):
        raise CpuBuild(title)
    return Passed(title + " with CUDA")


def search(job: Job) -> Passed:
    points, queries = arithmetic.sample(9, 2048, 64), arithmetic.sample(10, 32, 64)
    index, device = faiss.IndexFlatL2(64), "cpu"
    if job.gpu and faiss.get_num_gpus():
        resources = faiss.StandardGpuResources()
        resources.setTempMemory(_SCRATCH_BYTES)
        index = faiss.index_cpu_to_gpu(resources, 0, index)
        device = "gpu" if isinstance(index, faiss.GpuIndex) else "cpu"
    index.add(points)
    distances, found = index.search(queries, _NEIGHBOURS)
    exact = ((queries[:, None].astype("float64") - points) ** 2).sum(axis=2)
    nearest = numpy.sort(exact)[:, :_NEIGHBOURS]
    # Neighbours are judged by their true distance, since two that are equally near may swap.
    results = [distances, exact[numpy.arange(len(queries))[:, None], found]]
    return arithmetic.compare(results, device, numpy.array([nearest, nearest]), arithmetic.FLOAT32)
