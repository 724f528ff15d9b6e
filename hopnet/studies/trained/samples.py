"""The samples of a trained model, as the signals and the runs of its board, and how answers to them are scored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hopnet.continuous.drive import Drive
from hopnet.continuous.run import Run
from hopnet.continuous.signals import Tabulated
from hopnet.errors import InputError
from hopnet.feedforward.as_network import ModelNetwork
from hopnet.feedforward.tasks import Classifier
from hopnet.hardware.board import Board, as_board
from hopnet.inputs import Flags, Floats, positive, whole
from hopnet.schema import DEFAULT_TIMEOUT
from hopnet.units import counted

EDGE = 0.05
"""The time constants in which the inputs move from one sample to the next."""
DWELL, DWELL_FOR_A_LAYER = 8.0, 3.0
MOST_DWELL = 400.0
FEW = 20
"""The most samples that one deck holds, and that ngspice runs as a second opinion."""
NGSPICE_WORK = 20_000
"""The samples times the parts that ngspice is given unasked. It takes about a millisecond for each."""
MOST_POINTS_LOST = 0.01
MOST_ERROR = 0.05
"""What a regressor's circuit may be off by, as a share of the range of the model's answers."""


@dataclass(frozen=True, eq=False)
class SampleSet:
    """Samples for one board. `rows` are in the user's units, and `targets` the right answers if those are known."""

    board: Board
    network: ModelNetwork
    rows: Floats
    targets: np.ndarray | None
    dwell: float

    @classmethod
    def of(cls, board: Board, X: ArrayLike, y: ArrayLike | None, user: str, dwell: float | None = None) -> "SampleSet":
        """Checked samples. `user` names the caller, for messages."""
        if not isinstance(network := as_board(board, user).network, ModelNetwork):
            raise InputError("samples are for the board of a trained model; make one with hopnet.design(model)")
        rows, usual = network.model.inputs(X), DWELL + DWELL_FOR_A_LAYER * network.depth
        dwell = usual if dwell is None else positive(dwell, "dwell", MOST_DWELL)
        if dwell < 2:
            raise InputError(f"dwell is {dwell:g}, in which no neuron settles; give at least 2 time constants")
        samples = cls(board, network, rows, None if y is None else np.asarray(y), dwell)
        samples.score(samples.digital_answers)  # refuses targets that do not match
        return samples

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def classifies(self) -> bool:
        return isinstance(self.network.model, Classifier)

    @cached_property
    def _asked(self) -> Floats:
        return self.network.signals(self.rows)

    @cached_property
    def signals(self) -> Floats:
        """A row of inputs for each sample, within what the board takes."""
        most = np.inf if self.board.options.ideal else self.board.chnn.max_inputs
        return np.clip(self._asked, -most, most)

    @property
    def notes(self) -> tuple[str, ...]:
        if not (count := int((~np.isclose(self.signals, self._asked)).any(axis=1).sum())):
            return ()
        return (
            f"{count:,} of the {counted(len(self), 'sample')} went beyond the range of the board's inputs. "
            f"The excess was clipped. Size the board with max_inputs={np.abs(self._asked).max() * 1.005:.3g}, "
            "or give --resize.",
        )

    @cached_property
    def digital_outputs(self) -> Floats:
        return self.network.model_outputs(self.rows)

    @cached_property
    def digital_answers(self) -> np.ndarray:
        return self.network.model.predict(self.rows)

    @cached_property
    def output_range(self) -> float:
        """The span of the model's outputs, against which errors count."""
        last, scale = self.network.layers.transfers[-1], self.network.model.target_scale_
        if last.name != "linear":
            return 1 - last.low
        return max(float(np.ptp(self.digital_outputs, axis=0).max()), 2 * float(scale.span.max()) * scale.active) or 1.0

    def score(self, answers: np.ndarray) -> float | None:
        """The accuracy of `answers`, or the share of variance that they explain; None without targets."""
        return None if self.targets is None else self.network.model.score_of(answers, self.targets)

    def differing(self, answers: np.ndarray, others: np.ndarray) -> Flags:
        """Where two sets of answers name different classes. A regressor's name none."""
        return (answers != others).reshape(len(answers), -1).any(axis=1) & self.classifies

    def agreement(self, answers: np.ndarray) -> float:
        """The share of a classifier's `answers` that are the digital model's."""
        return 1 - float(self.differing(answers, self.digital_answers).mean())

    def judged(self, potentials: Floats, outputs: Floats) -> tuple[float, float]:
        """The `figure` of a circuit that rests in these states, and its margin, which is above zero if it passes."""
        answers = self.network.answers(potentials, outputs)
        if not self.classifies:
            error = float(np.abs(answers - self.digital_answers).max())
            return error, MOST_ERROR - error / self.output_range
        found, digital = self.score(answers), self.score(self.digital_answers)
        figure, aim = (self.agreement(answers), 1.0) if found is None or digital is None else (found, digital)
        return figure, figure - aim + MOST_POINTS_LOST + 1e-6

    @property
    def figure(self) -> str:
        """The name of what a circuit is judged by."""
        return "largest error" if not self.classifies else "agreement" if self.targets is None else "accuracy"

    @property
    def test(self) -> str:
        """What a circuit must do, as words that follow "it"."""
        if not self.classifies:
            return f"stays within {MOST_ERROR * self.output_range:.3g} of the digital model on every sample"
        if self.targets is None:
            return f"gives the digital model's class for {1 - MOST_POINTS_LOST:.0%} of the samples"
        return "loses at most one point of the digital model's accuracy"

    @property
    def affordable(self) -> int:
        """How many samples ngspice takes in about twenty seconds."""
        return NGSPICE_WORK // (len(self.board.simulated_parts) + self.board.synapses.count(self.network))

    def closest_calls(self, count: int | None = None) -> list[int]:
        """The indices of the samples that are nearest to another class. For a regressor they are spread evenly.

        By default there are 20, or fewer of a large board.
        """
        count = min(max(self.affordable, 1), FEW) if count is None else whole(count, "count")
        if not isinstance(model := self.network.model, Classifier):
            return np.unique(np.linspace(0, len(self) - 1, count).round().astype(int)).tolist()
        fields = self.network.layers.last_fields(self._asked)
        gaps = np.diff(np.sort(fields)[:, -2:]) if model.picks_largest else np.abs(fields)
        return sorted(np.argsort(gaps.min(axis=1), kind="stable")[:count].tolist())

    def run(self, indices: list[int] | range | None = None, timeout: float = DEFAULT_TIMEOUT) -> Run:
        """The run that holds some samples on the inputs, one after another; by default the first few.

        It starts where the sample before the first of them leaves the board.
        """
        indices = range(min(len(self), FEW)) if indices is None else indices
        signals, most = self.signals[list(indices)], self.board.scale.max_potential
        before = self.network.resting_potentials(self.signals[indices[0] - 1][None])[0] * (indices[0] > 0)
        times = (np.arange(len(signals))[:, None] * self.dwell + [EDGE, self.dwell]).ravel()
        inputs = Drive(tuple(Tabulated(times, column.repeat(2)) for column in signals.T))
        return Run(before.clip(-most, most) + 0.0, len(signals) * self.dwell, timeout=timeout, inputs=inputs)
