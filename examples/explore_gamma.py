"""Exploring the discount: how patient must a swimmer be to head upstream?"""

import exactmdp as em

river = em.catalog.river_swim()
print(em.solve(river).render(states=[0]), end="\n\n")

for current in (1, 2, 3):
    threshold = em.long_run(river.subs(current=current)).threshold
    print(f"With current {current}, swimming right everywhere is optimal from γ ≈ {threshold.evalf(6)}")
