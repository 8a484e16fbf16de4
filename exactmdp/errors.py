"""The errors that exactmdp raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice


class ExactMDPError(Exception):
    """A question that cannot be answered as it was asked.

    When a model is at fault, `key` names the argument and `row` is the position within its transitions, if known.
    """

    key: str | None = None
    row: int | None = None


class ModelError(ExactMDPError, ValueError):
    """A model, policy, number or file that is not valid."""


class LimitError(ExactMDPError):
    """Input or work beyond one of the stated limits."""


@contextmanager
def about(subject: str, *, key: str | None = None, row: int | None = None) -> Iterator[None]:
    """Start the message of any error of ours with what it is about, and note where it came from."""
    try:
        yield
    except ExactMDPError as error:
        error.args = (f"{subject}: {error}" if subject else str(error),)
        error.key, error.row = key or error.key, error.row if row is None else row
        raise


def quoted(thing: object, width: int = 60) -> str:
    """Show something that a user gave, cut to fit a message."""
    try:
        text = repr(thing)
    except ValueError:  # Python refuses to print integers past 4,300 digits
        return "a very long number"
    return text if len(text) <= width else text[: width - 3] + "..."


def listed(things: Iterable[object], most: int = 8) -> str:
    """Show the first few things, separated by commas."""
    shown = [quoted(thing) for thing in islice(things, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def suggestion(wrong: object, known: Iterable[object]) -> str:
    """The cure for an unknown name: the nearest known one, or else a list of them."""
    names = {str(name).casefold(): name for name in islice(known, 20_000)}
    nearest = get_close_matches(str(wrong)[:200].casefold(), names, n=1)
    if nearest:
        return f"did you mean {quoted(names[nearest[0]])}?"
    return f"choose from {listed(names.values())}" if names else "there are none"
