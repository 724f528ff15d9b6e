import gc
import itertools
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import hadamard
from scipy.optimize import linprog

import hopnet
from hopnet.memory import holding
from tests.discrete.plain import seeds

RULES = ["hebb", "pseudo-inverse", "orthogonal", "storkey", "delta", "margin"]
OVERLOAD = [[-1, 1, 1, 1], [-1, -1, 1, 1], [-1, 1, 1, -1]]


def drawn(seed, count, size):
    return np.random.default_rng(seed).choice([-1, 1], (count, size))


patterns = st.builds(drawn, seeds, st.integers(1, 6), st.integers(2, 16))


@given(patterns)
def test_hebb_is_its_formula_and_its_condition_for_stability_holds(p):
    count, size = p.shape
    memory = hopnet.store(p, "hebb")
    assert memory.weights == pytest.approx((p.T @ p - count * np.eye(size)) / size)
    assert memory.margins == pytest.approx([min(x * (memory.weights @ x)) for x in p])
    assert memory.stable[np.abs(p @ p.T).sum(axis=1) - size < size - count].all()


@given(st.sets(st.integers(0, 15), min_size=1, max_size=15))
def test_hebb_holds_orthogonal_patterns(rows):
    assert hopnet.store(hadamard(16)[list(rows)], "hebb").margins == pytest.approx(1 - len(rows) / 16)


def test_overload_loses_the_third_pattern_and_says_why():
    memory = hopnet.store(OVERLOAD, "hebb")
    assert not memory.stable[2]
    assert hopnet.recall(memory, OVERLOAD[2]).state.tolist() == OVERLOAD[0]
    assert "Pattern 3 is not stable: it is too like pattern 1, with which it shares 3 of 4 neurons." in memory.notes
    assert "pseudo-inverse" in memory.notes[-1]


@given(patterns)
def test_the_pseudo_inverse_takes_dependent_patterns(p):
    memory = hopnet.store(np.vstack([p, -p[:1]]), "pseudo-inverse")
    assert memory.weights == pytest.approx(np.linalg.pinv(p, 1e-10) @ p, abs=1e-9)
    assert memory.stable.all()


@given(patterns, st.floats(-0.9, 10))
def test_the_orthogonal_rule_makes_each_pattern_its_own_field(p, a):
    memory, rank = hopnet.store(p, "orthogonal", a=a), np.linalg.matrix_rank(p - p[-1])
    assert p @ memory.weights.T - memory.thresholds == pytest.approx(p)
    assert np.linalg.eigvalsh(memory.weights) == pytest.approx([-a] * (p.shape[1] - rank) + [1] * rank, abs=1e-9)


@given(patterns)
def test_storkey_is_its_formula(p):
    size = p.shape[1]
    weights = np.zeros((size, size))
    for x in p:
        h = [
            [sum(weights[i, k] * x[k] for k in range(size) if k not in (i, j)) for j in range(size)]
            for i in range(size)
        ]
        for i, j in itertools.permutations(range(size), 2):
            weights[i, j] += (x[i] * x[j] - x[i] * h[j][i] - h[i][j] * x[j]) / size
    assert hopnet.store(p, "storkey").weights == pytest.approx(weights)


def test_the_delta_rule_holds_what_hebb_cannot():
    p = drawn(0, 20, 40)
    weights = hopnet.store(p, "delta").weights
    assert not hopnet.store(p, "hebb").stable.any()
    assert (p * (p @ weights)).min() >= 0.5
    assert np.array_equal(weights, weights.T) and not weights.diagonal().any()


def test_the_wells_010_and_111_get_the_best_margin():
    memory = hopnet.store([[0, 1, 0], [1, 1, 1]], "margin")
    # The margin's six inequalities, written out in w12, w13, w23 and the three thresholds.
    holds = [[-1, 0, 0, 1, 0, 0], [0, 0, 0, 0, -1, 0], [0, 0, -1, 0, 0, 1]]
    holds += [[1, 1, 0, -1, 0, 0], [1, 0, 1, 0, -1, 0], [0, 1, 1, 0, 0, -1]]
    best = linprog([0] * 6 + [-1], np.c_[-np.array(holds), np.ones(6)], np.zeros(6), bounds=(-1, 1)).x[-1]
    assert memory.margins.min() == pytest.approx(best) == 0.5
    assert max(np.abs(memory.weights).max(), np.abs(memory.thresholds).max()) <= 1
    assert sorted(hopnet.states(memory).fixed_points.tolist()) == [[0, 1, 0], [1, 1, 1]]


