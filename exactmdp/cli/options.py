"""The options that commands share. Importing this loads no mathematics."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

Decorator = Callable[[Any], Any]


def together(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda wrapped, decorator: decorator(wrapped), reversed(decorators), command)


def formats(*names: str) -> Decorator:
    return click.option("--format", type=click.Choice(names), default="text", show_default=True, help="How to print.")


model = together(
    click.argument("model"),
    click.option("--discount", metavar="NUMBER", help="A discount from 0 to 1, or gamma to leave it free."),
    click.option("--set", "settings", metavar="NAME=VALUE", multiple=True, help="Set a parameter, or a size."),
    click.option("--free", metavar="NAME", multiple=True, help="Leave a parameter as a symbol."),
    click.option("--start", metavar="STATE", help="The start state."),
    click.option("--terminal", metavar="STATE[=VALUE]", multiple=True, help="A terminal state of a file's model."),
    click.option("--objective", type=click.Choice(["maximize", "minimize"]), help="For a file's model."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of a table."),
    click.option("--reward-model", metavar="NAME", help="The reward model of a DRN file."),
    click.option("--goal", metavar="LABEL", help="The label of a DRN file's terminal states."),
)
output = click.option("-o", "--output", metavar="FILE", help="Write to this file.")
table = together(
    click.option("--state", "states", metavar="STATE", multiple=True, help="Show only this state."),
    formats("text", "json", "csv", "markdown", "latex"),
    output,
)
policy = click.option(
    "--policy",
    multiple=True,
    metavar="POLICY",
    help="An action, STATE=ACTION, STATE=ACTION:CHANCE,ACTION:CHANCE, uniform, optimal, or a file. May be repeated.",
)
horizon = click.option("--horizon", type=click.IntRange(min=0), metavar="STEPS", help="The number of steps left.")
q = click.option("--q", is_flag=True, help="Show the Q-values too.")
check = click.option("--check", is_flag=True, help="Run float iteration beside the exact answer.")
