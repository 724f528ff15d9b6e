import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopnet
from hopnet.feedforward.holdout import held_out
from hopnet.feedforward.models import MODELS

X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
seeds = st.integers(0, 10**6)


def test_mcculloch_pitts_neurons_are_gates():
    assert hopnet.mcculloch_pitts(X, 2).tolist() == [0, 0, 0, 1]
    assert hopnet.mcculloch_pitts(X, 1).tolist() == [0, 1, 1, 1]
    assert hopnet.mcculloch_pitts(X, 1, inhibitory=[1]).tolist() == [0, 0, 1, 0]
    assert hopnet.mcculloch_pitts(X, 0, inhibitory=[0, 1]).tolist() == [1, 0, 0, 0]
    with pytest.raises(hopnet.InputError, match="0 and 1"):
        hopnet.mcculloch_pitts([1, -1], 1)


@given(seeds)
def test_the_perceptron_is_its_rule_and_separates_what_a_plane_can(seed):
    x = np.vstack([np.random.default_rng(seed).integers(-3, 4, (10, 3)), [[3, 0, 0], [-3, 0, 0]]])
    t = (x @ [2, -1, 1] > 0.5).astype(int)
    model, weights = hopnet.Perceptron().fit(x, t), np.zeros(4)
    for _ in model.curve_:
        for row, target in zip(np.c_[x, np.ones(12)], t, strict=True):
            weights += (target - int(weights @ row > 0)) * row
    assert model.layers_.flat().tolist() == weights.tolist()
    assert (model.stopped_, model.score(x, t), model.notes) == ("error goal", 1, ())


def test_the_perceptron_says_why_it_cannot_learn_xor():
    model = hopnet.Perceptron(epochs=20).fit(X, [0, 1, 1, 0])
    assert model.stopped_ == "epoch limit" and "no plane" in model.notes[0]


def test_the_delta_rule_reaches_least_squares():
    random = np.random.default_rng(0)
    x, t = random.normal(size=(30, 3)) + 1, random.normal(size=30)
    model = hopnet.DeltaRegressor(batch="all").fit(x, t)
    assert model.layers_.flat() == pytest.approx(np.linalg.lstsq(np.c_[x, np.ones(30)], t)[0], abs=1e-8)


def test_hebb_sums_the_products_of_inputs_and_outputs():
    model = hopnet.HebbRule(rate=0.5).fit(2 * X - 1, [-1, -1, -1, 1])
    assert model.layers_.flat().tolist() == [1, 1, -1]
    assert model.predict(2 * X - 1).tolist() == [-1, -1, -1, 1]


def test_competition_finds_the_clusters_means():
    random = np.random.default_rng(0)
    clusters = random.normal(size=(3, 20, 2)) + np.array([[0, 0], [20, 0], [0, 20]])[:, None]
    model = hopnet.Kohonen(3, epochs=30).fit(clusters.reshape(-1, 2))
    assert model.weights_[model.predict(clusters[:, 0])] == pytest.approx(clusters.mean(axis=1), abs=0.2)


@pytest.mark.parametrize(("radius", "ordered"), [(None, True), (0, False)])
def test_the_neighbourhood_orders_a_line(radius, ordered):
    steps = np.diff(hopnet.Kohonen(8, radius=radius, epochs=20).fit(np.linspace(0, 1, 100)).weights_[:, 0])
    assert (len(set(np.sign(steps))) == 1) == ordered


def test_a_grid_unfolds_over_a_square():
    sheet = hopnet.Kohonen(epochs=20).fit(np.random.default_rng(0).random((400, 2))).weights_.reshape(5, 5, 2)
    sides = np.stack([np.diff(sheet, axis=0)[:, :-1], np.diff(sheet, axis=1)[:-1]], axis=-1)
    assert len(np.unique(np.sign(np.linalg.det(sides)))) == 1


def test_art_by_hand_and_it_keeps_its_categories():
    x = [[1, 1, 0, 0], [0, 0, 1, 1], [1, 1, 1, 0]]
    assert hopnet.ART1(0.6).fit_predict(x).tolist() == [0, 1, 0]
    model = hopnet.ART1(0.9).fit(2 * np.array(x) - 1)
    assert model.predict([*x, [1, 0, 0, 1]]).tolist() == [0, 1, 2, -1]
    assert model.partial_fit([1, 0, 0, 1]).predict([*x, [1, 0, 0, 1]]).tolist() == [0, 1, 2, 3]


@given(seeds, st.floats(0, 1))
def test_art_settles_with_each_sample_matching_its_template(seed, vigilance):
    x = np.random.default_rng(seed).integers(0, 2, (12, 7))
    x = x[x.any(axis=1)]
    model = hopnet.ART1(vigilance).fit(x)
    templates = model.weights_[model.predict(x)]
    assert model.stopped_ == "stable"
    assert (templates <= x).all() and (templates.sum(axis=1) >= vigilance * x.sum(axis=1) - 1e-9).all()


@pytest.mark.parametrize("kind", MODELS)
def test_every_learner_is_reproducible_and_leaves_arrays_alone(kind):
    random = np.random.default_rng(0)
    x, y = np.c_[random.integers(0, 2, (300, 4)), np.ones(300)], random.integers(0, 2, 300).astype(float)
    before = x.copy(), y.copy()
    model = kind(epochs=2).fit(x, y)
    assert np.array_equal(x, before[0]) and np.array_equal(y, before[1]) and x.flags.writeable and y.flags.writeable
    assert kind(epochs=2).fit(x.astype(np.int8), y).learned() == model.learned()
    if getattr(model, "shuffle", hasattr(model, "seed")):
        assert kind(epochs=2, seed=1).fit(x, y).learned() != model.learned()
    with pytest.raises(hopnet.InputError, match="transpose"):
        model.predict(x.T)
    with pytest.raises(hopnet.InputError, match="call fit first"):
        kind().predict(x)


def test_a_holdout_takes_its_share_of_each_class_and_never_the_whole_of_one():
    classes = np.repeat([0, 1, 2, 3], [40, 20, 1, 1])
    for seed in range(3):
        assert np.bincount(classes[held_out(classes, 0.5, True, seed)], minlength=4).tolist() == [20, 10, 0, 0]
