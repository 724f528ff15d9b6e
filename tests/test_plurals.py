"""No message or page can say "1 neurons"."""

import ast
import re
from itertools import pairwise
from pathlib import Path

import pytest

import hopnet
from hopnet.units import counted, plural

PACKAGE = Path(hopnet.__file__).parent
NOUNS = (
    *("array", "attractor", "binary variable", "bit", "board", "capture", "channel", "city", "class"),
    *("column", "corner", "cycle", "distance", "edge", "entry", "epoch", "fixed point", "gain", "gap", "input"),
    *("layer", "line", "name", "neuron", "number", "output", "package", "part", "pattern", "pixel", "point", "probe"),
    *("reading", "resistor", "row", "run", "sample", "signal", "spin", "start", "state", "step", "sweep", "target"),
    *("time constant", "unit", "value", "vertex", "weight resistor"),
)
PLURAL = re.compile(rf" ({'|'.join(map(plural, NOUNS))})\b")
NO_COUNT = re.compile(
    r"[A-Z_]{3,}|\.join\(|place_of|\.(kind|name|weight|path|source|levels|series)$|^(name|line|path|word|subject)$|^spread\["
)
"""Constants, none of which is 1, and values that are words."""
PAST_A_LIMIT = re.compile("limit|more than|too many|above the|at most")


def bare_counts(source):
    """The values in f-strings that a plural noun follows, with that noun."""
    for text in ast.walk(ast.parse(source)):
        if isinstance(text, ast.JoinedStr) and not PAST_A_LIMIT.search(ast.unparse(text)):
            for value, after in pairwise(text.values):
                found = isinstance(after, ast.Constant) and PLURAL.match(after.value)
                if found and isinstance(value, ast.FormattedValue) and not NO_COUNT.search(ast.unparse(value.value)):
                    yield value, found[1]


def test_every_count_before_a_noun_goes_through_counted():
    assert [noun for _, noun in bare_counts('f"{size:,} neurons of {MAX_SIZE} rows"')] == ["neurons"]
    found = [
        f"{path.relative_to(PACKAGE)}:{value.lineno} {noun}"
        for path in PACKAGE.rglob("*.py")
        for value, noun in bare_counts(path.read_text("utf-8"))
    ]
    for path in PACKAGE.rglob("*.html"):
        found += [f"{path.name} {noun}" for noun in re.findall(r"\}\}" + PLURAL.pattern, path.read_text("utf-8"))]
    assert not found


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((1, "city"), "1 city"),
        ((0, "city"), "0 cities"),
        ((2000, "array"), "2,000 arrays"),
        ((2, "vertex"), "2 vertices"),
        ((3, "class"), "3 classes"),
        ((1.0004, "time constant", ".3g"), "1 time constant"),
        ((1.5, "time constant", ".3g"), "1.5 time constants"),
    ],
)
def test_a_noun_agrees_with_the_number_as_it_is_printed(arguments, text):
    assert counted(*arguments) == text
