"""Homework: a table of steps, a closed form, the optimum, and the working as a LaTeX file to hand in."""

from pathlib import Path

import exactmdp as em

toymaker = em.load(Path(__file__).with_name("toymaker.csv"))

print(em.value_iteration(toymaker, 3, discount=1), end="\n\n")
print(em.evaluate(toymaker, {"good": "plain", "bad": "plain"}), end="\n\n")

working = em.explain(em.solve(toymaker, discount="0.9"))
print(working)
Path("toymaker.tex").write_text(working.latex, encoding="utf-8")
