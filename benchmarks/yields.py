"""The fast engine's verdicts against ngspice's, its memory, and the search. Run: python -m benchmarks.yields"""

import itertools
import subprocess
import sys
import time

import numpy as np

import hopnet
from tests import oracle

PEAK_MEMORY = """
import hopnet, numpy, resource, sys
size, boards = map(int, sys.argv[1:])
memory = hopnet.store(numpy.random.default_rng(0).choice([-1, 1], (size // 20, size)), "hebb")
print(hopnet.yield_study(hopnet.design(memory), boards=boards), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss //
1024, "MB")
"""


def waveforms():
    gaps = []
    blocks = itertools.product(
        ["integrator", "passive"], ["pair", "diode", "rail"], ["TL074", "LM324", "MCP6004", "OPA4277"], [4, 20]
    )
    for k, (topology, sigmoid, opamp, gain) in enumerate(blocks):
        memory, cue = oracle.random_memory(np.random.default_rng([13, k]), 16, 3, wrong=2)
        board = hopnet.design(memory, topology=topology, sigmoid=sigmoid, opamp=opamp, gain=gain)
        board = hopnet.yield_study(board, cue, boards=1, seed=k).trials.specimen(0)
        fast, spice = (hopnet.simulate(board, cue, duration=8, engine=engine) for engine in ("fast", "spice"))
        # Straight lines between samples: a spline would round off the rail sigmoid's corners.
        between = np.column_stack([np.interp(spice.time, fast.time, trace) for trace in fast.outputs.T])
        gaps.append(np.abs(between - spice.outputs).max())
    print(f"fast against ngspice on {len(gaps)} drawn boards: median {np.median(gaps):.2g}, worst {max(gaps):.2g}")


def verdicts():
    # A cue halfway between two patterns, so that the parts decide.
    memory = hopnet.store(np.random.default_rng(17).choice([-1, 1], (2, 16)), "hebb")
    cue = memory.patterns[0].copy()
    differing = np.flatnonzero(memory.patterns[0] != memory.patterns[1])
    cue[differing[: len(differing) // 2]] *= -1
    cue[differing[len(differing) // 2 * 2 :]] = 0
    for name, study in {
        "a cue between two patterns": hopnet.yield_study(hopnet.design(memory), cue, boards=200),
        "letters, 9 bits wrong, 5% resistors": hopnet.yield_study(
            hopnet.design(hopnet.load("letters").network, series="E24"), damage=9, boards=200
        ),
    }.items():
        agree = sum(passed == study.results["passed"][k] for k, passed in study.confirm(range(200)).items())
        print(f"{name}: yield {study.share.value:.0%}; ngspice agrees on {agree} of 200")


def searches():
    for seed in range(20, 25):
        began = time.perf_counter()
        found = hopnet.design_for_yield(np.random.default_rng(seed).choice([-1, 1], (8, 32)), 0.99, damage=3)
        share = found.best.resistors / found.pseudo_inverse_resistors
        print(
            f"{found.best}: {share:.0%} of the pseudo-inverse's; {found.confirmed.share}; "
            f"{time.perf_counter() - began:.0f} s"
        )


def memory_use():
    for size, boards in ((64, 2000), (64, 20_000), (1024, 10), (1024, 100)):
        began = time.perf_counter()
        said = subprocess.run(
            [sys.executable, "-c", PEAK_MEMORY, str(size), str(boards)], capture_output=True, text=True, check=True
        )
        print(f"{size} neurons: {said.stdout.strip()}, {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    for each in (waveforms, verdicts, searches, memory_use):
        each()
