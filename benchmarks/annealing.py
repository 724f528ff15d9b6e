"""Annealing with noise. Run: python -m benchmarks.annealing [PART ...] [--data FOLDER]

FOLDER holds Gset's graphs. The constants were tuned on other, synthetic instances; docs/figures.md names them.
Times are CPU seconds on one thread.
"""

import time

import numpy as np
from scipy.sparse import triu

import hopnet
from benchmarks.problems import run_parts, time_to_solution
from hopnet.continuous.noisy_annealer import anneal
from tests.problems import instances

BEST_KNOWN = {"G1": 11624, "G11": 564, "G14": 3064, "G22": 13359, "G43": 6660}
TARGET = 0.996
EFFORTS = (0.02, 0.05, 0.1, 0.3, 1)
SWEEPS = (100, 300, 1000, 3000, 10_000)


def timed(work, *arguments, **options):
    began = time.process_time()
    return work(*arguments, **options), time.process_time() - began


def graphs(data):
    hopnet.solve(hopnet.MaxCut([[0, 1], [1, 0]]), noisy=True)  # loads the compiled code
    for name, best in BEST_KNOWN.items():
        for path in [*data.rglob(name), *data.rglob(f"{name}.txt")] if data else []:
            yield name, hopnet.load_problem("maxcut", path), best


def finer(solution):
    """The costs of the same starts, with steps a quarter as long."""
    setup = solution.setup
    return solution.problem.costs(anneal(setup.dynamics, solution.u0, setup.ramp, setup.duration, setup.gain, 4))


def cuts(data, _):
    print("the best cut of 100 runs, and their mean")
    for name, problem, best in graphs(data):
        lines = []
        for options in ({"noisy": False}, {"effort": 0.1}, {}, {"effort": 10}):
            solution, seconds = timed(hopnet.solve, problem, **options)
            values = -solution.costs[np.isfinite(solution.costs)]
            lines.append(f"{options}: {values.max():.0f} ({100 - 100 * values.max() / best:.2f}%), {values.mean():.1f}")
            lines[-1] += f", {seconds:.2f} s"
            if not options:
                lines.append(f"steps a quarter as long: {-(costs := finer(solution)).min():.0f}, {-costs.mean():.1f}")
        print(f"{name}, best known {best}", *lines, sep="\n  ", flush=True)


def race(data, _):
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    print("the time to a cut within 0.4% (99% sure), with the set-up, each at its best setting")
    for name, problem, best in graphs(data):
        edges = triu(problem.weights)
        model = dimod.BQM.from_numpy_vectors(np.zeros(problem.size), (edges.row, edges.col, edges.data), 0, "SPIN")
        ours, theirs = {}, {}
        for effort in EFFORTS:
            solution, seconds = timed(hopnet.solve, hopnet.MaxCut(problem.weights), runs=128, effort=effort)
            ours[effort] = time_to_solution(seconds, (-solution.costs >= TARGET * best).sum(), 128)
        field = np.sqrt(problem.weights.power(2).sum() / problem.size)
        for betas in ((1.2 / field, 8 / field), None):  # a range narrowed to where the graph freezes, and its own
            for sweeps in SWEEPS:
                options = {"num_reads": min(100, 100_000 // sweeps), "num_sweeps": sweeps, "beta_range": betas}
                found, seconds = timed(SimulatedAnnealingSampler().sample, model, seed=1, **options)
                hits = ((problem.weights.sum() / 2 - found.record.energy) / 2 >= TARGET * best).sum()
                setting = f"{sweeps} sweeps, {'narrow' if betas else 'default'} range"
                theirs[setting] = time_to_solution(seconds, hits, len(found))
                if seconds / len(found) > min(theirs.values()) / 2:  # with more sweeps, one run would take longer
                    break
        effort, sweeps = min(ours, key=ours.get), min(theirs, key=theirs.get)
        batch = timed(hopnet.solve, hopnet.MaxCut(problem.weights), runs=32, effort=effort)[1]
        print(
            f"{name}: {1e3 * ours[effort]:.3g} ms at effort {effort} ({1e3 * max(batch, ours[effort]):.3g} ms as a "
            f"call of at least 32 runs; {1e3 * ours[1]:.3g} ms at effort 1); dwave-samplers "
            f"{1e3 * theirs[sweeps]:.3g} ms at {sweeps}; ratio {ours[effort] / theirs[sweeps]:.2f}",
            flush=True,
        )


def tours(_, count, sizes=(10, 20, 30)):
    print(f"{count} matrices each; the best of 20 tours above the exact optimum, mean and worst")
    for cities in sizes:
        for k, (name, make) in enumerate(instances.MATRICES.items()):
            gaps, valid, noisy = [], 0, 0
            for number in range(count):
                distances = make(np.random.default_rng([82, cities, k, number]), cities)
                exact = instances.shortest_tour if k < 3 else instances.shortest_one_way_tour
                solution, seconds = timed(hopnet.solve, hopnet.TSP(distances=distances))
                costs = [solution.costs.min()]
                if k == 0 and solution.setup.noisy:
                    costs.append(finer(solution).min())
                gaps.append((100 * (np.resize(costs, 2) / exact(distances) - 1)).clip(0))
                valid, noisy = valid + solution.valid_runs / solution.runs, noisy + solution.setup.noisy
            mean, worst = np.mean(gaps, axis=0), np.max(gaps, axis=0)
            print(
                f"{cities}, {name}: {mean[0]:.1f}%, {worst[0]:.1f}%; {valid / count:.0%} valid; {noisy} with noise; "
                f"{seconds:.1f} s" + f"; steps a quarter as long: {mean[1]:.1f}%, {worst[1]:.1f}%" * (k == 0),
                flush=True,
            )


def long_tours(_, count):
    tours(_, count, (50,))


def variances(*_):
    print("one free neuron on real parts, at a sigma of 0.3 for 5,000 time constants: the variance over sigma^2 / 2")
    board = hopnet.design([[0.0]], max_u0=1)
    for engine in ("ode", "fast", "spice"):
        run = hopnet.simulate(board, u0=[0], noise=0.3, duration=5000, engine=engine)
        print(f"{engine}: {run.potentials.var() / 0.045:.3f}", flush=True)


if __name__ == "__main__":
    run_parts(__doc__, variances, cuts, race, tours, long_tours)
