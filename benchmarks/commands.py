"""Every command and its Python call, on a small input and on one ten times the usual size.

Cold is the first process, with nothing compiled; warm is the next. Then two warm ones run at once, and their time
is given as a multiple of one's. The Python figure is a second call in one process, and writes no report unless that is
the call's job. Run: python -m benchmarks.commands [COMMAND ...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy import signal

import hopnet
from benchmarks.clock import best_time

SMALL, LARGE = 9, 250


def save(name, values, **options):
    np.savetxt(name, values, "%.9g", ",", comments="", **options)
    return values


def memory_jobs(size):
    random = np.random.default_rng(size)
    patterns = save(f"p{size}.csv", random.choice([-1, 1], (max(2, size // 12), size)))
    memory = hopnet.store(patterns)
    cue = save(f"c{size}.csv", patterns[0] * np.where(np.arange(size) < size // 9, -1, 1))
    save(f"w{size}.csv", memory.weights)
    board, source, label = hopnet.design(memory), f"w{size}.csv --start c{size}.csv", f"{size} neurons"
    engine = "spice" if size == SMALL else "fast"
    run = hopnet.simulate(board, cue, engine="fast")
    time = np.linspace(-2, 10, 1000 if size == SMALL else 1_000_000)
    volts = [np.interp(time, run.time, trace) for trace in board.scale.output_volts(run.outputs).T[:4]]
    save(f"s{size}.csv", np.column_stack([time * board.options.tau, *volts]))
    yield "store", label, f"p{size}.csv -o m.toml", lambda: hopnet.store(patterns)
    yield "recall", label, source, lambda: hopnet.recall(memory, cue)
    yield "states", label, f"w{size}.csv", lambda: hopnet.states(memory)
    yield "capacity", label, f"--neurons {size} --rules hebb", lambda: hopnet.capacity(size, ["hebb"])
    yield "netlist", label, f"{source} -o a.cir", lambda: hopnet.netlist(hopnet.design(memory), cue)
    label, source = f"{label}, {engine}", f"{source} --engine {engine}"
    yield "run", label, source, lambda: hopnet.compare(hopnet.design(memory), cue, engine=engine)
    yield "sweep", label, source, lambda: hopnet.sweep(memory, None, cue, engine=engine)
    yield "export", label, source, lambda: hopnet.save_project(board, "kicad", engine=engine)
    yield (
        "overlay",
        f"{label}, {len(time):,} samples",
        f"{source} s{size}.csv",
        lambda: hopnet.overlay(board, hopnet.read_capture(f"s{size}.csv"), cue, engine=engine),
    )
    yield (
        "yield",
        f"{size} neurons, 1,000 boards",
        f"w{size}.csv --start c{size}.csv",
        lambda: hopnet.yield_study(board, cue),
    )


def limited_jobs(size):
    """Those whose usual input is a few neurons."""
    patterns = save(f"q{size}.csv", np.random.default_rng(size).choice([-1, 1], (max(1, size // 8), size)))
    memory = hopnet.store(patterns, "hebb")
    save(f"v{size}.csv", memory.weights)
    yield (
        "teach",
        f"{size} neurons",
        f"v{size}.csv -o a.html",
        lambda: hopnet.save_lesson(hopnet.teach(memory), "b.html"),
    )
    yield (
        "search",
        f"{size} neurons",
        f"q{size}.csv --target 95% --damage 0",
        lambda: hopnet.design_for_yield(patterns, 0.95, damage=0),
    )


def analysis_jobs(size):
    """Those that always need ngspice or KiCad, or that draw many arrays. Their usual input is a few neurons too."""
    patterns = save(f"r{size}.csv", np.random.default_rng(size).choice([-1, 1], (max(1, size // 8), size)))
    memory, cue = hopnet.store(patterns), save(f"d{size}.csv", patterns[0])
    save(f"u{size}.csv", memory.weights)
    board, source, label = hopnet.design(memory), f"u{size}.csv --start d{size}.csv", f"{size} neurons"
    yield "ac", label, source, lambda: hopnet.small_signal(board, cue)
    yield "noise", label, source, lambda: hopnet.noise(board, cue)
    array = hopnet.design(memory, synapses="memristor")
    yield "array", label, f"{source} --vary levels", lambda: hopnet.array_study(array, cue, vary="levels")
    fitted = hopnet.design(memory, panel=True)
    yield "pcb", label, f"{source} --mounting surface", lambda: hopnet.save_pcb(fitted, "pcb", mounting="surface")


def moving_jobs(size):
    """A network that never rests: the gallery's, or a random one with strong, asymmetric weights."""
    random = np.random.default_rng(size)
    noise = 3 * random.standard_normal((size, size)) / np.sqrt(size)
    weights = save(f"o{size}.csv", hopnet.load("chaos").network.weights if size == 3 else noise - noise.T / 4)
    u0, engine = save(f"b{size}.csv", 0.1 * random.standard_normal(size)), "spice" if size == 3 else "fast"
    board, label = hopnet.design(weights, gain=1), f"{size} neurons, {engine}"
    source = f"o{size}.csv --u0 b{size}.csv --gain 1 --engine {engine}"
    yield "dynamics", label, source, lambda: hopnet.dynamics(board, u0=u0, engine=engine)
    yield (
        "orbits",
        f"{label}, 40 values",
        f"{source} --vary W3_1 --values 0.6:1:40",
        lambda: hopnet.orbits(board, "W3_1", "0.6:1:40", u0=u0, engine=engine),
    )


