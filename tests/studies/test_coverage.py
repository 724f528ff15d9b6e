"""What the test plan takes each resistor to add to its neuron's field."""

import numpy as np
import pytest

import hopnet
from hopnet.studies.bench.coverage import Coverage


@pytest.mark.parametrize("leak", [1, 2])
def test_a_factored_boards_inputs_add_up_to_its_weights_whatever_the_leaks(leak):
    memory = hopnet.store(np.random.default_rng(0).choice([-1, 1], (2, 24)))
    board = hopnet.design(memory, synapses="factored", series="exact", gain=8, leaks=[leak] * 24)
    inputs, transfer = Coverage(board, np.empty(0), np.empty(0)).inputs, board.conductances.relays.transfer
    through_relays = inputs[:, 24 : 24 + len(transfer)] @ transfer
    assert inputs[:, :24] + through_relays == pytest.approx(memory.weights, abs=2e-3)
