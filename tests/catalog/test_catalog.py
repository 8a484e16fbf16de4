"""The built-in models against the figures that their sources print."""

import inspect
import subprocess
import sys

import pytest
import sympy
from sympy import Rational

import exactmdp as em
from exactmdp import catalog


def rounded(values, states, places):
    return [round(float(values[state]), places) for state in states]


@pytest.mark.parametrize("name", catalog.MODELS)
def test_each_model_is_named_and_its_arguments_are_its_parameters(name):
    build = catalog.MODELS[name]
    model = build()
    knobs = [key for key, argument in inspect.signature(build).parameters.items() if argument.annotation is not int]
    assert (model.name, model.symbols, set(model.parameters)) == (name, (em.gamma,), set(knobs))
    for knob in knobs:
        assert build(**{knob: 0.25}) == model.subs({knob: "1/4"})
        assert sympy.Symbol(knob) in build(**{knob: sympy.Symbol(knob)}).symbols


def test_the_catalog_loads_no_heavy_library():
    code = "import sys, exactmdp.catalog; print(*{'scipy', 'yaml', 'matplotlib'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize("blocks", [1, 2.5, "10"])
def test_sizes_are_checked(blocks):
    with pytest.raises(em.ModelError, match="whole number, at least 2"):
        catalog.tram(blocks)


def test_dice():
    steps = em.value_iteration(catalog.dice(), 3, discount=1)
    assert [steps[k].values["in"] for k in (1, 2, 3)] == [10, Rational(32, 3), Rational(100, 9)]


def test_tram():
    solution = em.solve(catalog.tram(), discount=1)
    assert (solution.values[1], [block for block, action in solution.policy.items() if action == "tram"]) == (-8, [5])
    assert em.solve(catalog.tram(fail=0), discount=1).values[1] == -6  # walk, tram, walk, tram


@pytest.mark.parametrize(("slip", "after_ten", "limit"), [("0.1", 13.68, 13.776), ("0.3", 1.86, 1.903)])
def test_volcano(slip, after_ten, limit):
    model = catalog.volcano(slip=slip).subs(gamma=1)
    assert rounded(em.value_iteration(model, 10)[10].values, [model.start], 2) == [after_ten]
    assert rounded(em.solve(model).values, [model.start], 3) == [limit]


def test_mars_rover_reward_process():
    model = catalog.mars_rover_mrp()
    values = em.evaluate(model, discount="1/2").values
    assert values["s1"] == Rational(625878, 407933)
    assert rounded(values, model.states, 2) == [1.53, 0.37, 0.13, 0.22, 0.85, 3.59, 15.31]
    assert catalog.mars_rover_chain().transitions == model.transitions


def test_mars_rover():
    model = catalog.mars_rover()
    assert list(em.evaluate(model, "left", discount=0).values.values()) == [1, 0, 0, 0, 0, 0, 10]
    assert em.solve(model, discount="1/2").values["s4"] == Rational(1, 8) * 20


def test_river_swim():
    """The assignment's figures come from iteration stopped at a change of 0.001, so within 0.099 of the limit."""
    values = em.solve(catalog.river_swim(), discount="0.99").values
    assert 0 < values[0] - 30.328 < 0.1
    assert 0 < values[5] - 36.859 < 0.1


def test_a_tutor_paid_for_answers_never_sets_subtraction():
    regions = em.solve(catalog.ai_tutor()).regions
    assert [set(region.policy.values()) for region in regions] == [{"addition"}]


def test_a_tutor_paid_for_progress_teaches_both():
    solution = em.solve(catalog.ai_tutor(answer=0, progress=1))
    best = solution.at("9/10").optimal_actions
    assert (solution.breakpoints, [*best["nothing"]], [*best["addition"]]) == ((), ["addition"], ["subtraction"])
    assert solution.at(1).values["nothing"] == 2


def test_four_by_three():
    model = catalog.four_by_three()
    values = em.solve(model, discount=1).values
    assert rounded(values, model.states, 3) == [0.812, 0.868, 0.918, 1, 0.762, 0.66, -1, 0.705, 0.655, 0.611, 0.388]


def test_gridworld_4x4():
    model = catalog.gridworld_4x4()
    values = em.evaluate(model, "uniform", discount=1).values
    assert [values[state] for state in model.states[:8]] == [0, -14, -20, -22, -14, -18, -20, -20]


def test_gridworld_5x5():
    model = catalog.gridworld_5x5().subs(gamma="0.9")
    top = model.grid.cells[0]
    assert rounded(em.evaluate(model, "uniform").values, top, 1) == [3.3, 8.8, 4.4, 5.3, 1.5]
    assert rounded(em.solve(model).values, top, 1) == [22.0, 24.4, 22.0, 19.4, 17.5]
    assert model.grid.document() is None


def test_the_gambler_does_no_better_than_bold_play():
    values, p = em.solve(catalog.gambler(), discount=1).values, Rational(2, 5)
    assert [values[25], values[50], values[75]] == [p * p, p, p + (1 - p) * p]


def test_recycling_robot():
    """V(high) = r + γ(α V(high) + (1 - α) γ V(high)) for the robot that searches when high and recharges when low."""
    alpha, r = sympy.symbols("alpha r")
    model = catalog.recycling_robot(alpha=alpha, search=r)
    value = em.evaluate(model, {"high": "search", "low": "recharge"}).values["high"]
    assert sympy.cancel(value - r / (1 - em.gamma * alpha - em.gamma**2 * (1 - alpha))) == 0


@pytest.mark.parametrize("ages", [2, 3, 6])
def test_forest_is_the_toolboxs(ages):
    example = pytest.importorskip("mdptoolbox.example")
    for ours, theirs in zip(em.to_mdptoolbox(catalog.forest(ages)), example.forest(ages), strict=True):
        assert ours.tolist() == theirs.tolist()
