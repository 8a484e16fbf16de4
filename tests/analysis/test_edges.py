"""Where a generic formula or a rounded number could pass for the right answer."""

from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from sympy import Rational as R
from sympy import oo

import exactmdp as em

g, p, r, beta = em.gamma, *sympy.symbols("p r beta")
HUGE = 10**5000 + 7


def test_q_may_change_within_a_region_of_v():
    rows = [
        ("s", "a", "e", 1, 10),
        ("s", "b", "t", 1),
        ("t", "x", "u", 1, r),
        ("t", "y", "e", 1),
        ("u", "z", "e", 1, 5),
    ]
    (region,) = em.solve(em.MDP(rows, parameters={r: {"min": -1, "max": 1}}), discount=1, horizon=2).regions
    for found in (region.q["s", "b"], region.steps_left[1].values["t"]):
        assert [found.subs(r, x) for x in (-1, R(1, 2))] == [0, R(1, 2)]
    assert [part.policy["t"] for part in region.steps_left[1].regions] == ["y", "x"]


def test_q_and_the_start_value_are_right_where_a_way_to_infinity_closes():
    rows = [("s", "a", "s", 1, 1), ("s", "b", "s", p), ("s", "b", "e", 1 - p)]
    found = em.evaluate(em.MDP(rows, start={"s": p, "e": 1 - p}), "a", discount=1)
    for value in (found.q["s", "b"], found.start_value):
        assert [value.subs(p, x) for x in (0, R(1, 2))] == [0, oo]


@pytest.mark.parametrize(
    ("rows", "point", "right"),
    [
        ([("s", "a", "u", p), ("s", "a", "e", 1 - p), ("u", "a", "v", 1, r), ("v", "a", "u", 1, -1)], {p: 0, r: 1}, 0),
        ([("s", "a", "s", p, 1 - g), ("s", "a", "e", 1 - p, 1 - g), ("t", "a", "e", 1, r)], {p: 1, r: 1}, 1),
    ],
)
def test_conditions_exclude_the_points_where_formulas_fail(rows, point, right):
    found = em.evaluate(em.MDP(rows), discount=1)
    assert found.at(point).values["s"] == right != found.values["s"].subs(point)
    assert not all(condition.subs(point) for condition in found.conditions)


def test_a_loop_that_pays_one_minus_gamma_is_worth_one():
    model = em.MDP([("s", "loop", "s", 1, 1 - g), ("s", "go", "e", 1, p + r)], discount=1)
    assert em.optimality_conditions(model.subs(r=0), "go").set == sympy.Interval(1, oo)
    with pytest.raises(em.ExactMDPError, match="fix all symbols but one"):
        em.optimality_conditions(model, "go")


@pytest.mark.parametrize("almost", ["0.9999999999999999", 1 - 2**-52, np.float32(0.99999994)])
def test_a_parameter_just_below_one_stays_below_it(almost):
    model = em.MDP([("s", "a", "s", p), ("s", "a", "e", 1 - p, 1)], discount=1)
    assert em.solve(model.subs(p=almost)).values["s"] == 1
    assert em.MDP([("s", "a", "s", 1)], parameters={"beta": almost}, discount=beta).discount < 1


def test_a_range_of_one_point():
    model = em.MDP([("s", "a", "s", 1 - p), ("s", "a", "e", p, 1)], parameters={p: {"max": 0}}, discount=1)
    assert em.evaluate(model).values["s"] == em.solve(model).values["s"] == 0


def test_blackwell_optimality_sees_any_power_of_one_minus_gamma():
    found = em.long_run(
        em.MDP([("s", "a", "e", 1, 1), ("s", "b", "e", 1, 1 + (1 - g) ** 5)], parameters={g: {"max": "0.9"}})
    )
    assert (found.policy["s"], found.threshold) == ("b", 0)


def test_a_discount_called_beta_stays_the_discount():
    model = em.MDP([("s", "a", "s", 1, 2 - beta)], discount=beta)
    assert model.subs(gamma=1).subs(beta=beta) == model
    assert model.subs(gamma="1/2").subs(beta="9/10").discount == R(9, 10)
    assert em.evaluate(model).at(gamma=sympy.sqrt(2) / 2).values["s"] == 3 + sympy.sqrt(2)
    with pytest.raises(em.ModelError, match="outside"):
        model.subs(gamma=2)


def test_the_float_bound_covers_underflow_and_a_horizon_of_zero():
    rare = em.MDP([("s", "a", "e", "1e-400", "1e300"), ("s", "a", "e", "1 - 1e-400")], discount=0)
    assert em.iterate(rare, tolerance=F(10**290)).error_bound >= 1e-100
    assert em.iterate(em.MDP([("s", "a", "e", 1)], terminal={"e": "1/3"}), discount=1, horizon=0).error_bound > 1e-17


def test_numbers_past_pythons_digit_limit():
    model = em.MDP([("t", "a", "t", 1, p), ("t", "b", "e", 1, HUGE)], discount=1)
    assert em.solve(model).breakpoints == (0,)
    assert em.chain(em.MRP([[F(1, HUGE), 1 - F(1, HUGE)], [1, 0]])).conditions == ()
    assert "5,001 digits" in repr(em.path(model, ["t", "e"], ["b"]))
    assert "5,001 digits" in repr(em.verify(model.subs(p=0), values=[1]).values)
    rows = [("s", "a", "t", 1, -HUGE), ("t", "a", "u", 1), ("u", "a", "e", 1, 2 * HUGE + 1), ("s", "b", "e", 1)]
    assert abs(em.solve(em.MDP(rows)).breakpoints[0].evalf() - 0.5**0.5) < 1e-12


def test_points_are_checked_however_they_are_written():
    dice, zero = em.catalog.dice(), sympy.Add(sympy.sqrt(2), -sympy.sqrt(2), evaluate=False)
    assert em.solve(dice).at(zero).values["in"] == 10
    with pytest.raises(em.ModelError, match="out of range"):
        em.optimality_conditions(dice, "stay").holds(sympy.sqrt(2))


@pytest.mark.parametrize("text", ["1/2%", "1/2½"])
def test_text_with_two_readings(text):
    with pytest.raises(em.ModelError, match="two readings"):
        em.MDP([("s", "a", "e", 1, text)])
