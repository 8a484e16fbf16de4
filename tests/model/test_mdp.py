import itertools
import pickle

import pytest
import sympy
from sympy import Rational as R

import exactmdp as em

DICE = [("in", "stay", "in", "2/3", 4), ("in", "stay", "end", "1/3", 4), ("in", "quit", "end", 1, 10)]
COIN = [("s", "toss", "s", "1 - p", 1), ("s", "toss", "end", "p", 1)]


def test_order_of_states_and_actions():
    model = em.MDP([("b", "y", "z", 1), ("a", "x", "c", 1), ("b", "x", "a", 1), ("c", "x", "c", 1)])
    assert model.states == ("b", "a", "c", "z")
    assert (model.actions("b"), model.actions("z")) == (("y", "x"), ())
    assert em.MDP([("10", "a", "9", 1), ("9", "a", "-1", 1)]).states == ("-1", "9", "10")


def test_labels_may_be_anything_hashable():
    model = em.MDP([((0, 0), None, frozenset(), 1, 2), (frozenset(), 0, False, 1, 3)], start=(0, 0), terminal=[False])
    assert em.solve(model, discount=1).values[model.start] == 5


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no transitions"),
        ([("a", "b", "c")], {}, "a row is"),
        ([([], "b", "c", 1)], {}, "hashable"),
        (DICE, {"discount": 1.1}, r"discount: 11/10 is outside \[0, 1\]"),
        (DICE, {"start": "inn"}, "did you mean 'in'"),
        (DICE, {"start": {"in": "1/2"}}, "start: probabilities total 1/2"),
        (DICE, {"terminal": ["in", "end"]}, "is terminal, so it can have no transitions"),
        (DICE, {"terminal": ["ned"]}, "did you mean 'end'"),
        ([*DICE, ("in", "x", "edn", 1)], {"terminal": ["end"]}, "'edn' has no actions.*did you mean 'end'"),
        (DICE, {"rewards": {"end": 1}}, "never be paid.*`terminal`"),
        (DICE, {"objective": "minimise"}, "did you mean 'minimize'"),
        (COIN, {}, "unknown name 'p'"),
        (COIN, {"parameters": {"p": {"maximum": 1}}}, "unknown key 'maximum'"),
        (COIN, {"parameters": {"p": {"value": 2, "max": 1}}}, "above its max"),
        (COIN, {"parameters": {"p": 2}}, "1 - p = -1 is negative"),
        ([("s", "a", "s", "gamma"), ("s", "a", "t", "1 - gamma")], {}, "gamma is the discount"),
    ],
)
def test_bad_models_name_the_culprit(rows, options, message):
    with pytest.raises(em.ModelError, match=message):
        em.MDP(rows, **options)


@pytest.mark.parametrize(
    ("source", "target"), [("cool", "Cool"), ("cool", "cool "), ("cool", "colo"), ("cool", "col"), (1, "1")]
)
def test_a_misspelt_state_is_not_taken_for_a_terminal_one(source, target):
    with pytest.raises(em.ModelError, match="fix the spelling, or declare it"):
        em.MDP([(source, "a", target, 1)])
    assert em.MDP([(source, "a", target, 1)], terminal=[target]).terminal == {target: 0}


@pytest.mark.parametrize(("source", "target"), [("s6", "s7"), ("s10", "s1"), ("s12", "s21"), ("in", "win")])
def test_similar_names_that_are_no_slips(source, target):
    assert em.MDP([(source, "a", target, 1)]).terminal == {target: 0}


def test_state_rewards_final_values_and_costs():
    rows = [("s", "a", "t", 1, 1), ("s", "b", "t", 1, 2), ("t", "stay", "t", 1)]
    model = em.MDP(rows, terminal={"t": 8}, rewards={"s": 100}, objective="minimize")
    assert em.solve(model).values == {"s": 101 + 8 * em.gamma, "t": 8}
    assert em.solve(model, horizon=0).values == {"s": 0, "t": 8}


def test_subs_sets_frees_and_renames():
    model, q = em.MDP(COIN, parameters={"p": {"value": "1/2"}}, discount=1), sympy.Symbol("q", positive=True)
    assert [em.evaluate(m).values["s"] for m in (model, model.subs(p="1/4"), model.subs(p=q))] == [2, 4, 1 / q]
    assert model.subs(p="p", gamma=em.gamma).symbols == (em.gamma, sympy.Symbol("p"))
    with pytest.raises(em.ModelError, match="unknown parameter"):
        model.subs(r=1)


def test_a_discount_with_another_name():
    beta = sympy.Symbol("beta", positive=True)
    model = em.MDP([("s", "a", "s", 1, (1 - beta) * em.gamma)], discount=beta)
    assert em.evaluate(model).values["s"] == beta
    assert [em.evaluate(model, discount=d).values["s"] for d in (R(1, 2), 1)] == [R(1, 2), 1]


def test_models_are_immutable_comparable_and_pickle():
    model = em.MDP(DICE, start="in")
    with pytest.raises(AttributeError):
        model.objective = "minimize"
    assert pickle.loads(pickle.dumps(model)) == model != em.MDP(DICE)


def test_reward_process_from_a_matrix():
    model = em.MRP([[0.5, 0.5], [0, 0]], {"sun": 1}, states=["sun", "over"], terminal=["over"])
    assert em.evaluate(model).values["sun"] == 2 / (2 - em.gamma)
    with pytest.raises(em.ModelError, match="must be square"):
        em.MRP([[1, 0]])


def test_explore_builds_the_tram_and_stops_on_endless_models():
    def outcomes(s, action):
        return [(s + 1, 1, -1)] if action == "walk" else [(2 * s, 0.5, -2), (s, 0.5, -2)]

    model = em.explore(1, lambda s: ["walk", "tram"][: 1 + (2 * s <= 10)], outcomes, lambda s: s == 10)
    assert em.solve(model, discount=1).values[1] == -8
    with pytest.raises(em.LimitError, match="max_states"):
        em.explore(1, lambda s: ["walk"], outcomes, max_states=100)
    with pytest.raises(em.LimitError):
        em.explore(0, lambda s: ["a"], lambda s, a: ((k, 1, 0) for k in itertools.count()), max_states=100)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (None, "no action is given for 'in'"),
        ({"inn": "stay"}, "did you mean 'in'"),
        ({"in": "sty"}, "did you mean 'stay'"),
        ({"in": {"stay": 0.5}}, "total 1/2"),
        (3, "give a mapping"),
    ],
)
def test_bad_policies(policy, message):
    with pytest.raises(em.ModelError, match=message):
        em.evaluate(em.MDP(DICE), policy)


def test_every_form_of_policy():
    policies = ["uniform", {"in": {"stay": "1/2", "quit": 0.5}}, lambda state: {"stay": "50%", "quit": "50%"}]
    assert {em.evaluate(em.MDP(DICE), policy, discount=1).values["in"] for policy in policies} == {R(21, 2)}
