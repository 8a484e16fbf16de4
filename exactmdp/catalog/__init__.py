"""The classic models of courses and textbooks, built from their rules.

The discount of each is left free. A numeric argument is also a parameter of the model, so ``tram(fail="0.3")`` and
``tram().subs(fail="0.3")`` agree, and a SymPy symbol leaves it free. Sizes are whole numbers.
"""

from collections.abc import Callable

from ..model.mdp import MDP
from .cs221 import dice, tram, volcano
from .cs234 import ai_tutor, mars_rover, mars_rover_chain, mars_rover_mrp, river_swim
from .textbooks import forest, four_by_three, gambler, gridworld_4x4, gridworld_5x5, recycling_robot

__all__ = [
    "MODELS",
    "ai_tutor",
    "dice",
    "forest",
    "four_by_three",
    "gambler",
    "gridworld_4x4",
    "gridworld_5x5",
    "mars_rover",
    "mars_rover_chain",
    "mars_rover_mrp",
    "recycling_robot",
    "river_swim",
    "tram",
    "volcano",
]

_BUILDERS: tuple[Callable[..., MDP], ...] = (
    *(dice, tram, volcano),
    *(mars_rover_chain, mars_rover_mrp, mars_rover, river_swim, ai_tutor),
    *(four_by_three, gridworld_4x4, gridworld_5x5, gambler, recycling_robot, forest),
)
MODELS = {builder.__name__.replace("_", "-"): builder for builder in _BUILDERS}
