"""Lasting motion and orbit diagrams in sentences, and as the tables behind their figures."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from hopnet.continuous.lyapunov import Spectrum
from hopnet.inputs import inert
from hopnet.studies.dynamics.measure import Dynamics, Motion
from hopnet.studies.dynamics.orbits import Orbit, Orbits
from hopnet.units import counted

MOST_LISTED = 12
MOST_SAVED_VALUES = 80_000
_PHRASES = {
    "fixed point": "comes to rest",
    "torus": "moves on a torus",
    "chaos": "is chaotic",
    "hyperchaos": "is hyperchaotic",
    "irregular": "moves irregularly",
    "driven": "follows its inputs, which never repeat together",
    "unsettled": "is still changing",
}


def _who(engine: str) -> str:
    return {"ode": "equation", "spice": "circuit in ngspice"}.get(engine, f"circuit in the {engine} engine")


def motion_lines(result: Dynamics) -> list[str]:
    """A sentence or two for each engine, and then how they compare."""
    lines = [_sentence(engine, motion) for engine, motion in result.motions.items()]
    return lines + (result.likeness.sentences() if result.likeness else [])


def _sentence(engine: str, motion: Motion) -> str:
    phrase = (
        f"cycles with a period of {counted(motion.period, 'time constant', '.5g')}"
        if motion.period
        else _PHRASES[motion.kind]
    )
    dimension = motion.spectrum.dimension if motion.spectrum and motion.kind.endswith("chaos") else None
    return f"The {_who(engine)} {phrase}{f', with a Kaplan-Yorke dimension of {dimension:.2f}' if dimension else ''}."


def exponent_rows(result: Dynamics) -> list[list[str]]:
    """A table with a column for each engine that has exponents."""
    found = {engine: motion.spectrum for engine, motion in result.motions.items() if motion.spectrum}

    def column(own: Spectrum) -> list[str]:
        listed = zip(own.exponents[:MOST_LISTED].round(4) + 0.0, own.errors, strict=False)
        cells = [f"{value: .4f}" + f" +- {error:.4f}" * bool(error >= 5e-5) for value, error in listed]
        total = f"{own.exponents.sum(): .4f}" if own.complete else ""
        return [*cells, total, f"{own.mean_trace: .4f}", f" {own.length:,.0f}" if own.length else " (eigenvalues)"]

    count = min(len(found["ode"].exponents), MOST_LISTED)
    names = [*(f"Lyapunov exponent {k + 1}" for k in range(count)), "sum of all", "mean trace of the Jacobian"]
    names.append("time constants averaged")
    rows = map(list, zip(names, *map(column, found.values()), strict=True))
    return [["per time constant", *(f" {engine}" for engine in found)], *(row for row in rows if row[1])]


def equilibrium_rows(result: Dynamics) -> list[list[str]]:
    def eigenvalues(values: np.ndarray) -> str:
        return ", ".join(
            f"{z.real:.3g}" + f" +- {z.imag:.3g}i" * bool(z.imag > 1e-4) for z in values if z.imag >= -1e-4
        )

    rows = [
        [point.name, ", ".join(f"{u:g}" for u in point.potentials.round(3) + 0.0), eigenvalues(point.eigenvalues)]
        for point in result.equilibria[:MOST_LISTED]
    ]
    more = [[f"and {len(result.equilibria) - len(rows)} more", "", ""]] * (len(result.equilibria) > len(rows))
    return [["equilibrium", "u", "eigenvalues"], *rows, *more] if rows else []


def _csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    cells = ([f"{each:.9g}" if isinstance(each, float) else inert(each) for each in row] for row in rows)
    csv.writer(stream, lineterminator="\n").writerows([header, *cells])
    return stream.getvalue()


def motion_tables(result: Dynamics, samples: int) -> dict[str, str]:
    """The data of each figure, by its file's name. The portraits show the last so many `samples`."""
    motions, size = result.motions.items(), result.chnn.network.size
    neurons = range(size) if size * samples <= MOST_SAVED_VALUES else result.neurons
    names, columns = ["engine", "time_tau", *(f"u{i + 1}" for i in neurons)], [0, *(i + 1 for i in neurons)]

    def table(header: list[str], blocks: dict[str, np.ndarray]) -> str:
        return _csv(header, ([engine, *row] for engine, block in blocks.items() for row in block.tolist()))

    paths = {
        key: np.column_stack([each.trace.time, each.trace.potentials])[-samples:, columns] for key, each in motions
    }
    spectra = {key: own for key, each in motions if (own := each.spectrum)}
    return {
        "portraits.csv": table(names, paths),
        "section.csv": table(names, {key: result.section(key)[:, columns] for key, _ in motions}),
        "power.csv": table(
            ["engine", "frequency", f"power_u{result.neurons[0] + 1}"],
            {key: np.column_stack(each.trace.power(result.neurons[0])) for key, each in motions},
        ),
        "exponents.csv": table(
            ["engine", "exponent", "standard_error"],
            {key: np.column_stack([own.exponents, own.errors]) for key, own in spectra.items()},
        ),
    }


