"""Large jobs, each in a process of its own, with their peak memory."""

import tempfile
import time
from pathlib import Path

import exactmdp as em
from tests import workloads as w

from .timing import apart, seconds

HEADER = ("Job", "Seconds", "Peak MB")


def optimum(discount, **options):
    return lambda rows: dict(em.solve(em.MDP(rows, **options), discount=discount).values)


def regions(rows):
    solution = em.solve(em.MDP(rows))
    return solution.breakpoints, [dict(region.policy) for region in solution.regions]


def measured(make, job):
    def run():
        given = make()
        began = time.perf_counter()
        job(given)
        return time.perf_counter() - began

    taken, memory = apart(run)
    return seconds(taken), f"{memory:,}"


def rows(seed, only):
    jobs = {
        "optimum, lake(100), γ = 99/100": (lambda: w.lake(100, seed), optimum("99/100")),
        "optimum, garnet(3000), γ = 19/20": (lambda: w.garnet(3000, seed), optimum("19/20")),
        "optimum, tram(10⁵), γ = 1": (lambda: w.tram(10**5), optimum(1, objective="minimize")),
        "optimum, tram(10⁶), γ = 1": (lambda: w.tram(10**6), optimum(1, objective="minimize")),
        "values, random walk on 10⁵ states, γ = 1": (lambda: w.walk(10**5), optimum(1)),
        "closed form, garnet(400)": (
            lambda: w.one_action(w.garnet(400, seed)),
            lambda r: dict(em.evaluate(em.MDP(r)).values),
        ),
        "regions, lake(10)": (lambda: w.lake(10, seed), regions),
        "regions, garnet(100)": (lambda: w.garnet(100, seed), regions),
        "regions, garnet(200)": (lambda: w.garnet(200, seed), regions),
    }
    for name, (make, job) in jobs.items():
        if only in name:
            yield name, *measured(make, job)
    for kind, count in ((kind, count) for kind in ("csv", "json", "yaml", "drn") for count in (10**5, 10**6)):
        if only in (name := f"reading {count:,} transitions, {kind.upper()}"):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"model.{kind}")
                apart(lambda path=path, count=count: em.save(em.MDP(w.garnet(count // 12, seed)), path))
                yield name, *measured(lambda path=path: path, em.load)
