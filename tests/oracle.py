"""Random tiny models, and their answers by enumerating policies with SymPy's own linear algebra."""

import itertools
import random
from fractions import Fraction as F

import sympy
from sympy.polys.matrices import DomainMatrix

import exactmdp as em

g = em.gamma
FIELD = sympy.QQ.frac_field(g)
SPLITS = [(1,), (1,), (1,), (F(1, 2), F(1, 2)), (F(1, 3), F(2, 3))]


def random_rows(seed, most=4, rewards=(0, 0, 0, 1, -1, 2, -2), splits=SPLITS):
    """Few states and few distinct numbers, so that ties, idle loops and cycles abound. State `n` is the end."""
    rng = random.Random(seed)
    n = rng.randint(1, most)
    targets = range(n + (rng.random() < 0.7))
    return [
        (state, action, rng.choice(targets), p, reward)
        for state in range(n)
        for action in "abc"[: rng.choice((1, 2, 2, 3))]
        for reward in [rng.choice(rewards)]
        for p in rng.choice(splits)
    ]


def random_model(seed, **options):
    return em.MDP(random_rows(seed, **options), objective=("maximize", "minimize")[seed % 2])


def policies(model):
    active = [state for state in model.states if model.actions(state)]
    return [dict(zip(active, actions)) for actions in itertools.product(*map(model.actions, active))]


def closed_form(model, policy):
    """Each state's value as an element of Q(gamma)."""
    index, n = {state: k for k, state in enumerate(model.states)}, len(model.states)
    matrix, right = sympy.eye(n), sympy.zeros(n, 1)
    for state, action in policy.items():
        for _, _, target, p, reward in model.outcomes(state, action):
            matrix[index[state], index[target]] -= g * p
            right[index[state]] += p * reward
    a, b = (DomainMatrix.from_Matrix(m).convert_to(FIELD) for m in (matrix, right))
    return dict(zip(model.states, a.lu_solve(b).to_list_flat()))


def value_at(function, x):
    return FIELD.to_sympy(function).subs(g, x)


def leading(function):
    """The order and coefficient of the first term of a function's series in 1 - gamma."""
    if not function:
        return sympy.oo, 0
    e = sympy.Dummy()
    (top,), a = sympy.Poly(function.numer.as_expr().subs(g, 1 - e), e).terms()[-1]
    (bottom,), b = sympy.Poly(function.denom.as_expr().subs(g, 1 - e), e).terms()[-1]
    return top - bottom, a / b


def limit(function):
    order, coefficient = leading(function)
    return 0 if order > 0 else coefficient if order == 0 else sympy.oo * coefficient


def total(function):
    """The expected total reward. It oscillates if the closed form has a pole at a root of unity other than 1."""
    poles = [factor for factor, _ in sympy.Poly(function.denom.as_expr(), g).factor_list()[1]]
    swings = any(
        factor.to_ring().is_cyclotomic and factor.eval(1) != 0
        for factor in map(sympy.Poly.monic, poles)
        if factor.monic().clear_denoms()[0] == 1
    )
    return sympy.nan if swings and sympy.sympify(limit(function)).is_finite else limit(function)


def best_near_one(model, forms):
    """Each state's Blackwell-optimal closed form."""
    sense, best = 1 if model.objective == "maximize" else -1, dict(forms[0])
    for form in forms:
        for state, function in form.items():
            if sense * leading(function - best[state])[1] > 0:
                best[state] = function
    return best
