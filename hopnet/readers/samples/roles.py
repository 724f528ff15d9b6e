"""Which of a table's columns are inputs, which are targets, and which are set aside."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hopnet.errors import InputError
from hopnet.feedforward.coding import is_one_hot
from hopnet.feedforward.columns import Columns, some
from hopnet.readers.samples.sheet import MAX_GUESSED_CLASSES, Sheet, are_whole, header_key
from hopnet.readers.tables.cells import Kind, is_row_number, kind_of
from hopnet.readers.tables.grid import counts_up
from hopnet.units import counted

TARGET_NAMES = ("class", "label", "target", "类别", "類別", "标签", "標籤")
MAX_GUESSED_CATEGORIES = 100
FEW_NUMBERS, REPEATS = 10, 3
"""A column of mostly numbers holds categories if it has so few different ones, and each word comes so often."""
_MEASURE = re.compile(r"(\W?)\s*\d[\d.,]*\s*(\D{0,8})")


@dataclass(frozen=True)
class Choice:
    """The columns that were asked for, as comma lists, and whether rows with gaps are skipped."""

    target: str | None = None
    ignore: str | None = None
    categories: str | None = None
    skip_missing: bool = False


def choose_columns(sheet: Sheet, choice: Choice, supervised: bool) -> tuple[Columns, Sheet]:
    """The columns of a new model, and the sheet's rows to learn from. By default the target is the last column."""
    if len(sheet.lines) == 1 and not sheet.headed and all(map(sheet.is_words, sheet.columns)):
        raise InputError(f"{sheet.source} holds only one row, of words; give a row for each sample below the header")
    targets, ignored, declared = map(sheet.named, (choice.target, choice.ignore, choice.categories))
    names = [name for name in sheet.columns if name not in ignored and name not in targets]
    unused = {name: why for name in names if name not in declared and (why := _holds_no_data(sheet, name))}
    names = [name for name in names if name not in unused]
    guessed = supervised and not targets and bool(names)
    if guessed:
        targets = _default_targets(sheet, names, list(unused))
    inputs = [name for name in names if name not in targets]
    has_numbers = not all(map(sheet.is_words, inputs))
    for name in [name for name in inputs if name not in declared and sheet.is_words(name)]:
        if not supervised and (has_numbers or header_key(name) in TARGET_NAMES):
            unused[name] = f"labels; --categories {sheet.number(name)} makes them an input"
        elif _are_names(sheet, name):
            unused[name] = "the samples' names"
    inputs = [name for name in inputs if name not in unused]
    if not inputs:
        cause = "".join(f"{name!r} is set aside ({why}); " for name, why in list(unused.items())[:3])
        remedy = (
            "--categories makes a column of words an input" if unused else "give inputs, then a target, in each row"
        )
        raise InputError(f"{sheet.source} leaves no column for the inputs: {cause}{remedy}")
    for name in [name for name in inputs + targets if name not in declared and sheet.is_words(name)]:
        _check_words(sheet, name, name in inputs)
    sheet = sheet.noting(
        [f"{name!r} ({why})" for name, why in unused.items()], _doubts(sheet, inputs, targets, guessed)
    )
    coded = [name for name in inputs if name in declared or sheet.is_words(name)]
    sheet = sheet.complete(inputs + targets, choice.skip_missing).spelled(dict.fromkeys(coded, ()))
    categories = {name: tuple(np.unique(sheet.columns[name]).tolist()) for name in coded}
    return Columns(tuple(sheet.columns), tuple(inputs), tuple(targets), categories), sheet


def _holds_no_data(sheet: Sheet, name: str) -> str:
    """Why a column is neither an input nor a target, or nothing."""
    values, rows = sheet.filled(name), len(sheet.lines)
    if not len(values):
        return "no values"
    blank = sheet.headed and name == "column 1"
    if sheet.is_words(name):
        if blank and all(map(str.isdecimal, values.tolist())):
            return "row numbers"
        return (
            "only one word" if rows > 1 and (values == values[0]).all() and header_key(name) not in TARGET_NAMES else ""
        )
    if rows <= 2 or len(sheet.columns) <= 2:
        return ""
    if blank or is_row_number(name):
        # Rows may have been picked or shuffled, and a few may repeat. But a column such as NO may be a measurement.
        placed = sheet.number(name) == 1 or (np.diff(values) > 0).all()
        return "row numbers" * bool(placed and are_whole(values) and len(np.unique(values)) > 0.9 * len(values))
    return "row numbers" * bool(re.search(r"(Id|ID|[ _]id|[序编編][号號])$", name) and counts_up(values))


