import subprocess
import sys
from dataclasses import replace

import pytest

from gpuenv import Gpu, InputError, Machine, Package
from gpuenv.model.catalogue import causes
from gpuenv.model.version import Version
from gpuenv.planning.judge import Judge, Kind
from gpuenv.planning.sources.installed import installed_builds
from gpuenv.planning.wording import finding_of
from gpuenv.stacks.definitions import Stack, stacks
from gpuenv.support.specs import parse_spec, spec_matches
from tests.planning.plans import chosen, plan, refusal
from tests.support.channels import Channel
from tests.support.cli import gpuenv
from tests.support.forge import needs


def machine(capability, driver, cuda, platform="linux-64"):
    return Machine(platform, Version("2.17"), Version(driver), Version(cuda), (Gpu(None, Version(capability)),))


def conda(name, version, build, *depends):
    return [Package(name, version, build, depends=depends)], {}


@pytest.mark.parametrize(
    ("installed", "target", "kind"),
    [
        (conda("pytorch", "2.5.1", "cuda126_0"), ("9.0", "575", "12.9"), None),
        (conda("pytorch", "2.5.1", "cpu_0"), ("9.0", "575", "12.9"), Kind.CPU_BUILD),
        (conda("pytorch", "2.5.1", "cuda118_0"), ("9.0", "575", "12.9"), Kind.PTX_ONLY),
        (conda("pytorch", "2.5.1", "cuda126_0"), ("9.0", "520", "11.8"), Kind.DRIVER_TOO_OLD),
        (conda("pytorch", "2.5.1", "cuda126_0"), ("3.7", "470", "11.4"), Kind.NO_CODE),
        (conda("pytorch", "2.5.1", "cuda118_0"), ("3.7", "580", "13.0"), Kind.DRIVER_DROPPED_GPU),
        (conda("pytorch", "2.10", "cuda129_0"), ("12.0", "535", "12.2"), Kind.DRIVER_PREDATES_GPU),
        (conda("cupy", "12.0", "cuda118_0"), ("5.2", "470", "11.4"), Kind.PTX_TOO_NEW),
        (conda("cudnn", "8.8.0", "0"), ("3.7", "470", "11.4"), Kind.UNCONFIRMED),
        (conda("numpy", "2.0", "0", "__glibc >=2.28"), ("9.0", "575", "12.9"), Kind.GLIBC_TOO_OLD),
        (conda("jaxlib", "0.9", "cuda129_0"), ("9.0", "575", "12.9", "win-64"), Kind.PLATFORM),
        (([], {"torch": "2.4.1+cpu"}), ("9.0", "575", "12.9"), Kind.CPU_BUILD),
        (([], {"torch": "1.12.1"}), ("8.0", "575", "12.9"), Kind.NO_CODE),
        (([], {"torch": "1.12.1+cu116"}), ("8.0", "575", "12.9"), None),
        (([], {"jax": "0.9.0", "jaxlib": "0.9.0"}), ("8.0", "575", "12.9"), Kind.CPU_BUILD),
        (([], {"jax": "0.9.0", "jax_cuda13_plugin": "0.9.0"}), ("8.0", "575", "12.9"), Kind.DRIVER_TOO_OLD),
    ],
)
def test_the_gravest_obstacle_comes_first_and_has_words(installed, target, kind):
    (build,) = installed_builds(*installed)
    found = Judge((machine(*target),)).stricter_first()[0].obstacles(build)
    assert next((obstacle.kind for obstacle in found), None) == kind
    assert all(finding_of(each).cause in causes() and "None" not in finding_of(each).message for each in found)


def test_a_package_that_compiles_ptx_gets_no_toolkit_above_the_driver(own_forge, monkeypatch):
    own_forge.add("jitter", "1.0", depends=needs("12.0"))
    own_forge.add("jitter", "2.0", depends=needs("12.9"))
    monkeypatch.setitem(stacks(), "jitter", stack := Stack("Jitter", "jitter", "jitter"))
    assert chosen(plan(own_forge, "jitter", gpu="T4", driver=535), "jitter") == "2.0 0"
    monkeypatch.setitem(stacks(), "jitter", replace(stack, loads_ptx=True))
    assert chosen(plan(own_forge, "jitter", gpu="T4", driver=535), "jitter") == "1.0 0"


