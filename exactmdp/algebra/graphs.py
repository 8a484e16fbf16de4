"""Directed graphs, given as two arrays of edge ends. Nothing here recurses."""

from __future__ import annotations

import numpy as np

from .matrices import starts_of
from .vectors import Array

_WORTH_SCIPY = 20_000  # edges; below this, loading SciPy costs more than it saves


def neighbours(count: int, sources: Array, targets: Array) -> tuple[list[int], list[int]]:
    """The targets sorted by source, and where each source's begin."""
    starts = starts_of(np.bincount(sources, minlength=count))
    return starts.tolist(), targets[np.argsort(sources, kind="stable")].tolist()


def components(count: int, sources: Array, targets: Array) -> Array:
    """Number the strongly connected components so that no edge leads to a higher number."""
    if (targets >= sources).all():
        return np.arange(count)[::-1]
    if len(sources) >= _WORTH_SCIPY:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        graph = csr_array((np.ones(len(sources)), (sources, targets)), shape=(count, count))
        labels: Array = connected_components(graph, connection="strong")[1].astype(np.intp)
        if (labels[sources] >= labels[targets]).all():  # SciPy numbers them so, but does not promise to
            return labels
    return _tarjan(count, *neighbours(count, sources, targets))


def _tarjan(count: int, starts: list[int], targets: list[int]) -> Array:
    label, reach, entered = [-1] * count, [0] * count, [0] * count
    cursor, waiting, found = starts[:-1], [], 0
    for root in range(count):
        path = [] if entered[root] else [root]
        while path:
            node = path[-1]
            if not entered[node]:
                waiting.append(node)
                entered[node] = reach[node] = len(waiting)
            for position in range(cursor[node], starts[node + 1]):
                target = targets[position]
                if not entered[target]:
                    cursor[node] = position
                    path.append(target)
                    break
                if label[target] < 0 and reach[target] < reach[node]:
                    reach[node] = reach[target]
            else:
                path.pop()
                if reach[node] == entered[node]:
                    for member in waiting[entered[node] - 1 :]:
                        label[member] = found
                    del waiting[entered[node] - 1 :]
                    found += 1
    return np.array(label, dtype=np.intp)


def groups(labels: Array) -> list[Array]:
    """The positions that carry each label that occurs, lowest label first."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def distances(count: int, sources: Array, targets: Array, origins: Array) -> Array:
    """The fewest edges from any origin to each node, or -1 where there is no path."""
    starts, ends = neighbours(count, sources, targets)
    distance, queue = [-1] * count, origins.tolist()
    for node in queue:
        distance[node] = 0
    for node in queue:
        for target in ends[starts[node] : starts[node + 1]]:
            if distance[target] < 0:
                distance[target] = distance[node] + 1
                queue.append(target)
    return np.array(distance, dtype=np.intp)


def reaching(sources: Array, targets: Array, goals: Array) -> Array:
    """Which nodes have a path to one that the mask `goals` marks."""
    return distances(len(goals), targets, sources, np.flatnonzero(goals)) >= 0


def periods(labels: Array, sources: Array, targets: Array) -> tuple[Array, Array]:
    """Each component's period (0 if it has no cycle), and each node's phase within it."""
    inside = labels[sources] == labels[targets]
    sources, targets = sources[inside], targets[inside]
    roots = np.unique(labels, return_index=True)[1]
    depth = distances(len(labels), sources, targets, roots)
    period = np.zeros(len(roots), dtype=np.intp)
    np.gcd.at(period, labels[sources], depth[sources] + 1 - depth[targets])
    return period, depth % np.maximum(period[labels], 1)
