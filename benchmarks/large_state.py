"""What a run's `state` costs beside the run, in CPU seconds. Run: python -m benchmarks.large_state [NEURONS]"""

import sys
import time
from dataclasses import replace

import numpy as np

import hopnet


def cases(size):
    """The weights, the gain, the start and the duration of each."""
    random = np.random.default_rng(0)
    patterns = random.choice([-1.0, 1.0], (size // 20, size))
    noise, start = random.standard_normal((size, size)) / np.sqrt(size), 0.5 * patterns[0]
    yield "a memory", patterns.T @ patterns / size, 2, start, 20
    yield "weak random weights", noise, 0.6, start, 20
    yield "one pattern, just above its critical gain", np.outer(start, start) * 4 / size, 1.02, start, 400
    yield "a spin glass", noise + noise.T, 1, start, 150
    yield "a saddle that it never leaves", noise + noise.T, 4, np.zeros(size), 20


if __name__ == "__main__":
    hopnet.integrate(np.eye(200), gain=0.9).state  # noqa: B018 (loads the libraries)
    for name, weights, gain, u0, duration in cases(int((sys.argv[1:] or [5000])[0])):
        began = time.process_time()
        run = hopnet.integrate(weights, u0=u0, gain=gain, duration=duration)
        ran = time.process_time()
        fresh = replace(run)
        undecided = np.isnan(fresh.state).sum()
        print(
            f"{name}: the run {ran - began:.2f} s, its state {time.process_time() - ran:.2f} s "
            f"({'at rest' if fresh.settled else 'moving'}, {undecided} undecided)"
        )
