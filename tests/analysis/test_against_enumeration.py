"""The solvers against enumeration of all policies, on seeded models that are full of ties."""

import os
import random
from fractions import Fraction as F

import pytest
import sympy
from sympy import Rational as R

import exactmdp as em
from tests import oracle

g, p = em.gamma, sympy.Symbol("p")
SEEDS = range(int(os.environ.get("EXACTMDP_SEEDS", "60")))


def backup(model, values, state, action, discount):
    return sum(t.probability * (t.reward + discount * values[t.next_state]) for t in model.outcomes(state, action))


@pytest.mark.parametrize("seed", SEEDS)
def test_optimum_at_every_kind_of_discount(seed):
    model = oracle.random_model(seed)
    forms = [oracle.closed_form(model, policy) for policy in oracle.policies(model)]
    best = max if model.objective == "maximize" else min
    for discount in (R(0), R(1, 2), R(9, 10)):
        found = em.solve(model, discount=discount)
        right = {s: best(oracle.value_at(form[s], discount) for form in forms) for s in model.states}
        assert dict(found.values) == right
        for state, actions in found.optimal_actions.items():
            q = {action: backup(model, right, state, action, discount) for action in model.actions(state)}
            assert {action: found.q[state, action] for action in q} == q
            assert actions == tuple(action for action in q if q[action] == right[state])

    found, blackwell = em.solve(model, discount=1), oracle.best_near_one(model, forms)
    earned = oracle.closed_form(model, found.policy)
    for state in model.states:
        assert oracle.limit(earned[state]) == oracle.limit(blackwell[state])
        assert found.values[state] == oracle.total(earned[state])
    for (state, action), value in found.q.items():
        forms_of = {s: oracle.FIELD.to_sympy(form) for s, form in earned.items()}
        assert value == oracle.total(oracle.FIELD.from_sympy(backup(model, forms_of, state, action, g)))
    assert all(found.policy[state] in found.optimal_actions[state] for state in found.policy)

    average = em.long_run(model)
    assert oracle.closed_form(model, average.policy) == blackwell
    for state, form in blackwell.items():
        gain = oracle.limit(form * oracle.FIELD.from_sympy(1 - g))
        assert average.gain[state] == gain
        assert average.bias[state] == oracle.limit(form - oracle.FIELD.from_sympy(gain / (1 - g)))


@pytest.mark.parametrize("seed", SEEDS)
def test_evaluation_and_its_conditions(seed):
    model = oracle.random_model(seed, most=6, rewards=(0, 1, -1))
    policy = random.Random(seed).choice(oracle.policies(model))
    form, found = oracle.closed_form(model, policy), em.evaluate(model, policy)
    totals = {state: oracle.total(function) for state, function in form.items()}
    assert not any(oracle.FIELD.from_sympy(value) - form[state] for state, value in found.values.items())
    assert dict(found.at(1).values) == totals
    assert found.conditions == (() if all(sympy.sympify(t).is_finite for t in totals.values()) else (g < 1,))


def probes(solution, rng):
    """Both ends, every rational breakpoint, points just beside every breakpoint, and random points."""
    low, high = max(solution.regions[0].lower, -9), min(solution.regions[-1].upper, 9)
    points = {low, high} | {low + (high - low) * R(rng.randint(0, 12), 12) for _ in range(4)}
    for breakpoint in solution.breakpoints:
        near = breakpoint if breakpoint.is_Rational else R(breakpoint.evalf(40))
        points |= {near, near - R(1, 10**20), near + R(1, 10**20)}
    return points


def check_piecewise(model, solution, symbol, rng):
    for x in probes(solution, rng):
        fixed = model.subs({symbol: x})
        right = em.solve(fixed, horizon=solution.horizon)
        homes = [region for region in solution.regions if region.interval.contains(x)]
        assert homes
        for state in model.states:
            assert solution.values[state].subs(symbol, x) == right.values[state]
        for pair in right.q:
            assert solution.q[pair].subs(symbol, x) == right.q[pair]
        for region in homes:
            assert all(set(region.optimal_actions[s]) <= set(right.optimal_actions[s]) for s in right.policy) or (
                fixed.discount == 1
            )
            if solution.horizon is None:
                assert em.evaluate(fixed, region.policy).values == right.values
    for breakpoint in solution.breakpoints:
        there = solution.at(breakpoint)
        for state in model.states:
            pieced, value = solution.values[state].subs(symbol, breakpoint), there.values[state]
            assert pieced == value or abs(pieced.evalf(60) - value.evalf(60)) < 1e-45


