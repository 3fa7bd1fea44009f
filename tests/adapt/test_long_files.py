"""Files with more conflicts than there are solves to spend on them."""

import pytest

from gpuenv.engine.engine import Conflict, Engine, SolverInput
from tests.adapt.helpers import adapted
from tests.wheels.world import file

pytestmark = pytest.mark.usefixtures("world")
MANY = range(30)


def test_pins_that_the_framework_rules_out_take_their_closest_versions(more):
    more.add("tensorflow", "2.15.0", "cuda118", ["tensorflow-base 2.15.0 cuda118", "cudatoolkit 11.8.*"])
    more.add("tensorflow-base", "2.15.0", "cuda118", [f"part{n} >=2" for n in MANY])
    for n in MANY:
        for version in ("1.0", "2.0", "3.0"):
            more.add(f"part{n}", version)
    source = file("python=3.10", "tensorflow=2.15.0", *(f"part{n}=1.0" for n in MANY))
    assert adapted(source, "-c", more.url)[0][2:] == [f"part{n}=2.0" for n in MANY]


def test_pins_that_clash_in_pairs_cost_no_other_pin(more):
    for n in MANY:
        more.add(f"base{n}", "1.0")
        more.add(f"base{n}", "2.0")
        more.add(f"tool{n}", "1.0", depends=[f"base{n} >=2"])
        more.add(f"tool{n}", "1.1", depends=[f"base{n}"])
    source = file("python=3.10", *(f"{name}{n}=1.0" for n in MANY for name in ("base", "tool")))
    expected = [line for n in MANY for line in (f"base{n}=1.0", f"tool{n}=1.1")]
    assert adapted(source, "-c", more.url)[0][1:] == expected


def test_conflict_of_one_problem_answers_only_those_that_ask_all_of_it():
    def problem(*specs):
        return SolverInput(("conda-forge",), "linux-64", specs=specs)

    with Engine() as engine:
        conflict = engine.solve(problem("python 3.6.*", "numpy", "jaxlib"))
        assert isinstance(conflict, Conflict)
        assert engine.solve(problem("python 3.6.*", "numpy <2", "jaxlib", "tqdm")) is conflict
        assert not isinstance(engine.solve(problem("python 3.6.*", "numpy")), Conflict)
        assert not isinstance(engine.solve(problem("python", "numpy", "jaxlib")), Conflict)


def test_pins_that_are_let_go_together_stay_where_they_can(publish):
    publish("app", ["1.0", "gone"], ["1.1", "leaf>=1.1"])
    publish("leaf", ["1.0"], ["1.1"])
    publish("other", ["1.0"], ["1.1"])
    source = file("python=3.10", pip=["app==1.0", "leaf==1.0", "other==1.0"])
    assert adapted(source)[1] == ["app==1.1", "leaf==1.1", "other==1.0"]


def test_each_pin_that_clashes_out_of_sight_takes_its_closest_version(more):
    for n in range(5):
        more.add(f"base{n}", "1.0")
        more.add(f"base{n}", "2.0")
        more.add(f"middle{n}", "5", depends=[f"base{n} >=2"])
        for version, needs in {"1.0": [f"base{n} >=2"], "1.1": [f"middle{n}"], "1.2": [], "9.0": []}.items():
            more.add(f"tool{n}", version, depends=needs)
    source = file("python=3.10", *(f"{name}{n}=1.0" for n in range(5) for name in ("base", "tool")))
    assert adapted(source, "-c", more.url)[0][2::2] == [f"tool{n}=1.2" for n in range(5)]


@pytest.mark.parametrize("bound", ["==1.2.3=*_0", "=*=*_0", "= 1.2.3", " >= 1.0", "==1.2.*", "==1.2.*|11"])
def test_every_way_that_channels_write_a_bound_is_read(more, bound):
    more.add("runtime", "1.2.3", "h_0")
    more.add("holder", "1.0", constrains=[f"runtime {bound}"])
    more.add("base", "1.0")
    more.add("base", "2.0")
    more.add("middle", "5", depends=["base >=2"])
    for version, needs in {"1.0": ["base >=2"], "1.1": ["middle"], "1.2": ["runtime >=1"], "9.0": []}.items():
        more.add("tool", version, depends=needs)
    assert "tool=1.2" in adapted(file("python=3.10", "holder=1.0", "base=1.0", "tool=1.0"), "-c", more.url)[0]