def _are_names(sheet: Sheet, name: str) -> bool:
    words = sheet.filled(name).tolist()
    return len(set(words)) == len(words) and not _are_measures(words)


def _are_measures(words: Sequence[str]) -> bool:
    """Whether words are numbers with one unit, such as `5.1 cm` or `$20`, and more than a few grades."""
    found = [_MEASURE.fullmatch(word) for word in set(words)]
    units = {each and each.groups() for each in found}
    varied = len(found) > FEW_NUMBERS or any(re.search(r"\d[.,]\d", each[0]) for each in found if each)
    return len(units) == 1 and None not in units and varied


def _check_words(sheet: Sheet, name: str, is_input: bool) -> None:
    """Refuse to make categories of numbers with a slip among them, of measures, or of free text."""
    counts, column = Counter(sheet.filled(name).tolist()), sheet.number(name)
    words = {word: count for word, count in counts.items() if kind_of(word) is not Kind.NUMBER}
    graded = len(counts) - len(words) <= FEW_NUMBERS and all(count >= REPEATS for count in words.values())
    otherwise = f"If the column holds categories, add --categories {column}"

    def holding(word: str) -> str:
        return f"{sheet.place(sheet.columns[name].tolist().index(word), name)} holds {word[:40]!r}"

    if name in counts and len(counts) > 1 and all(other in sheet.columns[other] for other in sheet.columns):
        raise InputError(f"{holding(name)}; remove the repeated header")
    if words and 2 * sum(words.values()) <= counts.total() and not graded:
        rarest = min(words, key=words.__getitem__)
        raise InputError(f"{holding(rarest)} among numbers; write a number, or ? for none. {otherwise}")
    if _are_measures(list(counts)):
        raise InputError(f"{holding(next(iter(counts)))}; write the numbers without their unit. {otherwise}")
    if is_input and len(counts) > min(MAX_GUESSED_CATEGORIES, max(counts.total() / 2, MAX_GUESSED_CLASSES)):
        raise InputError(
            f"{sheet.source}: {name!r} holds {len(counts):,} different words, such as {next(iter(counts))[:40]!r}; "
            f"leave it out with --ignore {column}. {otherwise}"
        )


def _default_targets(sheet: Sheet, names: list[str], unused: list[str]) -> list[str]:
    """The column headed as the target, or else the last, or the one-hot group that ends with the last."""
    headed = [name for name in names if header_key(name) in TARGET_NAMES]
    last = (headed or names)[-1]
    group = [] if headed else _one_hot_group(sheet, names)
    if len(group) > 2 and all(len(np.unique(sheet.filled(name))) == 2 for name in group):
        return group
    values = sheet.filled(last)
    constant = len(sheet.lines) > 1 and (values == values[0]).all()
    # A last column of one word may be the class of a table cut short, and the numbers before it no target.
    final = list(sheet.columns)[-1]
    if not headed and final in unused and not sheet.is_words(last) and len(set(sheet.filled(final).tolist())) == 1:
        last, constant = final, True
    if constant and not group:
        classes = [name for name in names if name != last and _looks_like_classes(sheet, name)]
        other = next(iter(classes or names))
        raise InputError(
            f"{sheet.source}: {last!r} is the same in every row, so there is nothing to learn from it. Name the "
            f"target, as in --target {sheet.number(other)}"
        )
    if group:
        raise InputError(
            f"{sheet.source}: exactly one of columns {_span(sheet, group)} is on in each row, so they may be the "
            f"class. Give --target {_span(sheet, group)} if they are, or else --target {sheet.number(last)}"
        )
    return [last]


def _span(sheet: Sheet, names: Sequence[str]) -> str:
    numbers = [sheet.number(name) for name in names]
    return (
        f"{numbers[0]}-{numbers[-1]}" if numbers[-1] - numbers[0] == len(numbers) - 1 else ",".join(map(str, numbers))
    )


