import numpy as np
import pytest

import exactmdp as em
from exactmdp.testing import GROUPS, assert_optimal, check_solver


def policy_iteration(model, *, pay=lambda rewards: rewards, cap=1.0):
    """Howard's method in NumPy, with switches for bugs. Least squares gives an unpaid loop the value 0."""
    P, R = em.to_mdptoolbox(model)
    R, discount, states = pay(R), min(float(model.discount), cap), np.arange(len(R))
    policy = R.argmax(axis=1)
    while True:
        values = np.linalg.lstsq(np.eye(len(R)) - discount * P[policy, states], R[states, policy], rcond=None)[0]
        values -= values[-1] if discount == 1 else 0
        q = R + discount * (P @ values).T
        better = q.max(axis=1) > q[states, policy] + 1e-9
        if not better.any():
            return values, policy
        policy = np.where(better, q.argmax(axis=1), policy)


def greedy(model):
    values = np.array([float(value) for value in em.solve(model).values.values()])
    P, R = em.to_mdptoolbox(model)
    return values, (R + float(model.discount) * (P @ values).T).argmax(axis=1)


def capped_iteration(model):
    (P, R), values = em.to_mdptoolbox(model), np.zeros(len(model.states))
    for _ in range(250):
        values = (R + float(model.discount) * (P @ values).T).max(axis=1)
    return values


def dividing(model):
    return policy_iteration(model, cap=1 + 0 / float(model.discount))


def zero_filled(model):
    missing = np.isinf(em.to_quantecon(model)[0])
    return policy_iteration(model, pay=lambda rewards: np.where(missing, 0, rewards))


def test_a_correct_solver_passes():
    report = check_solver(policy_iteration)
    assert (report.ok, report.path, report.checked > 50) == (True, None, True)


@pytest.mark.parametrize(
    ("solver", "groups"),
    [
        (greedy, {"idling"}),
        (capped_iteration, {"discount-near-1", "slow-mixing"}),
        (dividing, {"discount-0"}),
        (zero_filled, {"uneven-actions"}),
        (
            lambda model: policy_iteration(model, pay=lambda r: r.clip(0)),
            {"negative-rewards", "discount-1", "uneven-actions"},
        ),
        (lambda model: {"policy": policy_iteration(model, cap=0.95)[1]}, {"discount-near-1"}),
    ],
)
def test_broken_solvers_are_caught_where_they_are_broken(solver, groups, tmp_path):
    report = check_solver(solver, path=tmp_path / "smallest.yaml", raises=False)
    failing = {failure.group for failure in report.failures}
    assert failing >= groups and "plain" not in failing
    assert check_solver(solver, skip=failing)
    smallest, loaded = report.failures[0].model, em.load(report.path)
    assert len(smallest.states) == min(len(failure.model.states) for failure in report.failures)
    assert all(map(np.array_equal, em.to_quantecon(loaded), em.to_quantecon(smallest)))


def test_a_failure_raises_by_default(tmp_path):
    with pytest.raises(AssertionError, match="(?s)saved as .*failing.json.*cannot be read"):
        check_solver(lambda model: None, path=tmp_path / "failing.json")


def test_the_battery_is_seeded():
    def models(seed):
        seen = []
        check_solver(lambda model: seen.append(model) or em.solve(model), skip=set(GROUPS) - {"plain"}, seed=seed)
        return seen

    assert models(1) == models(1) != models(2)


def test_groups_are_checked():
    with pytest.raises(em.ModelError, match="did you mean 'discount-1'"):
        check_solver(em.solve, skip=["discount_1"])
    with pytest.raises(em.ModelError, match="nothing would be checked"):
        check_solver(em.solve, skip=GROUPS)


def test_assert_optimal():
    assert assert_optimal(em.catalog.dice(), [12.0], "stay", discount=1).ok
    with pytest.raises(AssertionError, match="from state 'in' it loses 2"):
        assert_optimal(em.catalog.dice(), policy="quit", discount=1)
