import pytest

import gpuenv


def test_plan_create_and_check_from_python(site):
    planned = gpuenv.plan(site.profile, channels=[site.channel.url], override_channels=True)
    environment = gpuenv.create(planned, prefix=site.prefix)
    assert (environment.prefix, site.installed()) == (site.prefix, {"tool": "1.0"})
    assert gpuenv.check(environment).verdict != "proved"


def test_errors_carry_a_finding_and_an_exit_code(site):
    with pytest.raises(gpuenv.InputError) as raised:
        gpuenv.plan("tf-gpy", channels=[site.channel.url], override_channels=True)
    assert (raised.value.exit_code, raised.value.finding.cause) == (2, "unknown-profile")
    assert "tf-gpu" in raised.value.finding.fix


def test_every_public_name_exists():
    assert all(getattr(gpuenv, name) for name in gpuenv.__all__)
