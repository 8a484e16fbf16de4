"""Printing, writing and showing progress."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from ..display.document import EQUALS, Block, Paragraph, joined
from ..display.records import dumps, record
from ..display.render import WRITERS, report
from ..display.view import View
from ..formats.disk import write_atomically


def emit(text: str, output: str | None) -> None:
    if output is None:
        click.echo(text)
    else:
        write_atomically(output, text + "\n")


def show(
    result: Any,
    view: View,
    options: Mapping[str, Any],
    blocks: Iterable[Block] = (),
    extra: Mapping[str, Any] | None = None,
) -> None:
    """Print a result, with more `blocks` after it or, in JSON, more entries."""
    if options["format"] == "json":
        text = dumps(record(result, view) | dict(extra or {}))
    else:
        text = WRITERS[options["format"]]().write([*report(result, view), *blocks])
    emit(text, options["output"])


def show_checked(result: Any, view: View, options: Mapping[str, Any]) -> None:
    if not options["check"]:
        return show(result, view, options)
    from ..checking.crosscheck import crosscheck

    checks = crosscheck(result)
    show(result, view, options, map(_described, checks), {"check": [check._asdict() for check in checks]})
    if any(check.outcome == "disagrees" for check in checks):
        sys.exit(1)


def _described(check: Any) -> Block:
    place = joined(([symbol, EQUALS, value] for symbol, value in check.at.items()), ", ")
    verb = "is inconclusive" if check.outcome == "inconclusive" else check.outcome
    size = (
        ""
        if check.difference is None
        else f" (largest difference {check.difference:.1e} after {check.iterations:,} steps)"
    )
    why = "" if check.outcome == "agrees" else f": {check.reason}"
    return Paragraph(
        ["Check", *([" at ", *place] if place else []), f": float iteration {verb}{size}{why}."], proviso=True
    )


@contextmanager
def progress() -> Iterator[Callable[[int, float], None] | None]:
    """On a terminal, a line that shows that work is going on and how far a sweep has come."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console

    with Console(stderr=True).status("Working; Ctrl-C stops.") as status:
        yield lambda count, position: status.update(f"Found {count:,} pieces, up to {position:.6g}; Ctrl-C stops.")
