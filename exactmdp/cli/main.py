"""The commands. Each imports what it needs when it runs, so that --help is instant."""

from __future__ import annotations

import io
import sys
from typing import Any

import click

from .. import __version__
from ..errors import ExactMDPError
from . import options as shared


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (ExactMDPError, MemoryError) as error:
            click.echo(f"Error: {str(error) or 'out of memory; try a smaller model'}", err=True)
            sys.exit(2)
        except KeyboardInterrupt:
            click.echo("Stopped.", err=True)
            sys.exit(130)

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def cli() -> None:
    """Exact answers about finite Markov decision processes.

    MODEL is a file (YAML, JSON, CSV, TSV or DRN) or a name from `exactmdp examples`. Try `exactmdp solve dice`.
    """


def main() -> None:
    sys.set_int_max_str_digits(0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    cli(prog_name="exactmdp")


def _read(options: dict[str, Any]) -> tuple[Any, Any, Any]:
    """The model, the policy if one is given, and what to show."""
    from ..display.view import View
    from .inputs import read_model, read_policy, read_states

    model = read_model(options)
    view = View(read_states(model, options.get("states", ())), options.get("q") is True)
    return model, read_policy(model, options.get("policy", ())), view


def _solved(model: Any, policy: Any, horizon: int | None) -> Any:
    """The policy's values if there is one, and otherwise the optimum."""
    from .. import evaluate, solve
    from .outputs import progress

    with progress() as report:
        if policy is not None or (not model.table.has_choices and len(model.symbols) > 1):
            return evaluate(model, policy, horizon=horizon)
        return solve(model, horizon=horizon, progress=report)


@cli.command()
@shared.together(shared.model, shared.horizon, shared.q, shared.check, shared.table)
def solve(**options: Any) -> None:
    """Optimal values and actions, over the whole range of a free symbol."""
    from .outputs import show_checked

    model, _, view = _read(options)
    show_checked(_solved(model, None, options["horizon"]), view, options)


@cli.command()
@shared.together(shared.model, shared.policy, shared.horizon, shared.q, shared.check, shared.table)
@click.option("--when-optimal", is_flag=True, help="Show for which values of the symbols the policy is optimal.")
def evaluate(when_optimal: bool, **options: Any) -> None:
    """The values of a policy, as numbers or closed forms."""
    from .. import optimality_conditions
    from .outputs import show, show_checked

    model, policy, view = _read(options)
    if not when_optimal:
        return show_checked(_solved(model, policy or {}, options["horizon"]), view, options)
    if options["horizon"] is not None or options["check"]:
        raise click.UsageError("--when-optimal goes with neither --horizon nor --check")
    show(optimality_conditions(model, policy), view, options)


@cli.command()
@shared.together(shared.model, shared.policy, shared.q, shared.table)
@click.argument("count", required=False, type=click.IntRange(min=0))
@click.option(
    "-n", "--steps", "--horizon", "steps", type=click.IntRange(min=0), metavar="STEPS", help="The same as COUNT."
)
@click.option("--until", metavar="CHANGE", help="Stop once no value changes by this much.")
@click.option("--initial", metavar="VALUES", multiple=True, help="A number, STATE=VALUE or a file. Default: 0.")
@click.option("--in-place", is_flag=True, help="Use each new value at once, in the order of the states.")
@click.option("--policy-iteration", is_flag=True, help="Show the rounds of policy iteration, from --policy.")
def steps(
    count: int | None, steps: int | None, until: str | None, initial: tuple[str, ...], in_place: bool, **options: Any
) -> None:
    """Value iteration step by step, for COUNT steps (5 by default)."""
    from .. import policy_iteration, value_iteration
    from .inputs import read_values
    from .outputs import show

    model, policy, view = _read(options)
    count = steps if count is None else count
    if not options["policy_iteration"]:
        count = 5 if count is None and until is None else count
        start = read_values(model, initial, "--initial")
        return show(
            value_iteration(model, count, policy=policy, initial=start, until=until, in_place=in_place), view, options
        )
    if count is not None or until or initial or in_place:
        raise click.UsageError("policy iteration runs until it is done, from --policy; it takes no other step options")
    show(policy_iteration(model, policy), view, options)


@cli.command()
@shared.together(shared.model, shared.policy, shared.horizon)
@click.option("--state", "states", metavar="STATE", multiple=True, help="Work only this state.")
@shared.formats("text", "markdown", "latex", "latex-body", "html", "json")
@click.option(
    "--of",
    type=click.Choice(["values", "policy-iteration", "long-run", "chain"]),
    default="values",
    help="What to derive.",
)
def explain(of: str, **options: Any) -> None:
    """The worked derivation of the optimum, or of a policy's values."""
    from .. import chain, explain, long_run, policy_iteration
    from .outputs import emit

    model, policy, view = _read(options)
    if len(view.states or ()) > 1 or (of != "values" and options["horizon"] is not None):
        raise click.UsageError("give one --state at most, and --horizon only for values")
    other = {"policy-iteration": policy_iteration, "long-run": long_run, "chain": chain}.get(of)
    result = other(model, policy) if other else _solved(model, policy, options["horizon"])
    emit(explain(result, state=view.states[0] if view.states else None).render(options["format"]), options["output"])


@cli.command("long-run")
@shared.together(shared.model, shared.policy, shared.table)
@click.option("--threshold", is_flag=True, help="Find the discount above which the policy stays optimal.")
def long_run(threshold: bool, **options: Any) -> None:
    """Gain and bias of a policy, or of a Blackwell-optimal one."""
    from .. import long_run
    from ..display.reports import threshold as described
    from .outputs import progress, show

    model, policy, view = _read(options)
    with progress():
        result = long_run(model, policy)
        extra = {"threshold": result.threshold} if threshold else {}
    show(result, view, options, [described(result)] if threshold else [], extra)


@cli.command()
@shared.together(shared.model, shared.policy, shared.table)
@click.option("--after", type=click.IntRange(min=0), metavar="STEPS", help="The distribution after so many steps.")
@click.option("--action", "actions", multiple=True, help="The distribution after these actions; repeat for each.")
@click.option("--target", "targets", metavar="STATE", multiple=True, help="Chance of and time to reach these.")
@click.option("--visits", is_flag=True, help="Discounted visits from the start.")
def chain(after: int | None, actions: tuple[str, ...], targets: tuple[str, ...], visits: bool, **options: Any) -> None:
    """Classes, periods, stationary laws, absorption, hitting times and visits."""
    from .. import chain
    from ..display.records import picked
    from ..display.reports import by_state
    from .inputs import read_states
    from .outputs import show

    model, policy, view = _read(options)
    result, labels = chain(model, policy if actions else policy or {}), {str(a): a for a in model.table.action_labels}
    asked = {}
    if after is not None:
        asked["after"] = (f"probability after {after:,} steps", result.after(after))
    if actions:
        asked["after_actions"] = (
            f"probability after {', '.join(actions)}",
            result.after([labels.get(a, a) for a in actions]),
        )
    if targets:
        asked["hitting_probability"] = (
            "chance of reaching a target",
            result.hitting_probability(read_states(model, targets)),
        )
        asked["hitting_time"] = ("expected steps to a target", result.hitting_time(read_states(model, targets)))
    if visits:
        asked["visits"] = ("discounted visits", result.visits())
    blocks = (block for title, numbers in asked.values() for block in by_state(view, model, title, numbers))
    show(
        result, view, options, blocks, {key: picked(numbers, view.chosen(model)) for key, (_, numbers) in asked.items()}
    )


@cli.command()
@shared.together(shared.model, shared.policy, shared.printed)
@click.option("--episodes", type=click.IntRange(min=1), default=10, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--max-steps", "--horizon", type=click.IntRange(min=0), default=1_000, show_default=True, help="The step cap."
)
@click.option("--path", metavar='"STATE ACTION STATE ..."', help="Give this path's probability and return instead.")
def simulate(episodes: int, seed: int, max_steps: int, path: str | None, **options: Any) -> None:
    """Seeded episodes with exact returns, or the return of a given path."""
    from .. import path as follow
    from .. import simulate
    from ..display.view import View
    from .inputs import read_path
    from .outputs import show

    model, policy, view = _read(options)
    if path is not None:
        return show(follow(model, *read_path(model, path), policy=policy), view, options)
    result = simulate(model, policy, episodes=episodes, seed=seed, max_steps=max_steps)
    show(result, View(most=20 if options["format"] == "text" else None), options)


@cli.command()
@shared.together(
    shared.model,
    shared.policy,
    shared.horizon,
    shared.printed,
)
@click.option("--values", metavar="VALUES", multiple=True, help="Claimed values: a file, or STATE=VALUE.")
@click.option("--q", metavar="FILE", help="Claimed Q-values.")
@click.option(
    "--gain", metavar="VALUES", multiple=True, help="Claimed long-run average: a number, a file, or STATE=VALUE."
)
@click.option("--partial", is_flag=True, help="Judge only the states that the claims name.")
@click.option("--following", metavar="POLICY", multiple=True, help="The claims are about this policy, not the optimum.")
@click.option(
    "--tolerance", type=click.FloatRange(min=0), default=1e-6, show_default=True, help="Relative to the largest value."
)
def verify(values: tuple[str, ...], gain: tuple[str, ...], tolerance: float, **options: Any) -> None:
    """Judge another solver's values, Q-values, policy or gain. Exits with 1 if they are wrong."""
    from .. import verify
    from ..formats.claims import read_q
    from .inputs import read_policy, read_values
    from .outputs import progress, show

    model, policy, view = _read(options)
    claims = {"values": read_values(model, values, "--values"), "gain": read_values(model, gain, "--gain")}
    claims |= {"q": options["q"] and read_q(options["q"], model), "following": read_policy(model, options["following"])}
    with progress():
        verdict = verify(
            model, policy=policy, horizon=options["horizon"], tolerance=tolerance, partial=options["partial"], **claims
        )
    show(verdict, view, options)
    sys.exit(not verdict.ok)


@cli.command()
@shared.together(shared.model, shared.policy, shared.horizon)
@click.option("-o", "--output", metavar="FILE", required=True, help="A .png, .svg or .pdf file; .dot for a diagram.")
@click.option("--state", "states", metavar="STATE", multiple=True, help="The state or states to draw.")
@click.option(
    "--kind", type=click.Choice(["values", "strip", "grid", "map", "error", "diagram"]), help="Default: what fits."
)
def plot(kind: str | None, **options: Any) -> None:
    """Draw values, the policy along a symbol, a grid, a map over two symbols, iteration's error, or the model."""
    from ..display.pictures import picture
    from ..formats.disk import write_atomically
    from .outputs import progress

    model, policy, view = _read(options)
    with progress():
        data = picture(model, options["output"], kind, policy=policy, states=view.states, horizon=options["horizon"])
    write_atomically(options["output"], data)


@cli.command()
@shared.model
@click.argument("out")
@click.option("--stopping", is_flag=True, help="In DRN, encode the discount as a chance of stopping.")
def convert(out: str, stopping: bool, **options: Any) -> None:
    """Write a model as YAML, JSON, CSV, TSV or DRN, by the extension of OUT."""
    from .. import save
    from .inputs import read_model

    save(read_model(options), out, stopping=stopping)


@cli.command()
@click.argument("name", required=False)
@shared.printed
def examples(name: str | None, format: str, output: str | None) -> None:
    """List the built-in models, or write one out as a file to edit."""
    from .. import catalog, save
    from ..display.document import Table
    from ..display.records import dumps
    from ..display.render import WRITERS
    from ..formats.files import dumps as model_text
    from ..model.labels import position
    from .outputs import emit

    if name is None:
        rows = [[key, (builder.__doc__ or "").splitlines()[0]] for key, builder in catalog.MODELS.items()]
        return emit(
            dumps(dict(rows)) if format == "json" else WRITERS[format]().write([Table(["name", "model"], rows)]), output
        )
    builders = list(catalog.MODELS.values())
    model = builders[position(name.replace("_", "-"), {key: k for k, key in enumerate(catalog.MODELS)}, "model")]()
    if output is not None and format == "text":
        return save(model, output)
    text = (
        model.render(format)
        if format not in ("text", "json", "csv")
        else model_text(model, ".yaml" if format == "text" else f".{format}")
    )
    emit(text.rstrip("\n"), output)
