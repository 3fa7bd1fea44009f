"""Numba's CUDA target."""