def test_a_library_stack_needs_no_kernels(own_forge, monkeypatch):
    monkeypatch.setitem(stacks(), "plain", Stack("Plain", "libplain", "plain", role="library"))
    own_forge.add("libplain", "1.2", depends=needs("12.0"))
    assert "libplain>=1,<2" in [pin.spec for pin in plan(own_forge, "cupy", "libplain", gpu="T4", driver=575).pins]


def test_a_framework_moved_to_pypi_survives_anothers_preferences(own_forge):
    for name, version in {"chainer": "7.8.1", "python": "3.11.9", "pip": "25.0"}.items():
        own_forge.add(name, version)
    planned = plan(own_forge, "chainer", "pytorch", gpu="T4", driver=575, pypi=True)
    assert ("torch" in planned.pypi, planned.package("pytorch")) == (True, None)


def test_wheels_are_offered_where_only_they_have_the_python(own_forge):
    for name, version in [("python", "3.12.1"), ("python", "3.13.1"), ("pip", "25.0")]:
        own_forge.add(name, version)
    own_forge.add("pytorch", "2.11", "cuda126_0", ["python 3.13.*", *needs("12.6")])
    found = refusal(own_forge, "pytorch", "pytorch>=2.11", "python=3.12", gpu="A100", driver=580)
    assert found.fix.startswith("take its makers' wheels (--pypi)") and not found.evidence


@pytest.mark.parametrize(("priority", "version"), [("strict", "2.5.1"), ("flexible", "2.5.1"), ("disabled", "2.10.0")])
def test_channel_order_holds_for_frameworks(forge, tmp_path, home, priority, version):
    (first := Channel(tmp_path / "site")).add("pytorch", "2.5.1", "cuda126_site", needs("12.6"))
    (home / ".condarc").write_text(f"channel_priority: {priority}")
    flags = ["-c", first.url, *forge.only, "--driver", "580", "--json"]
    packages = gpuenv("plan", "pytorch", "--gpu", "H100", *flags).json["packages"]
    assert [package["version"] for package in packages if package["name"] == "pytorch"] == [version]
    gpuenv("plan", "pytorch", "--gpu", "RTX 5090", *flags, code=3 if priority == "strict" else 0)


def test_another_machine_is_not_given_builds_for_this_ones_cpu(site, monkeypatch):
    site.channel.add("tool", "2.0", depends=['__archspec[build="^(?!x86_64$).*$"]'])
    assert chosen(plan(site.channel, "tool"), "tool") == "2.0 0"
    assert chosen(plan(site.channel, "tool", gpu="T4", driver=575), "tool") == "1.0 0"
    site.create()
    site.channel.add("other", "1.0")
    site.run("install", "other")
    assert site.installed() == {"tool": "2.0", "other": "1.0"}
    monkeypatch.setenv("CONDA_OVERRIDE_ARCHSPEC", "zen2")
    assert chosen(plan(site.channel, "tool", gpu="T4", driver=575), "tool") == "2.0 0"


def test_versions_are_in_condas_order():
    texts = ["1.9", "2.0a1", "2.0rc1", "2.0", "2.0.1", "2.0.1.post1", "2.10", "1!0.1"]
    assert list(map(str, sorted(map(Version, reversed(texts))))) == texts
    assert len({Version("2"), Version("2.0.0"), Version("2.0+cu118"), Version("2.0rc1")}) == 2


def test_plain_versions_are_compared_without_loading_rattler():
    code = (
        "import sys; from gpuenv.model.version import Version as V; V('1') < V('2.0'); print('rattler' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_specs_match_as_in_conda():
    package = Package("tool", "2.0", "cuda120_3", build_number=3)
    specs = ['tool[build="^cuda.*$"]', "tool[build_number='>=3']", "tool[build_number='>3']", "tool<2.0rc1"]
    assert [spec_matches(spec, package) for spec in specs] == [True, True, False, False]


def test_a_version_in_thousands_of_brackets_is_refused():
    with pytest.raises(InputError, match="more than 50 brackets"):
        parse_spec("numpy " + "(" * 5000 + "1" + ")" * 5000)


def test_an_older_wheel_is_taken_where_conda_lacks_the_cudnn_of_the_newest(own_forge):
    own_forge.add("python", "3.10.9")
    own_forge.add("pip", "25.0")
    planned = plan(own_forge, "tf-gpu", gpu="K80", driver=470, pypi=True)
    assert (planned.package("cudnn").version, "<2.12" in planned.pypi[1]) == ("8.4.1", True)