def _one_hot_group(sheet: Sheet, names: list[str]) -> list[str]:
    """The fewest last columns of which exactly one is on in each row, if they leave an input."""
    levels: set[float] = set()
    for count in range(1, len(names)):
        if sheet.is_words(names[-count]) or len(levels := levels | set(np.unique(sheet.filled(names[-count])))) > 2:
            return []
        if len(levels) < 2:
            continue
        group = names[-count:]
        on = np.column_stack([sheet.columns[name] for name in group])[~sheet.gaps(group)] == max(levels)
        if (on.sum(axis=1) > 1).any():
            return []
        if is_one_hot(on):
            return group if on.any(axis=0).sum() > 1 else []
    return []


def _looks_like_classes(sheet: Sheet, name: str) -> bool:
    kinds = len(np.unique(sheet.filled(name)))
    return 1 < kinds <= len(sheet.lines) / 2 and sheet.task([name]) == "classifier"


def _doubts(sheet: Sheet, inputs: list[str], targets: list[str], guessed: bool) -> list[str]:
    """Sentences on the choices that could well be wrong."""
    first, doubts = inputs[0], []
    numbered = len(inputs) > 1 and len(sheet.lines) > 2 and sheet.number(first) == 1 and not sheet.is_words(first)
    if numbered and counts_up(sheet.columns[first]):
        doubts.append(f"{first!r} counts upwards. If it only numbers the rows, add --ignore 1.")
    if guessed and len(targets) > 1:
        doubts.append(f"Exactly one of columns {_span(sheet, targets)} is on in each row, so they are the class.")
    elif guessed and header_key(targets[0]) not in TARGET_NAMES and len(inputs) > 1:
        words = [name for name in inputs + targets if sheet.is_words(name)]
        alone = len(words) == 1 if words else not any(_looks_like_classes(sheet, n) for n in inputs[1:] + targets)
        if alone and (other := words[0] if words else first) in inputs and _looks_like_classes(sheet, other):
            doubts.append(f"The target is the last column. If it is {other!r}, add --target {sheet.number(other)}.")
    elif len(targets) == 1:
        group = _one_hot_group(sheet, [name for name in sheet.columns if name in {*inputs, *targets}])
        if len(group) > 2 and targets[0] in group:
            span = _span(sheet, group)
            doubts.append(f"Columns {span} are one-hot, so the inputs give the target away. Try --target {span}.")
    return doubts


def match_columns(sheet: Sheet, known: Columns | None, width: int) -> tuple[Columns, Sheet]:
    """Where a model's inputs, and its targets if they are there, stand in another table: by name, or else by place."""
    inputs, targets, remarks = _matches(sheet, known, width)
    own = dict(zip(known.inputs, inputs, strict=True)) if known else {}
    categories = {own[name]: words for name, words in known.categories.items()} if known else {}
    extra = [repr(name) for name in sheet.columns if name not in {*inputs, *targets}]
    sheet = sheet.noting([f"{some(extra)}, which the model does not take"] * bool(extra), remarks)
    return Columns(tuple(sheet.columns), tuple(inputs), tuple(targets), categories), sheet


def _matches(sheet: Sheet, known: Columns | None, width: int) -> tuple[list[str], list[str], list[str]]:
    names, remarks = list(sheet.columns), []
    width = len(known.inputs) if known else width
    if known and sheet.headed and known.inputs[-1] != f"column {known.names.index(known.inputs[-1]) + 1}":
        inputs, targets = ([x for x in map(sheet.find, part) if x] for part in (known.inputs, known.targets))
        if len(inputs) == width:
            return inputs, targets if len(targets) == len(known.targets) else [], []
        missing = next(name for name in known.inputs if not sheet.find(name))
        if inputs or targets:
            raise InputError(
                f"{sheet.source} has no column {missing!r}, which the model needs; add it, or mend its header"
            )
        remarks = [
            f"{sheet.source} has other headers than the model's, such as {missing!r}; columns go by their order."
        ]
    if known and len(names) == len(known.names):
        own = dict(zip(known.names, names, strict=True))
        return [own[name] for name in known.inputs], [own[name] for name in known.targets], remarks
    if len(names) > width and not (known and known.categories):
        names = [name for name in names if not sheet.is_words(name)]
    if len(names) != width:
        also = f", or all {len(known.names)} that it was trained on" if known and len(known.names) > width else ""
        raise InputError(f"{sheet.source} has {counted(len(names), 'input')}; give the model's {width}{also}")
    return names, [], remarks
