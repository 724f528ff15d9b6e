import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopnet
from tests import oracle


@given(
    st.integers(0, 10**6),
    st.sampled_from(["bipolar", "binary"]),
    st.sampled_from(list(oracle.FUNCTIONS)),
    st.sampled_from([1e-5, 1e-9]),
)
def test_each_run_agrees_with_scipy(seed, levels, activation, tolerance):
    random = np.random.default_rng(seed)
    network, u0, gains = (
        oracle.random_network(random, 5, False, levels),
        random.normal(size=(4, 5)),
        random.uniform(1, 4, 4),
    )
    ends = hopnet.integrate_many(network, u0=u0, gain=gains, activation=activation, duration=2, tolerance=tolerance)
    for start, gain, final in zip(u0, gains, ends.final, strict=True):
        truth = oracle.outputs(network.weights, network.thresholds, gain, start, [0, 2], levels, activation)[-1]
        assert final == pytest.approx(truth, abs=1000 * tolerance)


def test_one_start_serves_many_gains():
    ends = hopnet.integrate_many(hopnet.Network([[0, 1], [1, 0]]), [1, 1], gain=[1.4, 2, 10, 100], activation="atan")
    assert ends.final[:, 0] == pytest.approx([0.572873, 0.742019, 0.957746, 0.995931], abs=1e-4)
    assert ends.settled.all()
    assert ends.time.max() < 50


def test_many_blocks_keep_their_order():
    cues = np.random.default_rng(0).choice([-1.0, 1.0], (3000, 16))
    assert np.array_equal(np.sign(hopnet.integrate_many(hopnet.Network(np.eye(16)), cues).final), cues)


def test_an_oscillator_is_not_settled():
    assert not hopnet.integrate_many(hopnet.Network(-np.roll(np.eye(3), 1, axis=0)), [1, 1, -1], gain=5).settled.any()
