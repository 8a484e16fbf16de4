"""Models from the lectures and assignments of Stanford's CS234, Reinforcement Learning."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from ..model.builders import MRP
from ..model.mdp import MDP
from .knobs import chance, size

_SITES = [f"s{number}" for number in range(1, 8)]
_FINDS = {"s1": 1, "s7": 10}


def _beside(place: int, step: int) -> int:
    return min(max(place + step, 0), len(_SITES) - 1)


def _drifting_rover(rewards: dict[str, int], drift: Any, name: str) -> MDP:
    matrix = [["0"] * len(_SITES) for _ in _SITES]
    for place, row in enumerate(matrix):
        row[_beside(place, -1)] = row[_beside(place, 1)] = "drift"
        row[place] = "1 - drift" if row[place] == "drift" else "1 - 2*drift"
    parameters = {"drift": {"value": drift, "min": 0, "max": "1/2"}}
    return MRP(matrix, rewards, states=_SITES, start="s4", parameters=parameters, name=name)


def mars_rover_chain(*, drift: Any = "2/5") -> MDP:
    """A rover that drifts among seven sites: a Markov chain (Stanford CS234).

    It moves to each neighbouring site with chance `drift`, and otherwise stays. There are no rewards to discount.

    >>> [(row.next_state, row.probability) for row in mars_rover_chain().outcomes("s1", "go")]
    [('s1', 3/5), ('s2', 2/5)]
    """
    return _drifting_rover({}, drift, "mars-rover-chain")


def mars_rover_mrp(*, drift: Any = "2/5") -> MDP:
    """The drifting rover, paid 1 in s1 and 10 in s7: a Markov reward process (Stanford CS234).

    The lecture uses discount 1/2.

    >>> mars_rover_mrp().rewards
    {'s1': 1, 's7': 10}
    """
    return _drifting_rover(_FINDS, drift, "mars-rover-mrp")


def mars_rover() -> MDP:
    """A rover that drives left or right among seven sites, paid 1 in s1 and 10 in s7 (Stanford CS234).

    Its moves are certain. The lecture's exercises use discounts 0 and 1/2.

    >>> mars_rover().outcomes("s4", "left")[0].next_state
    's3'
    """
    rows = [
        (site, action, _SITES[_beside(place, step)], 1)
        for place, site in enumerate(_SITES)
        for action, step in (("left", -1), ("right", 1))
    ]
    return MDP(rows, start="s4", rewards=_FINDS, name="mars-rover")


def river_swim(length: int = 6, *, current: Any = 1) -> MDP:
    """Drift left to a small reward, or swim right against the current to a large one (Stanford CS234).

    This is the assignment's version of Strehl and Littman's RiverSwim. `current` is 1 (weak), 2 (medium) or 3
    (strong); midstream it pushes a swimmer back with chance 0.09 times that. The assignment uses discount 0.99.

    >>> [(row.next_state, row.probability) for row in river_swim(current=2).outcomes(1, "right")]
    [(0, 9/50), (1, 3/5), (2, 11/50)]
    """
    last = size("length", length, 2) - 1

    def rows() -> Iterator[tuple[int, str, int, str, str]]:
        for place in range(last + 1):
            yield place, "left", max(place - 1, 0), "1", "0" if place else "1/200"
            midstream = {-1: "9*current/100", 0: "3/5", 1: "2/5 - 9*current/100"}
            steps = {0: "3/5", 1: "2/5"} if place == 0 else {-1: "2/5", 0: "3/5"} if place == last else midstream
            for step, probability in steps.items():
                yield place, "right", place + step, probability, "1" if place == last else "0"

    parameters = {"current": {"value": current, "min": 0, "max": "40/9"}}
    return MDP(rows(), start=0, parameters=parameters, name="river-swim")


# For what the student knows and the problem set: the chance of a right answer, and what practice may teach.
_LESSONS = {
    ("nothing", "addition"): (Fraction(1, 2), "addition"),
    ("nothing", "subtraction"): (Fraction(1, 10), None),
    ("addition", "addition"): (Fraction(9, 10), None),
    ("addition", "subtraction"): (Fraction(3, 10), "both"),
    ("both", "addition"): (Fraction(9, 10), None),
    ("both", "subtraction"): (Fraction(4, 5), None),
}


def ai_tutor(*, answer: Any = 1, progress: Any = 0, learn: Any = "1/4") -> MDP:
    """A tutor paid for right answers, who learns to set only easy problems (after Stanford CS234).

    The student knows "nothing", "addition" or "both", and the tutor sets "addition" or "subtraction". A right answer
    pays `answer` and a wrong one costs as much. Practising the next skill teaches it with chance `learn`, which pays
    `progress`. The lecture gives the story and the rewards ±1, but no discount; the states and chances are ours.

    Paid for answers, the tutor never sets subtraction at any discount. With ``answer=0, progress=1`` it teaches both.

    >>> ai_tutor().states
    ('nothing', 'addition', 'both')
    """
    rows = []
    for (known, problem), (right, taught) in _LESSONS.items():
        for share, pay in ((right, "answer"), (1 - right, "-answer")):
            rows.append((known, problem, known, f"{share} * (1 - learn)" if taught else str(share), pay))
            if taught:
                rows.append((known, problem, taught, f"{share} * learn", f"{pay} + progress"))
    parameters = {"answer": answer, "progress": progress, "learn": chance(learn)}
    return MDP(rows, start="nothing", parameters=parameters, name="ai-tutor")
