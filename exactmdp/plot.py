"""Plots with Matplotlib. Each function draws on `ax`, or on a new figure, and returns the `Axes`."""

from .display.plots.curves import error, values
from .display.plots.policies import grid, policy_map, strip

__all__ = ["error", "grid", "policy_map", "strip", "values"]
