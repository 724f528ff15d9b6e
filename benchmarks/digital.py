"""Recall against hopfieldkit and hopfieldnetwork, and back-propagation against scikit-learn, on one thread.

Also Hebb's capacity, and the accuracy on scikit-learn's digits.
Run: OMP_NUM_THREADS=1 python -m benchmarks.digital [recall] [epochs] [capacity] [digits]
"""

import sys
import warnings
from dataclasses import replace

import hopfieldkit
import hopfieldnetwork
import numpy as np
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPRegressor

import hopnet
from benchmarks.clock import best_time

LOAD, NOISE, PROBES = 0.05, 0.1, 100


def race(*runners, rounds=5):
    """The best time of each runner. They take turns, so that a busy moment does not fall on one alone."""
    return np.min([[best_time(runner, 2) for runner in runners] for _ in range(rounds)], axis=0)


def recallers(patterns, rule):
    """For each library, a function from probes to their fixed points, with the same weights and random orders."""
    memory, size = hopnet.store(patterns, rule), patterns.shape[1]
    kit, other = hopfieldkit.HopfieldNetwork(size), hopfieldnetwork.HopfieldNetwork(size)
    kit.weights, other.w = memory.weights.copy(), memory.weights.copy()

    def with_hopfieldnetwork(probe):
        other.set_initial_neurons_state(probe.copy())
        other.update_neurons(0, "async", run_max=True)
        return other.S

    return {
        "hopnet": lambda probes: hopnet.recall(memory, probes).state,
        "hopfieldkit": lambda probes: np.array([kit.recall(probe, seed=0) for probe in probes]),
        "hopfieldnetwork": lambda probes: np.array([with_hopfieldnetwork(probe) for probe in probes]),
    }


def recall():
    print(f"Asynchronous recall to a fixed point: {LOAD} n patterns, cues with {NOISE:.0%} wrong")
    for size, rule in ((200, "hebb"), (1000, "hebb"), (1000, "pseudo-inverse")):
        random = np.random.default_rng(size)
        patterns = random.choice([-1.0, 1.0], (round(LOAD * size), size))
        wanted = patterns[np.arange(PROBES) % len(patterns)]
        probes = np.where(
            random.permuted(np.tile(np.arange(size) < NOISE * size, (PROBES, 1)), axis=1), -wanted, wanted
        )
        runners = recallers(patterns, rule)
        right = ", ".join(f"{name} {(run(probes) == wanted).all(axis=1).sum()}" for name, run in runners.items())
        print(f"  {size} neurons, {rule}; exact recalls of {PROBES}: {right}")
        for label, calls in ((f"{PROBES} probes", [probes]), ("one probe", probes[:10, None])):
            works = [lambda run=run, calls=calls: [run(call) for call in calls] for run in runners.values()]
            times = race(*works) / len(calls)
            listed = ", ".join(f"{name} {1e3 * time:.3g} ms" for name, time in zip(runners, times, strict=True))
            print(f"    {label}: {listed}: {times[1:].min() / times[0]:.1f} times the faster peer")


def epoch_times(x, t, hidden, batch):
    epochs = int(np.clip(2000 * batch // len(x), 2, 400 if len(x) < 100 else 60))
    rate = 0.05  # scikit-learn steps along the batch's mean gradient, and hopnet along its sum
    ours = hopnet.BackPropRegressor(
        hidden, activation="logistic", output="linear", rate=rate / batch, momentum=0.5, batch=batch, epochs=epochs,
        scale=False,
    )  # fmt: skip
    double = replace(ours, precision="double")
    theirs = MLPRegressor(
        hidden_layer_sizes=[hidden], activation="logistic", solver="sgd", learning_rate_init=rate, momentum=0.5,
        nesterovs_momentum=False, alpha=0, batch_size=batch, max_iter=epochs, n_iter_no_change=epochs, tol=0,
        random_state=0,
    )  # fmt: skip
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        times = race(lambda: ours.fit(x, t), lambda: double.fit(x, t), lambda: theirs.fit(x, t), rounds=3)
    assert len(ours.curve_) == theirs.n_iter_ == epochs
    if batch == 1:  # only a run of 40,000 updates or more is worth compiling for
        long = replace(ours, epochs=60_000 // len(x), goal=0)
        each = best_time(lambda: long.fit(x, t), 3) / long.epochs
        print(f"  in a run of {long.epochs} epochs, {1e3 * each:.3g} ms each: {times[2] / epochs / each:.1f} times")
    return times / epochs, [np.sqrt(np.mean((model.predict(x) - t) ** 2)) for model in (ours, theirs)]


def epochs():
    print("An epoch of SGD with momentum: logistic hidden units, linear outputs, squared error")
    angles = 2 * np.pi * np.arange(21)[:, None] / 20
    pixels, labels = load_digits(return_X_y=True)
    random = np.random.default_rng(0)
    problems = [
        ("1-6-1", angles, (1 + np.cos(angles[:, 0])) / 2, 6, (1, 7, 21)),
        ("64-32-10", pixels / 16, np.eye(10)[labels], 32, (1, 32, 200, len(pixels))),
        ("8-16-2", random.random((20_000, 8)), random.random((20_000, 2)), 16, (20_000,)),
        ("200-100-5", random.random((4000, 200)), random.random((4000, 5)), 100, (4000,)),
    ]
    for name, x, t, hidden, batches in problems:
        for batch in batches:
            (ours, double, theirs), errors = epoch_times(x, t, hidden, batch)
            print(
                f"  {name}, {len(x)} samples in batches of {batch}: hopnet {1e3 * ours:.3g} ms, scikit-learn "
                f"{1e3 * theirs:.3g} ms: {theirs / ours:.1f} times, or {theirs / double:.1f} in double precision "
                f"(RMS errors {errors[0]:.3f} and {errors[1]:.3f})"
            )


def capacity():
    loads = np.arange(10, 19) / 100
    for noise in (0, 0.1):
        runs = [hopnet.capacity(1000, "hebb", loads=loads, noise=noise, seed=seed) for seed in range(3)]
        found = ", ".join(f"{run.capacity['hebb']:.3f} n" for run in runs)
        print(f"Hebb's capacity at 1,000 neurons, cues with {noise:.0%} wrong, seeds 0 to 2: {found}")


def digits():
    pixels, labels = load_digits(return_X_y=True)
    scores = []
    for seed in range(5):
        x, test_x, y, test_y = train_test_split(pixels, labels, test_size=0.25, stratify=labels, random_state=seed)
        scores.append(hopnet.BackPropClassifier(32, seed=seed).fit(x, y).score(test_x, test_y))
    print("Digits, 64-32-10 with the defaults, a quarter held out, seeds 0 to 4:", *(f"{x:.1%}" for x in scores))


PARTS = {part.__name__: part for part in (recall, epochs, capacity, digits)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
