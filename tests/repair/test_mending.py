"""Every fault, in a venv that uv filled and in an environment of gpuenv's. test_real.py has the other tools."""

import pytest

from tests.repair.faults import IN_CONDA, IN_VENV, mend_and_undo


@pytest.mark.parametrize("name", IN_VENV)
def test_in_a_venv(place, name):
    mend_and_undo(place(), IN_VENV[name])


@pytest.mark.parametrize("name", IN_CONDA)
def test_in_an_environment_of_gpuenv(place, name):
    mend_and_undo(place("gpuenv"), IN_CONDA[name])
