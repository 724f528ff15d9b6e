"""The spice engine and the yield study against the plain deck: no options, steps of tau / 100, run by `ngspice -b`.

Run: python -m benchmarks.spice_speed [SIZE ...]
To time an ngspice with KLU, point NGSPICE_LIBRARY_PATH at its library, with its program in ../bin or on the PATH.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator

import hopnet
from benchmarks.clock import best_time
from hopnet.continuous.run import Run
from hopnet.designfile.save import design_text
from hopnet.engines.spice import pool
from hopnet.engines.spice.deck import write_deck
from hopnet.engines.spice.engine import run_deck
from tests import oracle

DURATION, BOARDS = 11.0, 10_000


def with_steps(deck, share):
    step = share * deck.board.options.tau
    return re.sub(r"\.tran \S+ (\S+) .*", rf".tran {step:g} \1 0 {step:g}", deck.text)


def command_time(folder, *arguments):
    command = [sys.executable, "-m", "hopnet", *arguments]
    return best_time(lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True), 1)


def main(sizes):
    with pool.borrow() as worker:
        print(f"ngspice {worker.version()}")
    for size in sizes:
        memory, cue = oracle.random_memory(np.random.default_rng([11, size]), size, max(size // 12, 2), wrong=size // 8)
        board = hopnet.design(memory)
        deck = write_deck(board, Run.of(board.chnn, cue, duration=DURATION))  # the deck that the engine runs
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder, "plain.cir")
            plain.write_text(re.sub(r"\.options.*\n", "", with_steps(deck, 0.01)))
            baseline = best_time(lambda plain=plain: oracle.plain_ngspice(plain, 3600), 3 if size < 40 else 1)
            tuned = best_time(
                lambda board=board, cue=cue: hopnet.simulate(board, cue, duration=DURATION), 3 if size < 100 else 1
            )

            run = hopnet.simulate(board, cue, duration=DURATION)
            tight = re.sub(r"reltol.*", "reltol=1e-6 abstol=1e-11 trtol=0.1", with_steps(deck, 0.02))
            tight = run_deck(replace(deck, text=tight, run=replace(deck.run, timeout=3600)))
            error = np.abs(PchipInterpolator(tight.time, tight.outputs)(run.time) - run.outputs).max()
            print(
                f"{size} neurons: plain {baseline:.3g} s, spice engine {tuned:.3g} s "
                f"({baseline / tuned:.1f} times), within {error:.1g} of a tight run"
            )
            if size == 64:
                Path(folder, "d.toml").write_text(design_text(hopnet.Design(memory, start=cue)))
                one = command_time(folder, "run", "d.toml", f"--duration={DURATION}")
                print(f"  the whole run command: {one:.3g} s ({baseline / one:.1f} times)")
                whole = command_time(folder, "yield", "d.toml", f"--boards={BOARDS}")
                alone = best_time(lambda board=board, cue=cue: hopnet.yield_study(board, cue, boards=BOARDS), 2)
                for name, seconds in (("yield_study", alone), ("the whole yield command", whole)):
                    print(
                        f"  {name}, {BOARDS:,} boards: {seconds:.3g} s, a board costs "
                        f"1/{baseline * BOARDS / seconds:,.0f} of the plain deck"
                    )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [8, 16, 32, 64, 128])
