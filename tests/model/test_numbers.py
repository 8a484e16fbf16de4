from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from sympy import Rational as R

import exactmdp as em

p = sympy.Symbol("p")


def reward(value):
    return em.MDP([("s", "a", "end", 1, value)], parameters=["p", "E", "I", "lambda"]).transitions[0].reward


def chances(*values, **options):
    return [t.probability for t in em.MDP([("s", "a", k, v) for k, v in enumerate(values)], **options).transitions]


@pytest.mark.parametrize(
    ("given", "right"),
    [
        (F(2, 3), R(2, 3)),
        (np.int8(-3), -3),
        (Decimal("0.3333333333"), R(3333333333, 10**10)),
        ("0.1", R(1, 10)),
        ("1e-30", R(1, 10**30)),
        ("10%", R(1, 10)),
        ("2γ/3", 2 * em.gamma / 3),
        ("−1", -1),
        ("½", R(1, 2)),
        ("E*I", sympy.Symbol("E") * sympy.Symbol("I")),
        ("λ", sympy.Symbol("lambda")),
        (0.33333333333333337, R(1, 3)),
        ("0.3333333333", R(1, 3)),
        (0.1 + 0.2, R(3, 10)),
        (1.0000000001, R(10**10 + 1, 10**10)),
        ("3333333333/10000000000", R(3333333333, 10**10)),
        (0.333333333, R(333333333, 10**9)),
        (0.7853981633974483, R(7853981633974483, 10**16)),
        (np.float32(0.1), R(1, 10)),
        (float(np.float32(1 / 3)), R(1, 3)),
        (0.5 * p, p / 2),
        ((p**2 - 1) / (p - 1), p + 1),
    ],
)
def test_readings(given, right):
    assert reward(given) == right


@pytest.mark.parametrize(
    "given", [float("nan"), float("inf"), "nan", "q", "1 1/2", "1/2p", None, [1], sympy.sqrt(2), sympy.nan, "1/0"]
)
def test_what_is_no_number_is_refused_by_place(given):
    with pytest.raises(em.ModelError, match="state 's', action 'a'"):
        reward(given)


def test_a_probability_carries_the_rounding_of_one():
    assert chances(0.9, 1 - 0.9) == [R(9, 10), R(1, 10)]
    assert chances(0.999999, 1 - 0.999999)[1] == R(1, 10**6)
    assert chances(0.9, 0.1, 1 - 0.9 - 0.1) == [R(9, 10), R(1, 10), 0]
    assert chances(1.0, 1e-300) == [1 - R(1, 10**300), R(1, 10**300)]


def test_a_discount_below_one_stays_below_it():
    assert em.catalog.dice().subs(gamma=1 - 2**-53).discount < 1


@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_the_largest_absorbs_rounding_and_results_say_so(kind):
    row = np.random.default_rng(1).random(9).astype(kind)
    row /= row.sum()
    model = em.MDP([("s", "a", k, chance) for k, chance in enumerate(row)])
    (adjustment,) = model.adjustments
    assert sum(t.probability for t in model.transitions) == 1
    assert adjustment.next_state == row.argmax()
    assert 0 < abs(adjustment.change) < 10 * np.finfo(kind).eps
    assert "Adjusted 1 rounded probability" in str(em.evaluate(model))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ((0.33, 0.33, 0.33), "total 99/100, not 1; did you mean 1/3"),
        (("1/2", "1/2", "1e-30"), "not 1"),
        ((80, 20), "percentages"),
        (("1e400+1/13",), "total about 1"),
        ((1.5, -0.5), "-1/2 is negative"),
        ((p, p), "total 2\\*p, not 1"),
    ],
)
def test_rows_that_miss_one(row, message):
    with pytest.raises(em.ModelError, match=message):
        chances(*row)


def test_parameters_may_name_each_other_to_any_depth_but_not_explode():
    deep = {f"a{k}": f"a{k + 1} + 1" for k in range(1_100)} | {"a1100": 0}
    assert em.MDP([("s", "a", "t", 1, "a0")], parameters=deep).transitions[0].reward == 1_100
    with pytest.raises(em.LimitError):
        em.MDP([("s", "a", "t", 1, "a")], parameters={"a": "b^999", "b": "c^999", "c": "9^999"})
    with pytest.raises(em.ModelError, match="refers to itself"):
        em.MDP([("s", "a", "t", 1, "a")], parameters={"a": "b", "b": "a"})