def converter_jobs(bits):
    yield "converter", f"{bits} bits", f"--bits {bits}", lambda: hopnet.conversion_curve(bits)


def problem_jobs(cities, vertices, rows):
    random = np.random.default_rng(rows)
    points = save(f"t{rows}.csv", random.random((cities, 2)))
    yield "solve", f"{cities} cities", f"tsp t{rows}.csv", lambda: hopnet.solve(hopnet.TSP(points))
    upper = np.triu(random.random((vertices, vertices)) < 6 / vertices, 1)
    graph = save(f"g{rows}.csv", (upper | upper.T).astype(int))
    yield "solve", f"a cut of {vertices} vertices", f"maxcut g{rows}.csv", lambda: hopnet.solve(hopnet.MaxCut(graph))
    time = 0.02 * np.arange(rows)
    push = np.sin(time) + np.sin(3.1 * time)
    states = signal.lsim(([[0, 1], [-2, -0.5]], [[0], [1]], np.eye(2), [[0], [0]]), push, time)[2]
    save(f"i{rows}.csv", np.column_stack([time, states, push]), header="time,x1,x2,u")
    yield (
        "identify",
        f"{rows:,} samples",
        f"i{rows}.csv",
        lambda: hopnet.solve(hopnet.Identification(time, states, push)),
    )
    x = random.normal(size=(rows, 8))
    y = (x[:, 0] * x[:, 1] > 0).astype(int)
    save(f"x{rows}.csv", np.column_stack([x, y]))
    model = hopnet.BackPropClassifier(epochs=10)
    yield "train", f"{rows:,} samples, 10 epochs", f"x{rows}.csv --epochs 10 -o {rows}.json", lambda: model.fit(x, y)
    yield "predict", f"{rows:,} samples", f"{rows}.json x{rows}.csv", lambda: model.predict(x)


def process_time(arguments, cache, repeats=1, folders=(".",)):
    """The time that a process in each folder takes, all at once, with BLAS left to choose its own threads."""
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    options = {"env": environment | {"NUMBA_CACHE_DIR": cache}, "check": True, "capture_output": True}

    def run(folder):
        return subprocess.run([sys.executable, *arguments.split()], cwd=folder, **options)

    with ThreadPoolExecutor() as threads:
        return best_time(lambda: list(threads.map(run, folders)), repeats)


def main(wanted):
    for name, arguments in {
        "import numpy": "-c __import__('numpy')",
        "--help": "-m hopnet --help",
        "doctor": "-m hopnet doctor",
    }.items():
        print(f"{name}: {process_time(arguments, '', 9):.3f} s")
    jobs = [
        *memory_jobs(SMALL),
        *memory_jobs(LARGE),
        *limited_jobs(4),
        *limited_jobs(40),
        *analysis_jobs(4),
        *analysis_jobs(40),
        *moving_jobs(3),
        *moving_jobs(30),
        *problem_jobs(5, 16, 500),
        *problem_jobs(50, 600, 50_000),
        *converter_jobs(4),
        *converter_jobs(6),
    ]
    order = list(dict.fromkeys(job[0] for job in jobs))
    Path("second").mkdir()
    print("| Command | Input | Cold | Warm | Two at once | Python |", "| --- " * 6 + "|", sep="\n")
    for name, label, arguments, call in sorted(jobs, key=lambda job: order.index(job[0])):
        if name in wanted or not wanted:
            for file in [*Path().glob("*.csv"), *Path().glob("[0-9]*.json")]:
                shutil.copy(file, "second")
            cache, command = tempfile.mkdtemp(dir=Path.cwd()), f"-m hopnet {name} {arguments}"
            cold, warm = (process_time(command, cache) for _ in range(2))
            two, python = process_time(command, cache, folders=(".", "second")), best_time(call, 2)
            print(f"| `{name}` | {label} | {cold:.2g} | {warm:.2g} | {two / warm:.1f} | {python:.2g} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(sys.argv[1:])
