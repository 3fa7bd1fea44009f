import random

import pytest

from gpuenv import RefusalError, Target
from gpuenv.engine.channels import ChannelOptions
from gpuenv.engine.engine import Engine
from gpuenv.model.profile import Profile, Requirement
from gpuenv.profiles.loading import load_profile
from gpuenv.workflows.plan import plan_profile
from gpuenv.workflows.request import Request
from tests.planning.plans import DRIVERS, GPUS, PROFILES, assert_hard_rules


def planned_or_none(engine, profile, gpus, driver):
    try:
        return plan_profile(load_profile(profile), Request(profile, target=Target(gpus, str(driver))), engine)
    except RefusalError:
        return None


@pytest.mark.parametrize("seed", range(4))
def test_no_plan_breaks_a_hard_rule_on_any_machine(forge, seed):
    pick = random.Random(seed)
    plans = 0
    with Engine(ChannelOptions((forge.url,), override=True)) as engine:
        for _ in range(150):
            gpus, driver = tuple(pick.sample(sorted(GPUS), pick.randint(1, 3))), pick.choice(sorted(DRIVERS))
            if planned := planned_or_none(engine, pick.choice(PROFILES), gpus, driver):
                assert_hard_rules(planned, gpus, driver)
                plans += 1
    assert plans >= 20


@pytest.mark.real
@pytest.mark.parametrize("profile", PROFILES)
def test_conda_forge_gives_each_card_a_plan_that_fits_on_old_and_new_drivers(real_cache, profile):
    with Engine() as engine:
        for gpu, (capability, *_, oldest, newest) in GPUS.items():
            for driver in (oldest, newest):
                if planned := planned_or_none(engine, profile, (gpu,), driver):
                    assert_hard_rules(planned, [gpu], driver)
                served = (8, 0) if profile == "cupy-cusparselt" else (6, 0)
                if driver == newest and served <= capability <= (9, 0):
                    assert planned, f"{gpu} on driver {driver} was refused"


@pytest.mark.real
@pytest.mark.parametrize(
    ("gpu", "driver"), [("GTX 1060", "580"), ("V100", "575"), ("H100", "580"), ("RTX 5090", "595")]
)
def test_conda_forges_gpu_packages_get_a_cuda_build_or_a_reason(real_cache, gpu, driver):
    holders = {"xgboost": "libxgboost", "faiss": "libfaiss", "lightgbm": "liblightgbm"}
    with Engine() as engine:
        for name in ("xgboost", "lightgbm", "faiss", "onnxruntime", "openmm", "llama.cpp", "triton", "pycuda"):
            profile, request = Profile(dependencies=(Requirement(name),)), Request(name, target=Target((gpu,), driver))
            try:
                planned = plan_profile(profile, request, engine)
            except RefusalError as refusal:
                assert gpu in refusal.finding.message and refusal.finding.cause == "gpu-arch-unsupported"
                continue
            holder = planned.package(holders.get(name, name)) or planned.package(name)
            assert any(text.startswith(("cuda-version", "cudatoolkit")) for text in holder.depends), holder
            assert_hard_rules(planned, [gpu], int(driver))
