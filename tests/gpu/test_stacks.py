"""The smaller stacks on a real GPU. An environment in $GPUENV_TEST_DIR/envs that holds one is used as it is."""

import pytest

from gpuenv.formats.inventory import read_inventory
from gpuenv.stacks.definitions import stacks
from gpuenv.stacks.proofs import stack_proofs
from tests.proof.toys import causes
from tests.stacks.on_the_cpu import WAYS, forced_to_the_cpu, results
from tests.support.cli import gpuenv

pytestmark = [pytest.mark.gpu, pytest.mark.parametrize("stack", WAYS)]


@pytest.fixture
def prefix(stack, real_folder, real_cache):
    for made in sorted(real_folder.glob("envs/*")):
        if any(stack_proofs()[stack].is_called(each.name) for each in read_inventory(made).installed):
            return made
    gpuenv("create", "python", stacks()[stack].package, "-p", real_folder / "envs" / stack, "--allow-jit", "--no-check")
    return real_folder / "envs" / stack


def test_it_computes_right_on_the_gpu(stack, prefix):
    proof = gpuenv("check", prefix, "--json").json
    assert results(proof, stack) == {("passed", "gpu")}


def test_it_fails_when_it_is_made_to_use_the_cpu(stack, prefix, tmp_path):
    proof = gpuenv("check", prefix, "--json", code=1, env=forced_to_the_cpu(stack, tmp_path)).json
    assert results(proof, stack) == {("failed", "cpu")}
    assert "cpu-fallback" in causes(proof)
