"""Exact analysis of finite Markov decision processes, with a symbolic discount γ.

Names are imported when they are first used, so that the command line starts without loading any mathematics.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import ExactMDPError as ExactMDPError
from .errors import LimitError as LimitError
from .errors import ModelError as ModelError

__version__ = "0.1.0"

_HOMES = {
    "model.mdp": "MDP",
    "model.builders": "MRP explore",
    "model.grid": "gridworld",
    "model.numbers": "gamma",
    "analysis.evaluation": "evaluate Evaluation",
    "analysis.solution": "solve Solution Region",
    "analysis.conditions": "optimality_conditions OptimalityConditions",
    "analysis.average": "long_run LongRun",
    "analysis.steps": "value_iteration policy_iteration Steps Rounds",
    "analysis.chains": "chain Chain",
    "analysis.simulation": "simulate path Simulation Episode",
    "analysis.iteration": "iterate Iteration",
    "formats.files": "load save",
    "formats.arrays": "from_mdptoolbox from_quantecon to_mdptoolbox to_quantecon",
    "formats.gymnasium": "from_gymnasium to_gymnasium",
    "checking.verification": "verify Verdict",
    "display.derivation": "explain Explanation",
    "display.diagram": "diagram Diagram",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}
_SUBMODULES = ("catalog", "plot", "testing")
__all__ = ["ExactMDPError", "LimitError", "ModelError", "catalog", *_MODULES]

if TYPE_CHECKING:
    from .model.builders import MRP as MRP
    from .model.builders import explore as explore
    from .model.mdp import MDP as MDP
    from .model.numbers import gamma as gamma
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f".{name}", __name__)
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f".{_MODULES[name]}", __name__), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*__all__, *_SUBMODULES})
