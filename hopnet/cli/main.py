"""The `hopnet` command. Exit status: 0 done, 2 bad input, 1 anything else."""

import atexit
import gc
import inspect
import io
import os
import sys

import click

from hopnet.cli import arrays, bench, circuit, discrete, doctor, dynamics, gain, learning, linear, pcb, problems, yields
from hopnet.errors import HopnetError, InputError
from hopnet.files.protection import protecting


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="hopnet")
@click.pass_context
def cli(context: click.Context) -> None:
    """Continuous Hopfield networks as op-amp circuits, run in ngspice and checked against the mathematics.

    To begin, try: hopnet run letters
    """
    context.with_resource(protecting())


for module in (circuit, linear, gain, dynamics, yields, arrays, problems, bench, pcb, discrete, learning, doctor):
    for command in module.COMMANDS:
        # Left to itself, click cuts each summary off at the edge of the terminal.
        command.short_help = inspect.cleandoc(command.help or "").partition("\n")[0]
        cli.add_command(command)


def _tune_process() -> None:
    # BLAS's threads spin while they wait for each other, so two commands at once would crawl. The studies have threads
    # of their own. This must come before NumPy is imported.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Loading the libraries makes many objects and little garbage. The search for it costs a command a fifth.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def main(arguments: list[str] | None = None) -> None:
    _tune_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        cli.main(arguments, prog_name="hopnet")
    except HopnetError as error:
        click.echo(f"hopnet: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        sys.exit("hopnet: out of memory; use a smaller network or a shorter run")
