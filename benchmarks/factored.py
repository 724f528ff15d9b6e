"""Factored synapses against the matrix: resistors, accuracy and ngspice's time; and how often factors are found.

Run: python -m benchmarks.factored [recall] [hard] [speed] [recovery] [economy]
`speed` runs one matrix board of 128 neurons, and stops it after four minutes.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import hopnet
from hopnet.continuous.run import Run
from hopnet.engines.spice.deck import write_deck
from hopnet.hardware.synapses.factoring import find_factors
from tests import oracle, tester

SIZES = ((25, 3), (64, 6), (128, 8), (256, 10))
DURATION, MEMORIES = 6.0, 5
PATIENCE = 240


def memory_and_cue(size, count, seed):
    return oracle.random_memory(np.random.default_rng([seed, size]), size, count, wrong=size // 8)


def weight_resistors(board):
    return sum(part.block == "synapses" and part.reference.startswith("R") for part in board.parts())


def recall():
    print("| Size | Resistors: matrix | factored | Recalled | Error in ngspice: median | largest | Gap to `fast` |")
    print("| --- " * 7 + "|")
    for size, count in SIZES:
        errors, gaps, recalled = [], [], 0
        for seed in range(MEMORIES):
            memory, cue = memory_and_cue(size, count, seed)
            board = hopnet.design(memory, synapses="factored")
            result, fast = (hopnet.compare(board, cue, duration=DURATION, engine=each) for each in ("spice", "fast"))
            recalled += (np.sign(result.circuit.final) == memory.patterns[0]).all()
            errors.append(result.max_error)
            gaps.append(abs(result.max_error - fast.max_error))
        print(
            f"| {size}, {count} | {weight_resistors(hopnet.design(memory)):,} | {weight_resistors(board):,} "
            f"| {recalled} of {MEMORIES} | {np.median(errors):.3f} | {max(errors):.3f} | {max(gaps):.4f} |",
            flush=True,
        )


def hard(memories=20):
    """More memories in `fast`, with the cases that suit factors least."""
    cases = [(size, count, rule, {}) for size, count in SIZES[:2] for rule in ("pseudo-inverse", "hebb")]
    cases += [(64, 6, "pseudo-inverse", options) for options in ({"topology": "passive"}, {"opamp": "MCP6004"})]
    for size, count, rule, options in cases:
        errors = {"matrix": [], "factored": []}
        for seed in range(memories):
            memory, cue = oracle.random_memory(np.random.default_rng([seed, size]), size, count, rule, size // 8)
            for synapses, found in errors.items():
                board = hopnet.design(memory, synapses=synapses, **options)
                found.append(hopnet.compare(board, cue, duration=DURATION, engine="fast").max_error)
        figures = (f"{kind} {np.median(found):.3f} and {max(found):.3f}" for kind, found in errors.items())
        print(f"{size} neurons, {rule} {options}: median and largest error, {'; '.join(figures)}", flush=True)


def speed():
    """The processor time of `ngspice -b` on the deck that the spice engine runs for each board."""
    memory, cue = memory_and_cue(128, 8, 0)
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        for synapses in ("factored", "matrix"):
            deck, board = Path(folder, "deck.cir"), hopnet.design(memory, synapses=synapses)
            deck.write_text(write_deck(board, Run.of(board.chnn, cue, duration=DURATION)).text)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            try:
                oracle.plain_ngspice(deck, PATIENCE)
            except subprocess.TimeoutExpired:
                print(f"The {synapses} board was stopped unfinished, so its time is more than that below.")
            seconds[synapses] = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    matrix, factored = seconds["matrix"], seconds["factored"]
    print(f"128 neurons, 8 patterns: matrix {matrix:.1f} s, factored {factored:.2f} s, ratio {matrix / factored:.1f}")


def recovery(tries=100):
    """Hebb's weights with a zero diagonal, given without their patterns."""
    for size, count in (*SIZES, (25, 6), (25, 9), (64, 20), (64, 28)):
        found = 0
        for seed in range(tries):
            patterns = np.random.default_rng([seed, size]).choice([-1, 1], (count, size))
            factors = find_factors(hopnet.Network(patterns.T @ patterns - count * np.eye(size)))
            found += factors is not None and len(factors.gather) <= count
        print(f"{size} neurons, {count} patterns: that rank was found for {found} of {tries}")


def economy():
    design = hopnet.load("letters-economy")
    result = design.compare()
    with tempfile.TemporaryDirectory() as folder:
        rows = tester.rows(hopnet.save_project(design, folder).bom)
    parts = sum(int(row["Quantity"]) for row in rows if row["References"])
    print(f"letters-economy: {parts} parts, {hopnet.budget(result).power.watts:.3f} W, error {result.max_error:.3f}")
    print(f"yield from its cue: {hopnet.yield_study(design.board, design.start, boards=10_000).share}")
    for damage in (2, 4):
        print(
            f"with {damage} random pixels wrong: {hopnet.yield_study(design.board, damage=damage, boards=10_000).share}"
        )


if __name__ == "__main__":
    for each in (recall, hard, speed, recovery, economy):
        if each.__name__ in sys.argv[1:] or not sys.argv[1:]:
            each()
