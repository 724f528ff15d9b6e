"""What people read counts from 1, and what programs index with from 0; the JSON key `neuron` is the option's number."""

import csv

import numpy as np
import pytest

import hopnet

# Only neuron 3 moves, and its inputs then cancel.
LAST_IS_ODD = "2,0,0\n0,2,0\n1,-1,0\n"
START = ("--start", "1,1,1")


@pytest.mark.parametrize(
    "arguments",
    [
        ("ac", "two-neurons", "--hertz", "10:100"),
        ("noise", "two-neurons", "--hertz", "10:100"),
        ("orbits", "two-neurons", "--vary", "gain", "--values", "2,3", "--engine", "ode"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_key_neuron_repeats_the_option(command, arguments):
    assert command(*arguments, "--neuron", 2, "--json").json["neuron"] == 2


def test_other_keys_are_indices_and_sentences_count_from_one(command, folder):
    (folder / "w.csv").write_text(LAST_IS_ODD)
    figures = hopnet.load("w.csv", start=[1, 1, 1], ideal=True).compare(engine="fast").to_dict()
    worst = int(np.argmax(figures["error_by_neuron"]))
    assert (figures["max_error_neuron"], figures["undecided"]["ode"]) == (worst, [2])
    assert f"on neuron {worst + 1}," in " ".join(figures["verdict"]["details"])
    assert "neuron 3 undecided" in figures["verdict"]["headline"]
    swept = command("sweep", "w.csv", *START, "--gains", "10", "--engine", "ode", "--json").json
    assert swept["obstacles"] == [{"zero field": [2]}]


def test_a_tour_is_printed_and_drawn_from_one_and_stored_from_zero():
    found = hopnet.solve(hopnet.TSP([[0, 0], [1, 0], [1, 1], [0, 1.5]]), runs=2)
    tour = found.to_dict()["tour"]
    assert sorted(tour) == [0, 1, 2, 3]
    assert str(found.best) == "a tour of length 4.61803: " + " -> ".join(str(city + 1) for city in tour)
    drawn, matrix = found.plot().axes[:2]
    assert [text.get_text() for text in drawn.texts] == ["1", "2", "3", "4"]
    assert matrix.get_xlim() == (0.5, 4.5)


def test_a_yields_table_counts_patterns_from_one(command, folder):
    (folder / "d.toml").write_text("format = 2\npatterns = [[1, 1, -1, -1], [1, -1, 1, -1]]\n")

    def patterns(*cue):
        assert command("yield", "d.toml", *cue, "--boards", 4, "--confirm", 0, "--no-curves", "-o", "out").status == 0
        with (folder / "out/boards.csv").open() as table:
            return [(row["board"], row["pattern"]) for row in csv.DictReader(table)]

    assert patterns("--damage", 0) == [("0", "1"), ("1", "2"), ("2", "1"), ("3", "2")]
    assert {pattern for _, pattern in patterns("--start", "1,-1,1,-1")} == {"2"}
