import runpy
from pathlib import Path

import numpy as np
import pytest
from sympy import Rational

import exactmdp as em
from exactmdp import catalog

FOREST = catalog.forest().subs(gamma="0.9")
RIGHT = np.array([26.244, 29.484, 33.484])
P, R = em.to_mdptoolbox(FOREST)


def iterate(steps, best=np.max, discount=0.9):
    values = np.zeros(3)
    for _ in range(steps):
        q = R + discount * (P @ values).T
        values = best(q, axis=1)
    return values, q


def kinds(verdict):
    return [cause.kind for cause in verdict.causes]


def test_the_forest_of_pymdptoolbox_is_the_fourth_iterate():
    arrays = pytest.importorskip("mdptoolbox.example").forest()
    solver = pytest.importorskip("mdptoolbox.mdp").ValueIteration(*arrays, 0.9)
    solver.run()
    verdict = em.verify(em.from_mdptoolbox(*arrays, 0.9), values=solver.V, policy=solver.policy)
    assert (round(solver.V[0], 2), verdict.ok, verdict.policy.ok, verdict.policy_loss) == (5.05, False, True, 0)
    assert verdict.diagnosis.startswith("They are iterate 4 of value iteration")


def test_the_lump_sum_of_quantecon_loses_four():
    model = em.MDP([(0, 0, 2, 1, 95), (0, 1, 1, 1, 0), (1, 0, 1, 1, 1)], discount=0.99)
    problem = pytest.importorskip("quantecon.markov").DiscreteDP(*em.to_quantecon(model))
    result = problem.solve("value_iteration")
    verdict = em.verify(em.from_quantecon(problem), values=result.v, policy=result.sigma)
    assert (verdict.policy_loss, verdict.policy.where, verdict.causes[0].detail) == (4, 0, problem.max_iter + 1)


@pytest.mark.parametrize("steps", [1, 2, 30, 90])
def test_iterates(steps):
    values, q = iterate(steps)
    assert em.verify(FOREST, values=values).causes[0].detail == em.verify(FOREST, q=q).causes[0].detail == steps


def test_exact_iterates_of_a_policy_and_a_wrong_horizon():
    dice = catalog.dice().subs(gamma=1)
    assert em.verify(dice, values=["76/9"], following="stay", tolerance=0).causes[0].detail == 3
    assert em.verify(dice, values=["32/3"], horizon=3).diagnosis.endswith(
        "iterate 2 of value iteration from zero: the horizon is 3."
    )


def test_iteration_that_settles_on_a_wrong_solution_is_not_said_to_have_stopped_early():
    model = em.MDP([("s", "idle", "s", 1, 0), ("s", "take", "t", 1, 1), ("t", "pay", "end", 1, -2)], discount=1)
    assert "stays there" in em.verify(model, values=[1, -2]).diagnosis


@pytest.mark.parametrize(
    ("claims", "kind"),
    [
        ({"values": RIGHT + 3}, "constant"),
        ({"values": RIGHT * 0.9}, "discount"),
        ({"q": iterate(400)[1] * 0.9}, "discount"),
        ({"values": iterate(400, discount=0.81)[0]}, "discount"),
        ({"values": -RIGHT}, "sign"),
        ({"values": RIGHT.round(1)}, "rounding"),
        ({"values": iterate(400, np.min)[0]}, "objective"),
        ({"q": iterate(400, np.min)[1]}, "objective"),
        (
            {"values": np.linalg.solve(np.eye(3) - 0.9 * P[[0, 1, 0], [0, 1, 2]], [0, 1, 4]), "policy": [0, 1, 0]},
            "policy",
        ),
    ],
)
def test_each_mistake_is_named(claims, kind):
    verdict = em.verify(FOREST, **claims)
    assert (kinds(verdict), verdict.residuals) == ([kind], ())


def test_formulas_are_diagnosed_as_identities():
    assert kinds(em.verify(catalog.dice(), values=["12*gamma/(3 - 2*gamma)"], following="stay")) == ["discount"]
    assert kinds(em.verify(catalog.dice(), values=["12/(3 - 2*gamma)"], policy="stay")) == ["policy"]


def test_a_near_miss_gets_no_cause():
    assert em.verify(FOREST, values=iterate(4)[0] + [0, 0.001, 0]).diagnosis is None
    assert em.verify(FOREST, values=RIGHT + np.array([4e-5, 2e-5, 3e-5])).diagnosis is None


def test_without_a_cause_the_residuals_are_shown():
    verdict = em.verify(FOREST, values=["26.244", "30.484", "33.484"])  # state 0 reaches state 1 with chance 0.9
    assert verdict.residuals == ((1, -1), (0, Rational(81, 100)), (2, 0))
    assert "No cause was found." in verdict.findings()
    q = em.verify(catalog.dice(), q=[[15, 10]], discount=1)
    assert q.residuals[0] == (("in", "stay"), 4 + 10 - 15)


def test_the_audit_runs(capsys):
    pytest.importorskip("mdptoolbox")
    pytest.importorskip("quantecon")
    runpy.run_path(Path(__file__).parents[2] / "examples" / "check_a_solver.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert (printed.count("The values are right"), printed.count("The values are wrong")) == (2, 2)


@pytest.mark.parametrize("discount", [0.95, 1])
def test_iterates_that_rise_and_fall_are_found(discount):
    generator = np.random.default_rng(2)
    for steps in (1, 2, 3, 5, 8, 13):
        matrices, rewards = generator.dirichlet(np.full(4, 0.3), (2, 4)), generator.normal(size=(4, 2))
        model, values = em.from_mdptoolbox(matrices, rewards, discount), np.zeros(4)
        for _ in range(steps):
            values = (rewards + discount * (matrices @ values).T).max(axis=1)
        assert em.verify(model, values=values).causes[0].detail == steps