def _word(orbit: Orbit) -> str:
    count = len(orbit.peaks)
    return f"cycle of {counted(count, 'peak')}" if orbit.kind == "cycle" else orbit.kind


def stretch_rows(result: Orbits, most: int = 2 * MOST_LISTED) -> list[list[str]]:
    """The stretches of values over which the equation's first start has one kind of motion: the `most` widest."""
    groups = [(word, list(own)) for word, own in groupby((each[0] for each in result.by_value()), _word)]
    widest = sorted(sorted(range(len(groups)), key=lambda k: -len(groups[k][1]))[:most])
    rows = [[f"{groups[k][1][0].value:.5g}", f"{groups[k][1][-1].value:.5g}", groups[k][0]] for k in widest]
    more = [["", "", f"and {counted(len(groups) - most, 'narrower stretch')}"]] * (len(groups) > most)
    return [[f"{result.parameter.name} from", "to", "the equation's motion"], *rows, *more]


def orbit_lines(result: Orbits) -> list[str]:
    """Coexisting attractors, the boards' agreement, and the special points."""
    lines, name = [], result.parameter.name
    if len(result.u0) > 1:
        found = result.coexisting
        where = f", with {name} between {found[0]:.5g} and {found[-1]:.5g}" if len(found) else ""
        lines.append(f"Attractors coexist at {len(found)} of the {counted(len(result.values), 'value')}{where}.")
    kinds = {(each.value, each.start): each.kind for each in result.points["ode"]}
    for engine, orbits in list(result.points.items())[1:]:
        same = sum(each.kind == kinds[each.value, each.start] for each in orbits)
        lines.append(
            f"The {_who(engine)} has the equation's kind of motion in {same} of {counted(len(orbits), 'run')}."
        )
    points = result.special_points
    lines += [f"Equilibria: {point}." for point in points[:MOST_LISTED]]
    return lines + [f"orbits.json lists {counted(len(points) - MOST_LISTED, 'more such point')}."] * (
        len(points) > MOST_LISTED
    )


def orbit_tables(result: Orbits) -> dict[str, str]:
    """The data of the diagram and of the exponents, by their files' names. Starts count from 1."""
    orbits = [([key, each.value, each.start + 1], each) for key, own in result.points.items() for each in own]
    names = ["engine", result.parameter.name, "start"]
    return {
        "orbits.csv": _csv(
            [*names, f"peak_u{result.neuron + 1}"],
            ([*row, peak] for row, each in orbits for peak in each.peaks.tolist()),
        ),
        "motions.csv": _csv(
            [*names, "motion", "period", "largest_exponent"],
            ([*row, each.kind, each.period, each.exponent] for row, each in orbits),
        ),
    }
