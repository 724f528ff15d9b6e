"""One board takes a trained model's samples in turn, beside the digital model."""

from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.entrainment import resampled
from hopnet.continuous.run import MAX_DURATION
from hopnet.continuous.transient import SETTLED, SETTLING_BAND, Transient
from hopnet.engines.simulate import ENGINES, engine_for
from hopnet.engines.threads import stoppable_threads
from hopnet.hardware.board import Board
from hopnet.inputs import Flags, Floats
from hopnet.progress import progress
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.studies.trained.samples import FEW, SampleSet
from hopnet.studies.verdict import Verdict
from hopnet.units import counted, plural, readable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

IN_A_RUN = FEW // 2
"""The samples in one run of an engine. Runs share the cores, and each starts where the one before it ends."""


class Rests(NamedTuple):
    """Where a board stands at the end of each sample, and the time constants that it took; NaN if it still moves."""

    potentials: Floats
    outputs: Floats
    settling_times: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Inference:
    """A board's answers to some samples, beside those of the digital model. `hopnet.infer` makes one.

    `outputs` and `digital_outputs` have a row for each sample, and `predictions` and `digital_predictions` are what
    `predict` gives. `verdict` says whether the circuit did its job.

    Attributes
    ----------
    samples : SampleSet
        The board, the samples and any targets.
    rests : Rests
        The `potentials` and `outputs` of every neuron at the end of each sample, and the `settling_times`.
    opening : Transient
        The waveforms of the first ten samples.
    """

    samples: SampleSet
    rests: Rests
    opening: Transient

    @property
    def board(self) -> Board:
        return self.samples.board

    @cached_property
    def outputs(self) -> Floats:
        """The output units as the circuit gives them; for a regressor, in the targets' own units."""
        return self.samples.network.read(*self.rests[:2])

    @property
    def digital_outputs(self) -> Floats:
        return self.samples.digital_outputs

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.samples.network.answers(*self.rests[:2])

    @property
    def digital_predictions(self) -> np.ndarray:
        return self.samples.digital_answers

    @property
    def errors(self) -> Floats:
        """For each sample, the largest gap between an output of the circuit and the model's."""
        return np.abs(self.outputs - self.digital_outputs).max(axis=1)

    @property
    def max_error(self) -> float:
        return float(self.errors.max())

    @cached_property
    def differing(self) -> Flags:
        """The samples to which the circuit gives another class than the model."""
        return self.samples.differing(self.predictions, self.digital_predictions)

    @property
    def agreement(self) -> float | None:
        """The share of the samples to which the circuit gives the model's class; None for a regressor."""
        return self.samples.agreement(self.predictions) if self.samples.classifies else None

    @property
    def score(self) -> float | None:
        """The circuit's accuracy, or for a regressor the share of variance explained. None without targets."""
        return self.samples.score(self.predictions)

    @property
    def digital_score(self) -> float | None:
        return self.samples.score(self.digital_predictions)

    @property
    def settling_time(self) -> float | None:
        """The most time constants that an answer took to come within 1%; None if one was still moving."""
        return None if np.isnan(slowest := self.rests.settling_times.max()) else float(slowest)

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the circuit is as good as the model: within a point of accuracy, or 5% of a regressor's range."""
        samples, count = self.samples, len(self.samples)
        passed: bool | None = samples.judged(*self.rests[:2])[1] > 0
        fact = f"stays within {self.max_error:.2g} of the digital model on {counted(count, 'sample')}"
        details = []
        if self.agreement is not None:
            fact = (
                f"gives the digital model's class for {round(self.agreement * count):,} of {counted(count, 'sample')}"
            )
            details.append(f"Its outputs are within {self.max_error:.2g} of the model's.")
        elif not passed:
            fact = f"is up to {self.max_error:.2g} from the digital model, in a range of {samples.output_range:.3g}"
        if self.score is not None:
            name = "Its accuracy is" if samples.classifies else "The variance that it explains is"
            details.insert(0, f"{name} {self.score:.2%}, against the model's {self.digital_score:.2%}.")
        if self.settling_time is None:
            passed, moving = None, int(np.isnan(self.rests.settling_times).sum())
            details.append(
                f"On {counted(moving, 'sample')} it was still moving after "
                f"{counted(samples.dwell, 'time constant', 'g')}."
            )
        else:
            seconds = readable(self.settling_time * self.board.options.tau, "s")
            details.append(
                f"Each answer settles within {counted(self.settling_time, 'time constant', '.3g')} ({seconds})."
            )
        notes = (*samples.notes, *self.board.notes)
        return Verdict.of("infer", passed, fact, (*details, samples.network.reading), notes)

    def confirm(self, count: int | None = None, timeout: float = DEFAULT_TIMEOUT) -> "Confirmation":
        """Run the `count` samples that are nearest to another class again in ngspice, with `timeout` seconds a run.

        By default those are 20, or as many as ngspice takes in about twenty seconds.
        """
        indices, network = self.samples.closest_calls(count), self.samples.network
        again = rests_of(self.samples, "spice", indices, timeout)[0]
        gap = float(np.abs(network.read(*again[:2]) - self.outputs[indices]).max())
        differing = self.samples.differing(network.answers(*again[:2]), self.predictions[indices])
        return Confirmation(indices, np.array(indices)[differing].tolist(), gap)

    def plot(self, figure: "Figure | Axes | None" = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw circuit against model, the first waveforms and the settling times, on `figure` or on a new one.

        The axes `ax` get the first alone.
        """
        from hopnet.plots.inference import VIEWS

        return VIEWS.draw(self, figure, ax)

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data: what `hopnet run --json` prints for a model."""
        engine = self.opening.engine
        return {
            **self.verdict.to_dict(),
            "engine": engine,
            "samples": len(self.samples),
            "max_error": self.max_error,
            "agreement": self.agreement,
            "score": {engine: self.score, "digital": self.digital_score},
            "predictions": {engine: self.predictions.tolist(), "digital": self.digital_predictions.tolist()},
            "outputs": {engine: self.outputs.tolist(), "digital": self.digital_outputs.tolist()},
            "settling_time": self.settling_time,
            "dwell": self.samples.dwell,
            "tau": self.board.options.tau,
            "checks": [asdict(finding) for finding in self.board.findings],
        }

    def __repr__(self) -> str:
        return (
            f"<Inference: {counted(len(self.samples), 'sample')} in {self.opening.engine}, within {self.max_error:.2g}>"
        )


class Confirmation(NamedTuple):
    """The indices of the `samples` that ngspice ran, those to which it gave another class, and its largest `gap`."""

    samples: list[int]
    disagreements: list[int]
    gap: float

    def __str__(self) -> str:
        others = ", ".join(str(k + 1) for k in self.disagreements)
        verdict = f"gives another class to {plural('sample', len(self.disagreements))} {others}" if others else "agrees"
        return (
            f"ngspice ran {counted(len(self.samples), 'sample')} again, and {verdict}; "
            f"its outputs are within {self.gap:.2g} of the fast engine's."
        )


def infer(
    board: Board,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    engine: str = "spice",
    dwell: float | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Inference:
    """Put each sample on the inputs of a trained model's board in turn, and read its answer.

    Parameters
    ----------
    board : Board
        From `design(model)`.
    X : array
        A row for each sample, as the model's `predict` takes them. The model's own scaling turns them into volts.
    y : array, optional
        The right answers, for the score.
    engine : {"spice", "fast", "ode"}
        ngspice; hopnet's own quicker model of the same parts, which suits many samples; or the ideal equation.
    dwell : float, optional
        The time constants for which each sample is held. By default 8, and 3 more for each layer.
    timeout : float
        The seconds after which a run of ngspice, which holds ten samples, is stopped.

    Returns
    -------
    Inference

    Examples
    --------
    >>> import hopnet
    >>> gates = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> board = hopnet.design(hopnet.Perceptron().fit(gates, [0, 0, 0, 1]))
    >>> hopnet.infer(board, gates).predictions
    array([0, 0, 0, 1])
    """
    samples = SampleSet.of(board, X, y, "infer", dwell)
    return Inference(samples, *rests_of(samples, engine, range(len(samples)), timeout))


def rests_of(samples: SampleSet, engine: str, indices: Sequence[int], timeout: float) -> tuple[Rests, Transient]:
    """The ends of the samples at some `indices`, and the waveforms of the first run."""
    runner, size = engine_for(samples.board, engine, ENGINES), min(IN_A_RUN, int(MAX_DURATION // samples.dwell))

    def job(first: int) -> tuple[Rests, Transient | None]:
        run = runner.waveforms(samples.run(list(indices[first : first + size]), timeout))
        return _rests(samples, run), None if first else run

    with progress("samples") as advance, stoppable_threads() as threads:
        futures = [threads.submit(job, first) for first in range(0, len(indices), size)]
        for done, future in enumerate(futures):
            while wait([future], timeout=1).not_done:
                advance(done / len(futures))
            future.result()
            advance((done + 1) / len(futures))
    pieces, (opening, *_) = zip(*(future.result() for future in futures), strict=True)
    return Rests(*map(np.concatenate, zip(*pieces, strict=True))), opening


def _rests(samples: SampleSet, run: Transient) -> Rests:
    network, dwell = samples.network, samples.dwell
    ends = dwell * np.arange(1, round(run.time[-1] / dwell) + 1)
    shares = network.read(run.potentials, run.outputs) / (samples.output_range / 2)
    if samples.classifies:  # saturated outputs stand still before the potentials have their order
        shares = np.hstack([shares, run.potentials[:, network.last] / samples.board.chnn.ranges[network.last]])
    times = []
    for end, final, earlier in zip(ends, *(resampled(at, run.time, shares) for at in (ends, ends - 1)), strict=True):
        rows = slice(*np.searchsorted(run.time, [end - dwell, end]))
        excess = np.append(np.abs(shares[rows] - final).max(axis=1), 0.0) - SETTLING_BAND
        time, k = np.append(run.time[rows], end) - (end - dwell), np.flatnonzero(excess > 0)[-1:]
        settling = float(np.interp(0, excess[[*(k + 1), *k]], time[[*(k + 1), *k]])) if k.size else 0.0
        times.append(settling if np.abs(final - earlier).max() < 2 * SETTLED else np.nan)
    return Rests(resampled(ends, run.time, run.potentials), resampled(ends, run.time, run.outputs), np.array(times))
