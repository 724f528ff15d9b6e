"""The discrete network's results as plain data, and as lines for the terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hopnet.discrete.recall import Recall
from hopnet.discrete.thermal import Samples
from hopnet.inputs import Floats
from hopnet.memory.store import Memory
from hopnet.network import Network
from hopnet.readers.patterns.art import draw_art
from hopnet.report.columns import aligned
from hopnet.report.wording import state_text
from hopnet.studies.discrete.capacity import RECALLED_SHARE, WRONG_BITS, Capacity
from hopnet.studies.discrete.states import StateSpace
from hopnet.studies.endings import nearest_patterns
from hopnet.units import counted

MAX_ROWS = 40
MAX_TABLED_NEURONS = 5


def _text(network: Network, state: Floats) -> str:
    return state_text(np.where(state == network.middle, np.nan, state), network.low)


def _table(header: Sequence[str], rows: Iterator[Sequence[str]], count: int) -> list[str]:
    lines = aligned([header, *(row for _, row in zip(range(MAX_ROWS), rows, strict=False))])
    return lines + [f"  and {count - MAX_ROWS:,} more; --json gives them all"] * (count > MAX_ROWS)


def memory_figures(memory: Memory) -> dict[str, Any]:
    arrays = ("weights", "thresholds", "stable", "margins")
    figures = {name: getattr(memory, name).tolist() for name in arrays}
    return figures | {"levels": memory.levels, "rule": memory.rule, "names": memory.names, "notes": memory.notes}


def memory_lines(memory: Memory) -> list[str]:
    count = len(memory.names)
    facts = zip(memory.names, memory.stable, memory.margins, memory.patterns, strict=True)
    rows = ((name, "yes" if held else "no", f"{margin:.4g}", _text(memory, x)) for name, held, margin, x in facts)
    return [
        f"{counted(count, 'pattern')} in {counted(memory.size, memory.levels + ' neuron')}, by the {memory.rule} rule: "
        f"{memory.stable.sum():,} stable",
        *_table(("pattern", "stable", "margin", "state"), rows, count),
        "A pattern's margin is the weakest field that holds one of its neurons in place; below 0, that neuron flips.",
    ]


def _wanted(run: Recall, cued: slice) -> tuple[str, ...]:
    """The stored patterns that are nearest to one probe, on the neurons that were `cued`."""
    network = run.rule.network
    leaning = np.zeros(network.size)
    leaning[cued] = (run.start - network.middle)[cued]
    return nearest_patterns(network, leaning) if isinstance(network, Memory) else ()


def _success(run: Recall, cued: slice) -> bool | None:
    """Whether a probe rests in a stored pattern that is nearest to it. None if there are no patterns."""
    network = run.rule.network
    if not isinstance(network, Memory):
        return None
    return bool(run.period == 1 and network.identify(run.state) in _wanted(run, cued))


def run_figures(run: Recall, trace: bool, cued: slice) -> dict[str, Any]:
    """One probe's run."""
    network = run.rule.network
    figures = {
        "state": run.state.tolist(),
        "start": run.start.tolist(),
        "outcome": run.outcome,
        "sweeps": int(run.sweeps),
        "period": int(run.period),
        "cycle": run.cycle.tolist() if run.period > 1 else [],
        "energy": float(network.energy(run.state)),
        "pattern": network.identify(run.state) if isinstance(network, Memory) and run.period == 1 else None,
        "success": _success(run, cued),
    }
    if trace:
        figures |= {"steps": run.steps.tolist(), "path": run.path.tolist(), "energies": run.energy.tolist()}
    return figures


def _reached(run: Recall, cued: slice) -> str:
    network = run.rule.network
    if not isinstance(network, Memory):
        return run.ending
    ending = run.ending + (f": {network.describe(run.state)}" if run.period == 1 else "")
    if _success(run, cued):
        return f"Succeeded: {ending}"
    wanted = _wanted(run, cued)
    return (
        f"Failed: {ending}; the cue is nearest to pattern {' or '.join(wanted[:3])}{' or others' * (len(wanted) > 3)}"
    )


def runs_lines(runs: Sequence[Recall], trace: bool, cued: slice) -> list[str]:
    run, network = runs[0], runs[0].rule.network
    if len(runs) > 1 and not trace:
        rows = ((str(k + 1), _text(network, each.state), _reached(each, cued)) for k, each in enumerate(runs))
        return _table(("probe", "end", "outcome"), rows, len(runs))
    if len(runs) > 1:
        return [line for k, each in enumerate(runs) for line in (f"Probe {k + 1}", *runs_lines([each], trace, cued))]
    if trace:
        shown = list(zip(map(str, run.steps), run.path, strict=True))
    else:
        ends = run.cycle[:MAX_ROWS] if run.period > 1 else [run.state]
        shown = [("start", run.start), *(("cycle" if run.period > 1 else "end", state) for state in ends)]
    table = [(label, f"{network.energy(state):.6g}", _text(network, state)) for label, state in shown]
    lines = [_reached(run, cued), *aligned([("update" * trace, "energy", "state"), *table])]
    if isinstance(network, Memory) and network.shape:
        cue, end = (draw_art((x - network.middle).reshape(network.shape)).split() for x in (run.start, run.state))
        lines += ["", *(f"  {a}  {'->' if k == len(cue) // 2 else '  '}  {end[k]}" for k, a in enumerate(cue))]
    return lines


