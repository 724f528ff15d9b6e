"""Tours, cuts and estimates against exact answers. Run: python -m benchmarks.problems [PART ...] [--data FOLDER]

FOLDER holds public instances, found by their usual names: TSPLIB's, hopfield_tank_10.csv, and Biq Mac's g05_60.*.
All other instances are synthetic. Set OMP_NUM_THREADS=1, since the annealer compared with uses one core.
"""

import argparse
import math
import time
from pathlib import Path

import numpy as np

import hopnet
from benchmarks.clock import best_time
from hopnet.continuous.annealer import anneal
from hopnet.continuous.run import Run
from tests.problems import instances

CUTS = {"g05_60.0": 536, "g05_60.1": 532, "g05_60.2": 529, "g05_60.3": 538, "g05_60.4": 527}
SWEEPS = (10, 20, 30, 50, 100, 200)
READS = 2000


def excess(costs, optimum):
    valid = 100 * (costs[np.isfinite(costs)] / optimum - 1).round(12) + 0.0
    return f"{len(valid):2} valid" + (
        f", best {valid.min():.1f}%, median {np.median(valid):.1f}%" if len(valid) else ""
    )


def public_tours(data, _):
    print("20 runs, seed 0; lengths above the exact optimum")
    for path in [*data.rglob("hopfield_tank_10.csv"), *sorted(data.rglob("*.tsp"))] if data else []:
        problem = hopnet.load_problem("tsp", path)
        optimum, began = instances.shortest_tour(problem.distances), time.perf_counter()
        solution = hopnet.solve(problem)
        seconds, setup = time.perf_counter() - began, solution.setup
        finer = problem.costs(
            anneal(setup.dynamics, Run(solution.u0, setup.duration, setup.ramp), setup.gain, refinement=4)
        )
        print(f"{path.name}, optimum {optimum:.7g}: {excess(solution.costs, optimum)}, in {seconds:.1f} s")
        print(f"  with steps a quarter as long: {excess(finer, optimum)}")
        print(f"  not annealed: {excess(hopnet.solve(problem, anneal=False).costs, optimum)}")
        print(f"  classic: {excess(hopnet.solve(hopnet.load_problem('tsp', path, preset='classic')).costs, optimum)}")


def random_tours(_, count):
    print(f"{count} instances each, 20 runs; the best tour's length above the exact optimum")
    for cities in (10, 20, 30, 40, 52):
        for k, (name, layout) in enumerate(instances.LAYOUTS.items()):
            gaps, valid = [], []
            for number in range(count):
                points = layout(np.random.default_rng([81, cities, k, number]), cities)
                solution = hopnet.solve(hopnet.TSP(points))
                gaps.append(100 * max(solution.costs.min() / instances.shortest_tour(points=points) - 1, 0))
                valid.append(solution.valid_runs)
            missed = sum(gap > (3 if cities <= 30 else 5) for gap in gaps)
            print(
                f"{cities} {name}: mean {np.mean(gaps):.1f}%, worst {max(gaps):.1f}%, {missed} beyond the target; "
                f"{sum(valid)} of {20 * count} valid, at least {min(valid)} of 20",
                flush=True,
            )


def time_to_solution(seconds, hits, reads=READS):
    """For a 99% chance of at least one hit, from `reads` runs that took `seconds` in all."""
    share = hits / reads
    return seconds / reads * max(math.log(0.01) / math.log(1 - min(share, 0.99)), 1) if share else math.inf


def race(weights, optimum):
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    def ours():
        return -hopnet.solve(hopnet.MaxCut(weights), runs=READS).costs

    def theirs(sweeps):
        samples = SimulatedAnnealingSampler().sample(model, num_reads=READS, num_sweeps=sweeps, seed=1)
        return (weights.sum() / 2 - samples.record.energy) / 2

    model, hits = dimod.BQM(np.triu(weights), "SPIN"), (ours() == optimum).sum()
    own = time_to_solution(best_time(ours), hits)
    rival, sweeps = min(
        (time_to_solution(best_time(lambda k=k: theirs(k)), (theirs(k) == optimum).sum()), k) for k in SWEEPS
    )
    return (
        f"{hits / READS:.0%} of runs optimal, {1e6 * own:.0f} us; dwave-samplers {1e6 * rival:.0f} us "
        f"at {sweeps} sweeps; ratio {own / rival:.2f}"
    )


def cuts(data, _):
    print(f"time to solution (99%), from {READS} runs with their set-up, best of 3 timings")
    for path in sorted(data.rglob("g05_60.[0-4]")) if data else []:
        print(f"{path.name}: {race(hopnet.load_problem('maxcut', path).weights.toarray(), CUTS[path.name])}")


def circuits(_, count):
    print(f"ngspice, default real parts: optimal runs of 10, on each of {count} instances")
    for annealed in (False, True):
        tours, splits = [], []
        for number in range(count):
            random, options = np.random.default_rng([9, number]), {"engine": "spice", "runs": 10, "anneal": annealed}
            points, graph = instances.uniform(random, 5), instances.random_graph(random, 16)
            lengths = hopnet.solve(hopnet.TSP(points), **options).costs
            tours.append(int(np.isclose(lengths, instances.shortest_tour(points=points)).sum()))
            splits.append(
                int((-hopnet.solve(hopnet.MaxCut(graph), **options).costs == instances.largest_cut(graph)).sum())
            )
        print(f"{'' if annealed else 'not '}annealed: five cities {tours}, 16-vertex cuts {splits}")
        print(f"  {hopnet.conversion_curve(engine='spice', anneal=annealed, runs=2)}", flush=True)


def estimates(_, __):
    print("the norm of [A, B] less least squares, over the norm of least squares")
    for name, system in instances.SYSTEMS.items():
        for noise in (0, 0.02):
            data, gaps = instances.record(*system, noise), []
            exact = instances.least_squares(*data)
            for engine, precondition in (("ode", False), ("spice", True)):
                solution = hopnet.solve(hopnet.Identification(*data, precondition=precondition), engine=engine)
                gap = np.linalg.norm(np.hstack([solution.best.A, solution.best.B]) - exact) / np.linalg.norm(exact)
                gaps.append(f"{engine} {gap:.1e}{' (preconditioned)' * bool(solution.problem.notes)}")
            print(f"{name}, noise {noise:.0%}: {', '.join(gaps)}")


def run_parts(description, *parts):
    """Run the `parts` that the command line names, or all. Each takes the folder of data and a count of instances."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(by_name))
    parser.add_argument("--data", type=Path, metavar="FOLDER")
    parser.add_argument("--instances", type=int, default=5, help="synthetic instances of each kind")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.parts if name not in by_name]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(by_name)}")
    for name in arguments.parts or by_name:
        by_name[name](arguments.data, arguments.instances)


if __name__ == "__main__":
    run_parts(__doc__, public_tours, random_tours, cuts, circuits, estimates)
