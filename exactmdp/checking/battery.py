"""Small seeded models that are hard for solvers in known ways.

States and actions are numbered from 0, every state has actions, and rewards are maximized, so that any solver can take
them. Probabilities are multiples of a power of 1/2, so that floats hold them exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from random import Random
from typing import Any, TypeAlias

from ..model.mdp import MDP

Row: TypeAlias = tuple[int, int, int, Any, Any]
Examples: TypeAlias = Iterator[tuple[list[Row], Any]]  # the rows and discount of each model

_SIZES = (1, 2, 2, 3, 3, 4, 6, 9, 14)
_USUAL = "9/10"


def _random(generator: Random, size: int, *, low: int = 0, high: int = 9, uneven: bool = False) -> list[Row]:
    rows: list[Row] = []
    count = 3 if uneven else generator.randint(2, 3)
    for state in range(size):
        for action in sorted(generator.sample(range(count), generator.randint(1, 2))) if uneven else range(count):
            targets = [generator.randrange(size) for _ in range(4)]
            for target in sorted(set(targets)):
                rows.append((state, action, target, Fraction(targets.count(target), 4), generator.randint(low, high)))
    return rows


def _lump_sum(lump: Any, stream: Any) -> list[Row]:
    """State 0 takes a lump sum, or moves to a state that pays for ever."""
    rows: list[Row] = [(0, 0, 2, 1, lump), (0, 1, 1, 1, 0)]
    return rows + [(state, action, state, 1, pay) for state, pay in ((1, stream), (2, 0)) for action in (0, 1)]


def _plain(generator: Random) -> Examples:
    for size in _SIZES:
        yield _random(generator, size), generator.choice(["1/2", _USUAL])


def _ties(generator: Random) -> Examples:
    yield _lump_sum(9, 1), _USUAL
    for size in _SIZES:
        rows = [row for row in _random(generator, size) if row[1] < 2]
        yield rows + [(state, action + 2, *rest) for state, action, *rest in rows], _USUAL  # type: ignore[misc]


def _myopic(generator: Random) -> Examples:
    for size in _SIZES:
        yield _random(generator, size), 0


def _patient(generator: Random) -> Examples:
    yield _lump_sum(95, 1), "99/100"
    yield _lump_sum(998, 1), "999/1000"
    for size in _SIZES:
        yield _random(generator, size), generator.choice(["99/100", "999/1000"])


def _undiscounted(generator: Random) -> Examples:
    """Every policy comes to the last state, which pays nothing."""
    for size in _SIZES:
        rows = _random(generator, size, low=-4)
        going = [(state, action, to, chance * 3 / 4, pay) for state, action, to, chance, pay in rows]
        ending = [(state, action, size, Fraction(1, 4), 0) for state, action in sorted({row[:2] for row in rows})]
        yield [*going, *ending, *((size, action, size, 1, 0) for action in sorted({row[1] for row in rows}))], 1


def _idling(generator: Random) -> Examples:
    """Waiting is free and ties with going on, whichever comes first, but a policy that waits earns nothing."""
    for size in (1, 3):
        for wait in (0, 1):
            rows: list[Row] = [(state, wait, state, 1, 0) for state in range(size + 1)]
            rows += [(state, 1 - wait, state + 1, 1, generator.randint(1, 9)) for state in range(size)]
            yield sorted([*rows, (size, 1 - wait, size, 1, 0)]), 1


def _negative(generator: Random) -> Examples:
    for size in _SIZES:
        yield _random(generator, size, low=-9, high=-1), _USUAL


def _slow(generator: Random) -> Examples:
    """A corridor that pays at its far end, where each step forward rarely succeeds."""
    for size, chance in ((2, Fraction(1, 1024)), (6, Fraction(1, 32)), (30, Fraction(1, 2))):
        rows: list[Row] = []
        for state in range(size):
            pay = generator.randint(50, 99) if state == size - 1 else 0
            rows.append((state, 0, max(state - 1, 0), 1, 0 if state else 1))
            rows += [(state, 1, min(state + 1, size - 1), chance, pay), (state, 1, state, 1 - chance, pay)]
        yield rows, "99/100"


def _uneven(generator: Random) -> Examples:
    for size in _SIZES[1:]:  # mostly losses, so that a missing action taken to pay 0 looks attractive
        yield _random(generator, size, low=-9, high=3, uneven=True), _USUAL


GROUPS: dict[str, Callable[[Random], Examples]] = {
    "plain": _plain,
    "ties": _ties,
    "discount-0": _myopic,
    "discount-near-1": _patient,
    "discount-1": _undiscounted,
    "idling": _idling,
    "negative-rewards": _negative,
    "slow-mixing": _slow,
    "uneven-actions": _uneven,
}


def battery(group: str, seed: int) -> Iterator[MDP]:
    """A group's models. They do not depend on which other groups are used."""
    for number, (rows, discount) in enumerate(GROUPS[group](Random(f"{group} {seed}")), 1):
        yield MDP(rows, discount=discount, name=f"{group}-{number}")
