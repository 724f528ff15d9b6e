"""The options that commands share, and how commands answer.

An option that is left out arrives as None, so that it overrides nothing in a design file.
"""

import json
import textwrap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from hopnet.files.notes import collecting
from hopnet.schema import CIRCUIT_KEYS, DEFAULT_TIMEOUT, MODEL_KEYS, RUN_KEYS, SCHEMAS, STARTS, F, keys_of

_TOLD = "hopnet.notes"


def group(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    """Several options as one decorator, listed in the order given."""

    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def output(metavar: str, text: str, required: bool = False) -> Callable[[F], F]:
    return group(
        click.option("-o", "--output", type=click.Path(path_type=Path), metavar=metavar, required=required, help=text),
        click.option("--force", is_flag=True, help="Replace files that hopnet did not write, or that were edited."),
    )


def _collect_notes(context: click.Context, _: click.Parameter, encoding: str | None) -> str | None:
    """Keep the readers' notes for the command's answer. If it gives none, print them when it ends."""
    told = context.meta[_TOLD] = context.find_root().with_resource(collecting())
    context.find_root().call_on_close(lambda: _print_notes(told))
    return encoding


_KEYS = {name: key for schema in SCHEMAS for name, key in keys_of(schema).items()}
_TYPES = {"gain": float, "duration": float, "noise": float, "seed": int}


def keys(*names: str, **settings: Any) -> Callable[[F], F]:
    """The options for some keys of a design, as the schema declares them."""
    options = []
    for name in names:
        key, flag = _KEYS[name], f"--{name.replace('_', '-')}"
        text = key.help + f"  [default: {key.default_text}]" * bool(key.default_text)
        if key.opposite:
            options.append(click.option(f"{flag}/--{key.opposite}", default=None, help=text))
        else:
            options.append(click.option(flag, type=_TYPES.get(name), metavar=key.metavar, help=text, **settings))
    return group(*options)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
timeout = click.option(
    "--timeout", type=float, default=DEFAULT_TIMEOUT, show_default=True, help="Seconds allowed for ngspice."
)
engine = click.option(
    "--engine", default="spice", metavar="spice|fast", help="What runs the circuit.  [default: spice]"
)
resize = click.option("--resize", is_flag=True, help="Size a new board, even if the design file pins one.")
source = click.argument("source")

seed, levels, gain, start = keys("seed"), keys("levels"), keys("gain"), keys(*STARTS)
reading = group(keys("decimal"), keys("encoding", callback=_collect_notes))
network = group(keys("thresholds", "bias", "levels"), reading)
cue = keys(*(name for name in RUN_KEYS if name != "ramp"))
parts = keys(*(name for name in CIRCUIT_KEYS if name != "gain"), *MODEL_KEYS)
samples = keys("samples")
design = group(source, network, cue, samples, gain, parts, resize)


def _print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(textwrap.fill(f"Note: {note}", 110, subsequent_indent="  "), err=True)


def answer(as_json: bool, figures: Mapping[str, Any], lines: Iterable[str], notes: Iterable[str] = ()) -> None:
    """Print the figures as JSON, or the lines for people. Notes go to standard error either way.

    What the readers said of the files comes first, and joins the JSON's `notes`.
    """
    told = click.get_current_context().meta.get(_TOLD, [])
    _print_notes(dict.fromkeys([*told, *notes]))
    if told:
        figures = {**figures, "notes": list(dict.fromkeys([*told, *figures.get("notes", ())]))}
        told.clear()
    if as_json:
        click.echo(json.dumps(figures, allow_nan=False))
    else:
        click.echo("\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines))


def folder_name(name: str, kind: str) -> Path:
    """The default place for a design's output."""
    return Path("".join(c if c.isalnum() or c in "-_" else "-" for c in name[:60]).strip("-") + f"-{kind}")