@pytest.mark.parametrize("rule", ["margin", "delta"])
def test_impossible_wells_say_so(rule):
    with pytest.raises(hopnet.InputError, match=r"impossible.*differ only at neuron 3"):
        hopnet.store([[0, 1, 0], [0, 1, 1]], rule)


@pytest.mark.parametrize("rule", RULES)
def test_alike_patterns_never_fail_without_a_reason(rule):
    alike = np.tile(drawn(1, 1, 12), (3, 1)) * (1 - 2 * np.eye(3, 12))
    alike[0] = alike[1] * (1 - 2 * np.eye(12)[5])
    try:
        reason = " ".join(hopnet.store(alike, rule).notes)
    except hopnet.InputError as error:
        reason = str(error)
    assert any(cause in reason for cause in ("too like", "differ only at", "self-feedback holds a wrong bit"))


@pytest.mark.parametrize("low", [-1, 0])
def test_pairs_are_recalled_both_ways(low):
    x, y = hadamard(8)[1:4], hadamard(4)[1:]
    memory, pairs = hopnet.associate(x.clip(low), y.clip(low)), np.hstack([x, y]).clip(low)
    assert np.array_equal(memory.with_levels("bipolar").weights[8:, :8], y.T @ x)
    assert np.array_equal(hopnet.recall_pair(memory, x.clip(low)).state, pairs)
    assert np.array_equal(hopnet.recall_pair(memory, y.clip(low), "y").state, pairs)
    assert hopnet.design(memory).network is memory


@pytest.mark.parametrize("rule", RULES)
def test_zeros_and_ones_give_the_same_memory_in_binary_levels(rule):
    p = hadamard(16)[[1, 6, 11]]
    memory, cues = hopnet.store(p > 0, rule), (p * (1 - 2 * np.eye(3, 16)) > 0).astype(int)
    assert memory.levels == "binary"
    assert np.array_equal(hopnet.recall(memory, cues).state, p > 0)
    assert np.array_equal(hopnet.store(p > 0, rule, levels="bipolar").weights, hopnet.store(p, rule).weights)


@pytest.mark.parametrize("kind", [np.int8, np.uint8, np.float16, bool])
def test_narrow_types_do_not_overflow(kind):
    ones = np.ones((3000, 300), kind)
    assert hopnet.store(ones, "hebb").weights[0, 1] == 10
    network = hopnet.Network(np.full((300, 300), 127, np.int8))
    assert hopnet.recall(network, ones[0]).energy == -127 * 300**2 / 2


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("low", [-1, 0])
def test_adding_patterns_keeps_the_earlier_ones_and_changes_no_array(rule, low):
    p = drawn(4, 3, 24).clip(low).astype(float)
    before, first = p.copy(), hopnet.store(p[:1], rule)
    grown, whole = first.add(p[1]).add(p[2:]), hopnet.store(p, rule)
    assert grown.weights == pytest.approx(whole.weights) and grown.thresholds == pytest.approx(whole.thresholds)
    assert grown.stable.tolist() == [True] * 3 and len(first.patterns) == 1
    assert np.array_equal(p, before) and p.flags.writeable and not np.shares_memory(p, whole.patterns)


def test_rows_are_patterns_and_a_transposed_table_is_remarked_on():
    p = drawn(0, 3, 20)
    assert hopnet.store(p).size == 20
    assert "transpose" in hopnet.store(p.T).notes[-1]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ([[1, 0, -1]], {}, "both -1"),
        ([[1, 255]], {}, "row 1, column 2 is 255"),
        (np.ones((1, 10_001)), {}, "10,000"),
        ([[1, -1]], {"rule": "heb"}, "Did you mean 'hebb'"),
        ([[1, -1]], {"rule": "hebb", "bound": 1}, "no setting 'bound'"),
    ],
)
def test_bad_patterns_are_named(given, options, message):
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.store(given, **options)


def test_a_memory_is_simulated_once_at_each_gain_and_is_not_kept_alive(monkeypatch):
    gains, simulate = [], holding._simulate
    monkeypatch.setattr(holding, "_simulate", lambda *given: gains.append(given[1].gain) or simulate(*given))
    memory = hopnet.store([[1, 1, 1, -1, -1, -1], [1, -1, 1, -1, 1, -1]])
    assert "low gain" not in str(hopnet.design(memory).findings)
    assert gains == [4]
    alive = weakref.ref(memory)
    del memory
    gc.collect()
    assert alive() is None
