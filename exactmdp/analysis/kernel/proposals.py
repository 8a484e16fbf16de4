"""Policies proposed in floating point. Nothing here is trusted: a proposal only saves exact rounds."""

from __future__ import annotations

import math

import numpy as np

from ...algebra.floats import solve_once
from ...algebra.vectors import Array, rough
from .process import Process

_MOST_ROUNDS = 500
_ROUNDS_BETWEEN_SWEEPS = 12
_NEARLY_ONE = 1 - 1e-10  # stands in for discount 1, so that every policy has finite values


def first_proposal(process: Process) -> Array:
    rewards = process.rewards[min(process.rewards)].numerators
    return propose(process, process.sense * rough(rewards, abs(rewards).max() or 1))


def propose(process: Process, rewards: Array, choice: Array | None = None) -> Array:
    """A pair for each state that seems to maximize these rewards, by policy iteration from `choice`."""
    order = np.argsort(process.labels, kind="stable")
    if process.labels.max() + 1 == len(process):  # no cycles but self-loops: one sweep from the sinks up is enough
        return _sweep(process, rewards, np.zeros(len(process)), order)[1]
    discount, matrix = min(float(process.discount), _NEARLY_ONE), process.matrix
    # Starting from the uniform policy lets every state feel every reward at once.
    shares = 1 / np.diff(process.first_pair)[process.owner] if choice is None else _shares(process, choice)
    seen = set()
    with np.errstate(all="ignore"):
        for count in range(1, _MOST_ROUNDS):
            try:
                values = _values(process, rewards, discount, shares)
            except np.linalg.LinAlgError:
                break
            if count % _ROUNDS_BETWEEN_SWEEPS == 0:  # on a long corridor a round moves the news by one state
                values = _sweep(process, rewards, values, np.append(order, order[::-1]), discount)[0]
            flows = discount * process.chances * values[matrix.columns]
            worth = np.nan_to_num(rewards + matrix.row_sums(flows), nan=-np.inf)
            best = process.first_of(worth == np.maximum.reduceat(worth, process.first_pair[:-1])[process.owner])
            if choice is not None:
                noise = 1e-13 * (abs(rewards) + matrix.row_sums(abs(flows)))
                best = np.where(worth[best] - worth[choice] > noise[best] + noise[choice], best, choice)
            choice, shares = best, _shares(process, best)
            if (key := hash(best.tobytes())) in seen:
                break
            seen.add(key)
    return process.first_pair[:-1] if choice is None else choice


def _shares(process: Process, choice: Array) -> Array:
    return np.bincount(choice, minlength=len(process.matrix))


def _values(process: Process, rewards: Array, discount: float, shares: Array) -> Array:
    count, matrix = len(process), process.matrix
    used, diagonal = np.flatnonzero(shares[matrix.rows]), np.arange(count)
    entries = np.append(-discount * process.chances[used] * shares[matrix.rows[used]], np.ones(count))
    rows, columns = np.append(process.sources[used], diagonal), np.append(matrix.columns[used], diagonal)
    return solve_once(count, rows, columns, entries, np.bincount(process.owner, np.where(shares, shares * rewards, 0)))


def _sweep(process: Process, rewards: Array, start: Array, states: Array, most: float = 1) -> tuple[Array, Array]:
    """Update the states one by one, in place, solving each self-loop on the spot."""
    matrix, loops = process.matrix, process.sources == process.matrix.columns
    chances = min(float(process.discount), most) * process.chances
    leaving = np.maximum(1 - matrix.row_sums(chances * loops), 1e-15)
    weights, pays = (chances / leaving[matrix.rows] * ~loops).tolist(), (rewards / leaving).tolist()
    first, starts, columns = process.first_pair.tolist(), matrix.starts.tolist(), matrix.columns.tolist()
    values, choice = start.tolist(), first[:-1]
    for state in states.tolist():
        best = -math.inf
        for pair in range(first[state], first[state + 1]):
            worth = pays[pair]
            for entry in range(starts[pair], starts[pair + 1]):
                worth += weights[entry] * values[columns[entry]]
            if worth > best:
                best, choice[state] = worth, pair
        values[state] = best
    return np.array(values), np.array(choice)
