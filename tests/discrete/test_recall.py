import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopnet
from hopnet.discrete.coarse import coarse
from tests.discrete.plain import FOUR, THREE, corners, levels, seeds, swept, symmetric, ties, whole_network

sizes = st.integers(1, 7)


def test_four_neurons():
    assert hopnet.recall(FOUR, [1, 1, -1, 1]).state.tolist() == [1] * 4
    assert hopnet.recall(FOUR, [-1, -1, -1, 1]).state.tolist() == [-1] * 4
    assert hopnet.recall(FOUR, [1, 1, -1, -1], order=[0, 1, 2, 3]).state.tolist() == [-1] * 4
    assert hopnet.recall(FOUR, [1, 1, -1, -1], order=[2, 3, 0, 1]).state.tolist() == [1] * 4


def test_synchronous_recall_reports_its_cycle_and_stops():
    run = hopnet.recall(FOUR, [1, 1, -1, -1], update="synchronous", max_sweeps=1_000_000)
    assert (run.outcome, run.period, run.sweeps) == ("cycle", 2, 2)
    assert sorted(run.cycle.tolist()) == [[-1, -1, 1, 1], [1, 1, -1, -1]]


def test_a_long_cycle_is_found_or_the_limit_is_reported():
    ring, start = hopnet.Network(np.roll(np.eye(30), 1, axis=0)), [1] + [-1] * 29
    assert hopnet.recall(ring, start, update="synchronous").period == 30
    assert hopnet.recall(ring, start, update="synchronous", max_sweeps=10).outcome == "unsettled"


def test_a_negative_diagonal_flips_for_ever():
    run = hopnet.recall(hopnet.Network([[-2]], [-1]), [1])
    assert (run.outcome, sorted(run.cycle.ravel())) == ("cycle", [-1, 1])


def test_three_neurons_end_at_011_in_both_models():
    assert hopnet.recall(THREE, corners(THREE)).state.tolist() == [[0, 1, 1]] * 8
    for corner in corners(THREE):
        assert hopnet.integrate(THREE, corner, gain=50).final == pytest.approx([0, 1, 1], abs=1e-3)


@given(seeds, sizes, levels, ties, st.integers(1, 7))
def test_every_schedule_agrees_with_one_update_at_a_time(seed, size, level, tie, block):
    network, order = whole_network(seed, size, level), np.random.default_rng(seed).permutation(size)
    starts = corners(network)[::5]
    runs = hopnet.recall(network, starts, order=order, block=block, tie=tie)
    for k, start in enumerate(starts):
        path = [start]
        while (after := swept(network, path[-1], order, block, tie)) not in path:
            path.append(after)
        assert {tuple(state) for state in runs[k].cycle} == set(path[path.index(after) :])


@pytest.mark.parametrize("level", ["bipolar", "binary"])
@pytest.mark.parametrize("tie", ["keep", "low", "high"])
def test_a_large_batch_in_single_precision_decides_ties_and_near_ties_exactly(level, tie):
    random = np.random.default_rng(1)
    # Whole numbers of 28 bits: exact in double precision, but their last bits are lost in single precision.
    weights = random.choice([-1, 0, 1], (260, 260), p=[0.02, 0.96, 0.02]) * (2**27 + random.integers(0, 2, (260, 260)))
    network = hopnet.Network(weights, levels=level)
    starts, order = random.choice([network.low, 1], (32, 260)), random.permutation(260)
    assert coarse(network, len(starts)) is not None
    ends = hopnet.recall(network, starts, order=order, tie=tie, max_sweeps=2).state
    for start, end in zip(starts[:4], ends, strict=False):
        assert tuple(end) == swept(network, swept(network, start, order, 1, tie), order, 1, tie)


def test_a_probe_ends_the_same_alone_as_in_a_batch():
    random = np.random.default_rng(2)
    memory, starts = hopnet.store(random.choice([-1, 1], (40, 301)), "hebb"), random.choice([-1, 1], (33, 301))
    runs = hopnet.recall(memory, starts, seed=5)
    for k in range(0, 33, 4):
        alone = hopnet.recall(memory, starts[k], seed=5)
        assert np.array_equal(runs[k].path, alone.path)
        assert (runs[k].outcome, runs[k].sweeps) == ("fixed point", alone.sweeps)


@given(seeds, st.integers(1, 12), levels, ties)
def test_energy_never_rises_and_a_fixed_point_is_reached(seed, size, level, tie):
    random = np.random.default_rng(seed)
    weights, thresholds = symmetric(seed, size, diagonal=1), random.normal(size=size)
    network = hopnet.Network(weights, thresholds, levels=level)
    run = hopnet.recall(network, random.choice([network.low, 1], size), tie=tie, seed=seed)
    assert run.energy == pytest.approx([-x @ weights @ x / 2 + thresholds @ x for x in run.path])
    assert (np.diff(run.energy) <= 1e-12).all()
    assert swept(network, run.state, range(size), 1, tie) == tuple(run.state)


@given(seeds, sizes)
def test_synchronous_periods_follow_the_weights(seed, size):
    def periods(weights, thresholds=None):
        network = hopnet.Network(weights, thresholds)
        return set(hopnet.recall(network, corners(network), update="synchronous").period)

    weights = symmetric(seed, size, diagonal=-1)
    definite = weights @ weights + 0.01 * np.eye(size)
    assert periods(weights, np.random.default_rng(seed).normal(size=size)) <= {1, 2}
    assert (periods(definite), periods(-definite)) == ({1}, {2})


@pytest.mark.parametrize(("tie", "ends"), [(None, [-1, 1]), ("low", [-1, -1]), ("high", [1, 1])])
def test_rounding_noise_does_not_break_a_tie(tie, ends):
    weights = np.diag([0.0, 1, 1, 1])
    weights[0, 1:] = 0.1, 0.2, -0.3
    assert hopnet.recall(hopnet.Network(weights), [[-1, 1, 1, 1], [1, 1, 1, 1]], tie=tie).state[:, 0].tolist() == ends


def test_a_binary_neuron_goes_low_on_a_tie():
    assert hopnet.recall(hopnet.Network([[0]], levels="binary"), [1]).state == 0


def test_a_seed_reproduces_a_run_and_another_does_not():
    network, start = hopnet.Network(symmetric(0, 40)), np.ones(40)
    first, again, other = (hopnet.recall(network, start, seed=seed).path for seed in (3, np.random.default_rng(3), 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_cue_is_neither_changed_nor_shared():
    cue = np.array([1.0, 1, -1, 1])
    run = hopnet.recall(FOUR, cue)
    assert cue.tolist() == [1, 1, -1, 1]
    cue[:] = -1
    assert run.start.tolist() == [1, 1, -1, 1]


@pytest.mark.parametrize(
    ("start", "options", "message"),
    [
        ([1, 1, 0, 1], {}, "only 0 and 1, but the network is bipolar"),
        (np.ones((4, 3)), {}, "transpose"),
        ([1, 1], {}, "4 neurons"),
        ([1, 1, 1, 1], {"order": [1, 2, 3, 4]}, "from 0 in Python"),
        ([1, 1, 1, 1], {"update": "block"}, "block size"),
        ([1, 1, 1, 1], {"update": "synchronus"}, "Did you mean"),
    ],
)
def test_bad_cues_and_schedules_are_named(start, options, message):
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.recall(FOUR, start, **options)
