"""A large board's runs fold its attenuators into plain resistors. Decks for the user never do."""

import re

import numpy as np
import pytest

import hopnet
from hopnet.engines.spice.deck import write_deck
from hopnet.engines.spice.engine import run_vectors, transient_of
from hopnet.engines.spice.folding import MOST_UNFOLDED
from hopnet.units import quantity


def weak_weights(size):
    """Weights over five decades, so that most neurons have two weak lines; input weights like them; and a cue."""
    random = np.random.default_rng(0)
    weights = random.standard_normal((size, size + 1)) * 10 ** random.uniform(-5, 0, (size, size + 1))
    return weights[:, 1:] + np.eye(size) / 2, weights[:, :1], random.choice([-1.0, 1.0], size)


@pytest.mark.ngspice
@pytest.mark.parametrize("parts", [{}, {"opamp": "MCP6004", "topology": "passive", "sigmoid": "rail"}], ids=str)
def test_a_folded_deck_has_the_waveforms_and_the_supply_current_of_the_one_with_every_part(parts, monkeypatch):
    monkeypatch.setattr("hopnet.engines.spice.folding.MOST_UNFOLDED", 0)
    weights, fed, cue = weak_weights(10)
    board = hopnet.design(weights, input_weights=fed, **parts).with_value("RK1", "100k")
    whole = hopnet.netlist(board, cue, inputs=0.7, duration=6, metered=True)
    folded = write_deck(board, whole.run)
    assert (" weak1" in whole.text, " weaki" in whole.text, " weak" in folded.text) == (True, True, False)
    time, found = np.linspace(0, 6, 60), []
    for deck in (whole, folded):
        run = transient_of(deck, vectors := run_vectors(deck))
        found.append(([np.interp(time, run.time, each) for each in run.potentials.T], vectors["vcc#branch"][-1]))
    assert np.array(found[1][0]) == pytest.approx(np.array(found[0][0]), abs=1e-3)
    assert np.array(found[1][0])[:, -1] == pytest.approx(np.array(found[0][0])[:, -1], abs=1e-4)
    assert found[1][1] == pytest.approx(found[0][1], rel=0.005)


def test_netlist_writes_every_resistor_as_fitted_and_a_run_says_that_its_deck_does_not():
    weights, _, cue = weak_weights(MOST_UNFOLDED + 1)
    board = hopnet.design(weights)
    deck = hopnet.netlist(board, cue, duration=1)
    cards = {line.split()[0]: line.split()[1:4] for line in deck.text.splitlines() if re.match(r"R[WK]", line)}
    fitted = [part for part in board.parts() if re.match(r"R[WK]", part.reference)]
    assert len(cards) == len(fitted)
    for part in fitted:
        *nets, ohms = cards[part.reference]
        assert tuple(nets) == part.nets
        assert quantity(ohms.replace("Meg", "M"), "ohms", "") == pytest.approx(part.device.ohms)
    ran = hopnet.compare(board, cue, duration=1, engine="fast").deck
    assert (deck.folded, ran.folded) == (False, True)
    assert "hopnet netlist writes every part" in ran.text.replace("\n* ", " ")
    for each in (deck, ran):  # neither counts as an edited circuit
        assert hopnet.simulate(each, engine="ode").time[-1] == 1
