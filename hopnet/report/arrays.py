"""An array study as a table, and as lines for the terminal."""

from collections.abc import Iterator

from hopnet.export.lists import csv_text
from hopnet.studies.arrays import ArrayStudy, value_text
from hopnet.units import counted


def study_table(study: ArrayStudy) -> str:
    """A row for each point."""
    rows = (
        (name, value, kind, point.share.value, *point.share.interval, point.weight_error, point.cost)
        for name, curve in study.curves.items()
        for kind, points in curve.series.items()
        for value, point in zip(curve.values, points, strict=True)
    )
    return csv_text(("figure", "value", "programming", "yield", "low", "high", "weight_error", "cost"), rows)


def study_lines(study: ArrayStudy) -> Iterator[str]:
    """The share of the arrays that succeed, in a small table for each figure."""
    count = next(iter(study.curves.values())).plain[0].share.boards
    yield f"Where not varied: {str(study.board.options.memristor).rpartition(',')[0]}."
    yield f"The share of {counted(count, 'array')} that succeeded:"
    for name, curve in study.curves.items():
        yield f"{name:18}" + "".join(f"{value_text(name, value):>8}" for value in curve.values)
        for kind, points in zip(
            ("compensated", "not compensated", "flawless array"), curve.series.values(), strict=True
        ):
            yield f"  {kind:16}" + "".join(f"{point.share.value:8.0%}" for point in points)