@pytest.mark.parametrize("seed", SEEDS)
def test_regions_over_the_discount(seed):
    model = oracle.random_model(seed, most=5, rewards=(0, 0, 1, -1, 2, 3, -5))
    solution = em.solve(model)
    check_piecewise(model, solution, g, random.Random(seed))
    for left, right in zip(solution.regions, solution.regions[1:]):
        assert left.upper == right.lower
        assert left.values != right.values or right.lower == 1


@pytest.mark.parametrize("discount", [F(9, 10), 1])
@pytest.mark.parametrize("seed", SEEDS)
def test_regions_over_a_parameter(seed, discount):
    rewards = [(0, 0, 1, -1, p, p, 1 - p), (0, 0, 1, -1, 2), (0, 1, -1, p, p * p - R(1, 2))][seed % 3]
    splits = oracle.SPLITS + [(p, 1 - p), (p / 2, 1 - p / 2)] * (seed % 3)
    rows = oracle.random_rows(seed, rewards=rewards, splits=splits)
    model = em.MDP([*rows, (-1, "a", 0, 1, p)], discount=discount, objective=("maximize", "minimize")[seed % 2])
    solution = em.solve(model)
    check_piecewise(model, solution, p, random.Random(seed))

    policy = random.Random(seed).choice([region.policy for region in solution.regions])
    found, evaluated = em.optimality_conditions(model, policy), em.evaluate(model, policy)
    for x in probes(solution, random.Random(seed)):
        assert bool(found.set.contains(x)) == found.holds(x) == all(c.subs(p, x) for c in found.inequalities)
        if all(condition.subs(p, x) for condition in evaluated.conditions):
            assert {s: v.subs(p, x) for s, v in evaluated.values.items()} == dict(evaluated.at(x).values)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_finite_horizons_follow_the_recursion(seed):
    model = oracle.random_model(seed + seed // 2, rewards=(0, 1, -1, 2, 3, -5))
    best = max if model.objective == "maximize" else min
    values = dict.fromkeys(model.states, 0)
    for step in em.value_iteration(model, 4, discount="2/3"):
        assert dict(step.values) == values
        values = {s: best((backup(model, values, s, a, R(2, 3)) for a in model.actions(s)), default=0) for s in values}
    check_piecewise(model, em.solve(model, horizon=4), g, random.Random(seed))
    check_piecewise(model, em.value_iteration(model, 4)[3], g, random.Random(seed))


@pytest.mark.parametrize("discount", [g, F(1, 2), 1])
@pytest.mark.parametrize("seed", SEEDS)
def test_several_symbols_commute_with_substitution(seed, discount):
    r, rng = sympy.Symbol("r"), random.Random(seed)
    rows = oracle.random_rows(seed, rewards=(0, 0, 1, -1, r), splits=[*oracle.SPLITS, (p, 1 - p)])
    model = em.MDP([*rows, (-1, "a", 0, p, r), (-1, "a", 0, 1 - p, 0)], discount=discount)
    policy = rng.choice(oracle.policies(model))
    evaluated = em.evaluate(model, policy)
    try:
        found = em.optimality_conditions(model, policy)
    except em.ExactMDPError:
        found = None
        assert discount == 1
    for _ in range(6):
        point = {p: R(rng.randint(0, 2), 2), r: R(rng.randint(-2, 2))}
        point |= {g: R(rng.randint(0, 3), 3)} if discount is g else {}
        if all(condition.subs(point) for condition in evaluated.conditions):
            assert {s: v.subs(point) for s, v in evaluated.values.items()} == dict(evaluated.at(point).values)
        if found and all(condition.subs(point) for condition in found.assuming):
            assert all(condition.subs(point) for condition in found.inequalities) == found.holds(point)


@pytest.mark.parametrize("seed", SEEDS)
def test_policy_iteration_and_float_iteration_reach_the_optimum(seed):
    model = oracle.random_model(seed, most=6)
    for discount in (R(4, 5), 1):
        right = em.solve(model, discount=discount).values
        last = em.policy_iteration(model, discount=discount)[-1].values
        assert all(last[s] == right[s] or sympy.nan in (last[s], right[s]) for s in model.states)
    floats, right = em.iterate(model, discount="4/5"), em.solve(model, discount="4/5").values
    assert all(abs(R(floats.values[s]) - right[s]) <= floats.error_bound <= 1e-9 for s in model.states)
