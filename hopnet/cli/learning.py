"""`train` and `predict`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hopnet.cli import drawing, options
from hopnet.cli.lists import numbers
from hopnet.errors import InputError

if TYPE_CHECKING:
    from hopnet.feedforward.estimator import Estimator
    from hopnet.readers.tables.reader import Reader

_TASKS = {"classes": "classifier", "quantities": "regressor"}
_STRUCTURE = {"hidden", "activation", "output", "temperature", "scale", "weights", "biases", "weight_range", "units"}
_settings = options.group(
    click.option("--hidden", metavar="LIST", help="The hidden layers' sizes, such as 4,2; 0 for none.  [default: 16]"),
    click.option("--activation", metavar="G", help="tanh (the default), logistic, atan, linear-clip or linear."),
    click.option(
        "--output-activation",
        metavar="G",
        help="The output layer's function.  [default: as --activation, or linear for quantities]",
    ),
    click.option("--temperature", type=float, help="Divides each field.  [default: 1]"),
    click.option("--rate", type=float, help="The learning rate.  [default: automatic]"),
    click.option(
        "--momentum", type=float, help="The share of the last change that is added to the next.  [default: 0]"
    ),
    click.option("--decay", type=float, help="Epoch k runs at rate / (1 + decay k).  [default: 0]"),
    click.option("--batch", metavar="N|all", help="Samples whose changes are summed in one update.  [default: 1]"),
    click.option("--epochs", type=int, help="The most passes over the samples.  [default: automatic]"),
    click.option("--goal", type=float, help="Stop when E = sum (t - y)^2 / 2 is this small.  [default: 0]"),
    click.option("--patience", type=int, help="Stop after this many epochs without progress."),
    click.option("--shuffle/--in-order", default=None, help="The samples' order in each epoch."),
    click.option("--scale/--no-scale", default=None, help="Map each column to -1..1.  [default: automatic]"),
    click.option("--weights", metavar="X", multiple=True, help="For each layer: a file, or rows such as '1,-2;2,0'."),
    click.option("--bias", "biases", metavar="X", multiple=True, help="For each layer: a file, or a comma list."),
    click.option("--weight-range", metavar="LOW,HIGH", help="Draw the starting weights from this interval."),
    click.option("--precision", metavar="single|double", help="Of the passes.  [default: single for large batches]"),
    click.option("--trace", type=int, metavar="N", help="Print every value of the first N updates."),
    click.option("--units", metavar="N|ROWSxCOLUMNS", help="Kohonen's line or grid.  [default: 5x5]"),
    click.option("--radius", type=float, help="Kohonen's first neighbourhood; 0 for plain competitive learning."),
    click.option("--vigilance", type=float, help="ART-1's least match, from 0 to 1.  [default: 0.7]"),
    options.seed,
)


def _configure(model: "Estimator", keys: dict[str, Any], reader: "Reader") -> None:
    """Give the model the options of `_settings` that were typed."""
    given = {name: value for name, value in keys.items() if value is not None and value != ()}
    if "seed" not in model.get_params():
        given.pop("seed", None)
    if "output_activation" in given:
        given["output"] = given.pop("output_activation")
    for name in given.keys() & {"hidden", "units", "weight_range"}:
        given[name] = numbers(given[name], name, r"\s*[,xX\s]\s*")
    if given.get("hidden") == [0]:
        given["hidden"] = []
    if given.get("batch", "").isdecimal():
        given["batch"] = int(given["batch"])
    for name in given.keys() & {"weights", "biases"}:
        given[name] = [
            [numbers(row, name) for row in text.split(";")]
            if re.fullmatch(r"[-+\d\s.,;eE\[\]]+", text)
            else reader.table(text).values
            for text in given[name]
        ]
    if model.fitted and (fixed := given.keys() & _STRUCTURE):
        raise InputError(f"a resumed model keeps its {min(fixed).replace('_', ' ')}; leave that out, or train afresh")
    model.set_params(**given)


@click.command()
@click.argument("file")
@click.option("--model", "kind", metavar="M", help="backprop (the default), perceptron, delta, hebb, kohonen or art1.")
@click.option(
    "--target", metavar="LIST", help="Columns by header or from 1.  [default: class, label, target or the last]"
)
@click.option("--ignore", metavar="LIST", help="Columns to leave out.")
@click.option("--categories", metavar="LIST", help="Inputs to encode one-hot.  [default: those that hold words]")
@click.option("--skip-missing", is_flag=True, help="Leave out the rows that have ?, NA or an empty cell.")
@click.option("--as", "meaning", metavar="classes|quantities", help="What the targets are.  [default: as they look]")
@click.option("--holdout", metavar="X%", help="Keep this share of the samples back, and score on it.")
@click.option("--resume", metavar="MODEL", help="Go on from a saved model, with its columns and settings.")
@_settings
@options.reading
@options.output("FILE", "Save the model, as JSON.")
@drawing.plot
@options.as_json
def train(
    file: str,
    kind: str | None,
    target: str | None,
    ignore: str | None,
    categories: str | None,
    skip_missing: bool,
    meaning: str | None,
    holdout: str | None,
    resume: str | None,
    decimal: str | None,
    encoding: str | None,
    output: Path | None,
    force: bool,
    plot: Path | None,
    as_json: bool,
    **keys: Any,
) -> None:
    """Train back-propagation or one of its relatives on a table, with a row for each sample."""
    from hopnet.feedforward.holdout import held_out
    from hopnet.feedforward.models import learner, variants
    from hopnet.feedforward.saving import load_model, save_model
    from hopnet.feedforward.supervised import Supervised
    from hopnet.inputs import lookup
    from hopnet.readers.samples.roles import Choice, choose_columns, match_columns
    from hopnet.readers.samples.sheet import read_samples
    from hopnet.readers.tables.reader import Reader
    from hopnet.report.learning import score_text, scores, training_figures, training_lines
    from hopnet.units import quantity

    reader = Reader(decimal=decimal, encoding=encoding)
    if resume is None:
        kind = kind or "backprop"
        tasks = list(variants(kind))
        choice = Choice(target, ignore, categories, skip_missing)
        columns, sheet = choose_columns(read_samples(reader, file), choice, supervised=tasks != ["clusterer"])
        guess = tasks[0] if len(tasks) == 1 else sheet.task(columns.targets)
        model = learner(kind, lookup(meaning, "kind of target", _TASKS) if meaning else guess)
    else:
        if kind or target or ignore or categories or meaning:
            raise InputError(
                "a resumed model keeps its kind and columns; leave out --model, --target, --ignore, --categories, --as"
            )
        model = load_model(resume).set_params(warm_start=True)
        columns, sheet = match_columns(read_samples(reader, file, model.columns_), model.columns_, model.n_features_in_)
        sheet = sheet.complete(columns.inputs + columns.targets, skip_missing).spelled(columns.categories)
    _configure(model, keys, reader)
    drawing.check(plot, force, output)
    x, y, sets = sheet.inputs(columns), None, {}
    if not isinstance(model, Supervised):
        if target or holdout:
            raise InputError(f"{model.kind} learns without targets; leave out --target and --holdout, or use --ignore")
        model.fit(x)
    else:
        if not columns.targets:
            raise InputError(f"{file} has no targets; give the columns that the model was trained on")
        y, sheet = sheet.targets(columns.targets, model)
        if holdout is not None:
            kept = held_out(y, quantity(holdout, "holdout"), model.task == "classifier", model.seed)
            sets["held_out"], x, y = (x[kept], y[kept]), x[~kept], y[~kept]
        model.fit(x, y, sets.get("held_out"))
        sets = {"training": (x, y)} | sets
    model.columns_ = model.columns_ or columns
    notes = sheet.notes + model.notes
    figures, lines = training_figures(model, columns), training_lines(model, columns)
    for name, samples in sets.items():
        figures[name] = scores(model, *samples)
        lines.append(f"{name.replace('_', ' ').capitalize()}, {score_text(figures[name], len(samples[0]))}")
    if output is not None:
        save_model(model, output, force=force)
        lines.append(f"Wrote {output}")
    lines += drawing.draw(plot, force, lambda: model.plot(*sets.get("held_out", (x, y))))
    options.answer(as_json, figures | {"notes": notes}, lines, notes)


@click.command(context_settings={"ignore_unknown_options": True})  # a typed sample may begin with a minus
@click.argument("model_file", metavar="MODEL")
@click.argument("file")
@click.option("--skip-missing", is_flag=True, help="Leave the answer empty for a row with a gap in its inputs.")
@options.reading
@options.output("FILE", "Write the predictions as CSV.  [default: standard output]")
@drawing.plot
@options.as_json
def predict(
    model_file: str,
    file: str,
    skip_missing: bool,
    decimal: str | None,
    encoding: str | None,
    output: Path | None,
    force: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Apply a saved model to each row of a table, or to one sample typed as 1,0.5 or red,0.5.

    Columns go by their headers, or else by their order. If the table has the targets too, the model is scored.
    """
    from hopnet.feedforward.saving import load_model
    from hopnet.files.output import write_file
    from hopnet.readers.samples.roles import match_columns
    from hopnet.readers.samples.sheet import read_samples
    from hopnet.readers.tables.reader import Reader
    from hopnet.report.learning import predictions_table, score_text, scores, strangers

    if output is not None and output.suffix.lower() != ".csv":
        raise InputError(f"{output}: give a name that ends in .csv")
    model = load_model(model_file)
    whole = read_samples(Reader(decimal=decimal, encoding=encoding), file, model.columns_)
    drawing.check(plot, force, output)
    columns, sheet = match_columns(whole, model.columns_, model.n_features_in_)
    sheet = sheet.complete(columns.inputs, skip_missing).spelled(columns.categories)
    x = sheet.inputs(columns)
    answers = iter(model.predict(x).tolist())
    predictions = [None if gap else next(answers) for gap in whole.gaps(columns.inputs)]
    y, scored = None, ~sheet.gaps(columns.targets)  # a target of ? is the question, and no fault
    if columns.targets and scored.any():
        x, (y, sheet) = x[scored], sheet.rows(scored).targets(columns.targets, model)
    notes, found = sheet.notes + strangers(model, y), scores(model, x, y)
    table = predictions_table(model, predictions)
    if output is not None:
        write_file(output, table, force)
    remarks = [score_text(found, len(x))] if found else []
    remarks += [f"Wrote {output}"] * (output is not None) + drawing.draw(plot, force, lambda: model.plot(x, y))
    if output is None and remarks and not as_json:  # standard output holds only the table
        click.echo("\n".join(remarks), err=True)
    figures = {"predictions": predictions, "notes": notes} | found
    options.answer(as_json, figures, remarks if output else table.splitlines(), notes)


COMMANDS = (train, predict)
