"""Audit pymdptoolbox and QuantEcon, at their default settings, against exact answers.

Run it after `pip install pymdptoolbox quantecon`.
"""

from importlib.metadata import version

from mdptoolbox.example import forest
from mdptoolbox.mdp import PolicyIteration, ValueIteration
from quantecon.markov import DiscreteDP

import exactmdp as em


def audit(title, model, values, policy):
    print(f"  {title}")
    for finding in em.verify(model, values=values, policy=policy).findings():
        print(f"    {finding}")


print(f"pymdptoolbox {version('pymdptoolbox')}: its forest example at discount 0.9")
P, R = forest()
for solver in (ValueIteration(P, R, 0.9), PolicyIteration(P, R, 0.9)):
    solver.run()
    epsilon = f"epsilon={solver.epsilon}, " if isinstance(solver, ValueIteration) else ""
    title = f"{type(solver).__name__} ({epsilon}max_iter={solver.max_iter})"
    audit(title, em.from_mdptoolbox(P, R, 0.9), solver.V, solver.policy)

print(f"QuantEcon {version('quantecon')}: 95 now, or 1 a step from the next step on, at discount 0.99")
offer = em.MDP([("offer", "lump", "end", 1, 95), ("offer", "stream", "paid", 1, 0), ("paid", "stream", "paid", 1, 1)])
problem = DiscreteDP(*em.to_quantecon(offer, discount=0.99))
for method in ("value_iteration", "policy_iteration"):
    result = problem.solve(method)
    epsilon = f"epsilon={result.epsilon}, " if "epsilon" in result else ""
    audit(f"{method} ({epsilon}max_iter={result.max_iter})", offer.subs(gamma=0.99), result.v, result.sigma)