def samples_lines(run: Samples, trace: bool) -> list[str]:
    """Each probe's last state and the state that its mean leans to; or, with `trace`, every state."""
    network, (first, last), count = run.network, run.temperatures[[0, -1]], len(run.states)
    states, energies = run.states.reshape(count, -1, network.size), run.energy.reshape(count, -1)
    heading = f"Sampled {counted(count, 'sweep')} at a temperature of {first:g}" + f" to {last:g}" * bool(first != last)
    lines = [heading + (". The last state is a random sample, and not a fixed point." if last else ".")]

    def row(label: str, state: Floats, energy: str) -> tuple[str, ...]:
        return label, energy, _text(network, state), network.describe(state) if isinstance(network, Memory) else ""

    for k, mean in enumerate(run.mean.reshape(-1, network.size)[:MAX_ROWS]):
        shown = range(count) if trace else [count - 1]
        rows = [row(str(t + 1) if trace else "end", states[t, k], f"{energies[t, k]:.6g}") for t in shown]
        usual = np.where(mean > network.middle, 1.0, network.low)
        rows.append(row("second half, on average", usual, f"{energies[count // 2 :, k].mean():.6g}"))
        lines += [f"Probe {k + 1}"] * (states.shape[1] > 1) + aligned([("sweep" * trace, "energy", "state", ""), *rows])
    return lines + [f"and {states.shape[1] - MAX_ROWS:,} more; --json gives them all"] * (states.shape[1] > MAX_ROWS)


def space_lines(space: StateSpace) -> list[str]:
    network, count = space.network, len(space.attractors)
    over = (
        f"{counted(space.samples, 'run')} from random states"
        if space.samples
        else f"all {counted(2**network.size, 'state')}"
    )
    exact = slice(None) if space.samples is None else slice(4)
    rows = (
        (
            _text(network, each.states[0]),
            f"cycle of {each.length:,}" if each.length > 1 else each.kind,
            f"{each.energy:.6g}",
            f"{each.share:.2%}",
            *("?" if size is None else f"{size:,}" for size in (each.weak, each.strong)),
        )[exact]
        for each in space.attractors
    )
    spurious = f", {len(space.spurious):,} of them spurious or inverted" if isinstance(network, Memory) else ""
    lines = [f"{counted(count, 'attractor')} in {over}{spurious}"]
    lines += _table(("state", "kind", "energy", "share", "weak basin", "strong basin")[exact], rows, count)
    if space.samples is None:
        lines.append("weak basin: the states from which some order of updates leads there; strong basin: every order.")
    if space.unsettled:
        lines.append(f"{space.unsettled:.1%} of the runs did not settle")
    if space.samples is None and network.size <= MAX_TABLED_NEURONS:
        numbers = np.arange(2**network.size)
        every = space.graph.states(numbers)
        texts = [_text(network, state) for state in every]
        step = f"updating neuron {', '.join(map(str, range(1, network.size + 1)))}" if space.graph.random else "a sweep"
        facts = zip(texts, network.energy(every).round(12) + 0.0, space.graph.successors(numbers), strict=True)
        table = [(text, f"{energy:.6g}", ", ".join(texts[k] for k in after)) for text, energy, after in facts]
        lines += ["", *aligned([("state", "energy", f"after {step}"), *table])]
    return lines


def capacity_lines(result: Capacity) -> list[str]:
    rows = [
        (f"{load:.3f}", *(f"{shares[k]:.0%}" if k < len(shares) else "" for shares in result.recalled.values()))
        for k, load in enumerate(result.loads[: max(map(len, result.recalled.values()))])
    ]
    limits = []
    for rule, load in result.capacity.items():
        beyond = (
            f"> {result.loads[-1]:.3f}" if result.recalled[rule][0] >= RECALLED_SHARE else f"< {result.loads[0]:.3f}"
        )
        limits.append(beyond if load is None else f"{load:.3f}")
    return [
        f"Random patterns recalled by {counted(result.size, 'neuron')}, "
        f"from cues with {result.noise:.0%} of their bits wrong",
        *aligned([("load", *result.recalled), *rows, ("capacity", *limits)]),
        f"Capacity: the load, in patterns per neuron, up to which {RECALLED_SHARE:.0%} of runs end "
        f"with at most {WRONG_BITS:.0%} of bits wrong",
    ]
