"""Pages and sentences say what they show, on the screen and on paper."""

import re
from pathlib import Path

import numpy as np
import pytest

import hopnet
import hopnet.report
from hopnet.report.wording import equation_text, scattered_part_text
from hopnet.report.yields import YieldReport
from hopnet.studies.yields.study import Share

WEIGHTS = [[0, 1, -0.5], [1, 0, 0.25], [0.75, 0.25, 0]]


@pytest.mark.parametrize(
    ("reference", "options", "text"),
    [
        ("RW3_1", {}, "resistor for the weight from neuron 1 to neuron 3, W[3,1] = 0.75"),
        ("RCA2", {}, "resistor in neuron 2's sigmoid: collector load"),
        ("U1A", {}, "op-amp's offset in neuron 1: integrator"),
        ("RNF1", {}, "resistor, shared by all neurons: negative reference, feedback"),
        ("temperature", {}, "the board's temperature"),
        ("RN3_1", {"synapses": "memristor"}, "memristor that takes from the weight from neuron 1 to neuron 3"),
    ],
)
def test_a_critical_part_is_said_in_words(reference, options, text):
    assert scattered_part_text(hopnet.design(WEIGHTS, **options), reference) == text


@pytest.mark.parametrize("options", [{}, {"synapses": "memristor", "sigmoid": "diode"}])
def test_every_part_that_a_yield_can_name_has_words(options):
    board = hopnet.design(hopnet.store([[1, 1, -1, -1, 1, -1], [1, -1, 1, -1, 1, 1]]), **options)
    trials = hopnet.yield_study(board, boards=2, damage=0).trials
    groups = trials.deviates([0]).items()
    names = {trials.part_name(group, k) for group, values in groups for k in range(values[0].size)} - {None}
    vague = {name for name in names if scattered_part_text(board, name).startswith(("the board's", "part"))}
    assert vague == {"temperature"}


def test_a_yield_says_what_its_parts_are_and_when_better_resistors_would_not_help():
    design = hopnet.load("four-neurons")
    study = hopnet.yield_study(design.board, boards=60, damage=2)
    assert study.share.value < 0.8  # such a cue is as near to one pattern as to the other

    def said(passing):
        curve = {0.001: Share(passing, 50)}
        return "\n".join(YieldReport(design, study, {}, curve, {"RW1_2": -1.2}, {}, ()).lines())

    assert re.search("RW1_2 +1.2 too low +resistor for the weight from neuron 2 to neuron 1", said(25))
    assert "within 0.1% the yield is 50%" in said(25)
    assert "Better resistors" not in said(50)


def test_the_equation_on_the_page_has_the_networks_own_terms():
    def written(noisy=False, **own):
        return equation_text(hopnet.CHNN(WEIGHTS, **own), noisy).replace("\N{MINUS SIGN}", "-")

    assert written() == "τ du/dt = -u + W v - θ"
    whole = written(True, leaks=[1, 2, 1], capacitances=[2, 1, 1], input_weights=[1, 0, 0])
    assert whole == "capacitance τ du/dt = -leak u + W v - θ + B s(t) + noise"


def test_a_boards_mark_is_not_hidden_by_the_equations_dot_in_an_orbit_diagram():
    result = hopnet.orbits(hopnet.design([[1.2, -1.5], [1.5, 1.2]]), "W1_1", [1, 2])
    upper, lower = result.plot().axes
    sizes = {line.get_marker(): line.get_markersize() for line in upper.lines if len(line.get_xdata())}
    assert sizes["_"] > 1.5 * sizes["o"]
    assert np.ptp(lower.get_ylim()) > 0.02


def test_a_row_of_headings_is_a_tables_head_which_print_repeats_and_keeps_with_the_rows():
    for name in ("run", "yield", "inference", "dynamics", "bring-up"):
        text = (Path(hopnet.report.__file__).with_name("templates") / f"{name}.html").read_text("utf-8")
        rows = re.findall("<tr.*?</tr>", re.sub("<thead>.*?</thead>", "", text, flags=re.DOTALL), re.DOTALL)
        assert [row for row in rows if "<td" not in row and "cells(" not in row] == []


def test_a_converters_sheet_gives_the_bit_order_and_fits_the_screen_and_the_page(browse, tmp_path):
    page = browse(hopnet.save_project(hopnet.load("converter"), tmp_path, engine="fast").bring_up)
    assert "Neuron 1 is the least significant bit" in page.inner_text("body")
    too_wide = """[...document.querySelectorAll('table')]
        .map(table => table.offsetWidth - table.parentElement.clientWidth).filter(excess => excess > 0)"""
    assert page.evaluate(too_wide) == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins
    assert page.evaluate(too_wide) == []
    assert page.evaluate("getComputedStyle(document.querySelector('table')).breakInside") == "avoid"


def test_a_network_that_rests_gets_words_in_place_of_empty_plots():
    portrait, section, power, _ = hopnet.dynamics([[0, 1], [1, 0]], u0=[0.3, 0.1]).plot().axes
    assert portrait.lines[0].get_marker() == "o"
    assert all("comes to rest" in axes.texts[0].get_text() and not axes.axison for axes in (section, power))
