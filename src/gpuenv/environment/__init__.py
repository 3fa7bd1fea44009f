"""Plan -> a conda prefix: in place, all or nothing, and touching only what packages and gpuenv wrote."""
