"""Models from the lectures of Stanford's CS221, Artificial Intelligence: Principles and Techniques."""

from collections.abc import Iterator
from typing import Any

from ..model.grid import gridworld
from ..model.mdp import MDP
from .knobs import chance, size


def dice(*, stay: Any = 4, quit: Any = 10, stop: Any = "1/3") -> MDP:
    """Quit for 10, or stay for 4 and roll a die that may end the game (Stanford CS221).

    `stay` and `quit` are the rewards, and `stop` is the chance that the roll ends the game. The lecture uses
    discount 1.

    >>> dice().actions("in")
    ('stay', 'quit')
    """
    return MDP(
        [
            ("in", "stay", "in", "1 - stop", "stay"),
            ("in", "stay", "end", "stop", "stay"),
            ("in", "quit", "end", 1, "quit"),
        ],
        start="in",
        terminal=["end"],
        parameters={"stay": stay, "quit": quit, "stop": chance(stop)},
        name="dice",
    )


def tram(blocks: int = 10, *, fail: Any = "1/2") -> MDP:
    """Walk to the next block, or take a tram that doubles the block number but may fail (Stanford CS221).

    Walking pays -1 and the tram -2. With chance `fail` the tram stays where it is; at 0 this is the course's search
    problem. The lecture uses discount 1.

    >>> tram(4).states, tram(4).actions(3)
    ((1, 2, 3, 4), ('walk',))
    """
    last = size("blocks", blocks, 2)

    def rows() -> Iterator[tuple[int, str, int, str, int]]:
        for block in range(1, last):
            yield block, "walk", block + 1, "1", -1
            if 2 * block <= last:
                yield block, "tram", 2 * block, "1 - fail", -2
                yield block, "tram", block, "fail", -2

    return MDP(rows(), start=1, terminal=[last], parameters={"fail": chance(fail)}, name="tram")


def volcano(*, slip: Any = "1/10", move: Any = 0, view: Any = 20) -> MDP:
    """Cross a slippery island to a fine view, past the lava, or settle for a dull one (Stanford CS221).

    Each step pays `move`. Entering the lava pays -50, the fine view `view` and the dull one 2, and ends the walk.
    With chance `slip` a step goes in any of the four directions. The lecture uses discount 1.

    >>> volcano().start, list(volcano().terminal)
    ('2,1', ['1,3', '1,4', '2,3', '3,1'])
    """
    return gridworld(
        [". . -50 V", "S . -50 .", "2 . . ."],
        reward_on="enter",
        ends={"V": "view"},
        living="move",
        slip="slip",
        slip_to="any",
        parameters={"slip": chance(slip), "move": move, "view": view},
        name="volcano",
    )
