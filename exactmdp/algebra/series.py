"""Laurent series of rational functions."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .elements import Element, divide, simplest, split, terms


def laurent(function: Element, others: Sequence[Element], highest: int) -> dict[int, Element]:
    """The nonzero coefficients, up to an order, of a function's series at 0 in its last variable.

    `others` are the elements that its other variables stand for in the coefficients.
    """
    top, bottom = (_by_last_variable(part, others) for part in split(function))
    shift = min(bottom)
    found: dict[int, Element] = {}
    for order in range(min(top, default=highest + shift + 1) - shift, highest + 1):
        known = sum(bottom.get(order + shift - earlier, 0) * value for earlier, value in found.items())
        if value := simplest(divide(top.get(order + shift, 0) - known, bottom[shift])):
            found[order] = value
    return found


def _by_last_variable(polynomial: Element, others: Sequence[Element]) -> dict[int, Element]:
    grouped: dict[int, Element] = {}
    for exponents, coefficient in terms(polynomial):
        degree = exponents[-1] if exponents else 0
        grouped[degree] = grouped.get(degree, 0) + math.prod(map(pow, others, exponents), start=coefficient)
    return grouped
