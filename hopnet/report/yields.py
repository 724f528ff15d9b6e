"""A yield study in sentences, as a page and as tables."""

import io
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopnet.designfile.design import Design
from hopnet.hardware.catalog import PAIR_MISMATCH
from hopnet.hardware.devices import Npn, OpAmp, Reference
from hopnet.memory.store import Memory
from hopnet.problems.base import ProblemNetwork
from hopnet.report.columns import aligned
from hopnet.report.run import stamp
from hopnet.report.wording import scattered_part_text
from hopnet.studies.yields.keeping import MotionTrials
from hopnet.studies.yields.scoring import ScoringTrials
from hopnet.studies.yields.study import Share, Yield
from hopnet.units import counted, plural

FILES = ("result.json", "boards.csv", "report.html")
MOST_PRINTED_PARTS = 6


@dataclass(frozen=True, eq=False)
class YieldReport:
    """A study with what was found about it. `in_ngspice` says whether each board that was run again passed there.

    The terminal, the page and result.json all give these `notes`.
    """

    design: Design
    study: Yield
    by_damage: dict[int, Share]
    by_tolerance: dict[float, Share]
    critical_parts: dict[str, float]
    in_ngspice: dict[int, bool]
    notes: tuple[str, ...]

    @property
    def disagreements(self) -> list[int]:
        return [k for k, passed in self.in_ngspice.items() if passed != self.study.results["passed"][k]]

    def lines(self) -> list[str]:
        """All that the terminal says: the `sentences`, and the parts that matter most."""
        rows = self.part_rows()[:MOST_PRINTED_PARTS]
        heading = "The parts that matter most, and how far off they are on the worst boards (in standard deviations):"
        return [*self.sentences(), *([heading, *aligned(rows)] if rows else [])]

    def part_rows(self) -> list[tuple[str, str, str]]:
        """Each critical part's reference, its shift on the worst boards, and what it is."""
        board = self.study.trials.board
        return [
            (name, f"{abs(shift):.2g} too {'high' if shift > 0 else 'low'}", scattered_part_text(board, name))
            for name, shift in self.critical_parts.items()
        ]

    def sentences(self) -> list[str]:
        trials, names = self.study.trials, self.study.names
        if trials.damage is not None:
            which = "every pattern" if trials.every_pattern else "its pattern"
            test = f"recalls {which} from a cue with {counted(trials.damage, 'bit')} wrong"
        elif isinstance(trials, ScoringTrials):
            test = trials.samples.test
        elif isinstance(trials, MotionTrials):
            test = f"keeps the ideal equation's kind of motion, {'a ' * (trials.kind != 'chaos')}{trials.kind}"
        elif trials.run.driven:
            test = f"follows the driven equation for {counted(trials.run.longest, 'time constant', '.4g')}"
        elif isinstance(trials.board.network, ProblemNetwork) and not trials.run.inputs:
            test = "gives as good an answer as the ideal equation does"
        else:
            test = f"recalls pattern {names[0]} from the cue" if names else "ends where the ideal equation does"
        lines = [
            f"Yield: {self.study.share}.",
            f"A board passes when, in the fast engine and with resistors within "
            f"{100 * (trials.tolerances.resistor or 0):g}%, it {test}.",
        ]
        if cells := trials.board.options.memristor:
            lines.append(f"Each board has a new memristor array: {cells}.")
        if spread := self.study.spread:
            shown = {
                key: format(spread[key], ".3g" if "error" in spread["figure"] else ".2%") for key in list(spread)[1:]
            }
            digital = f" The digital model's is {shown['digital']}." * (spread["figure"] == "accuracy")
            lines.append(
                f"The {spread['figure']} runs from {shown['least']} to {shown['most']}, with a median of "
                f"{shown['median']}; nine boards in ten lie from {shown['5%']} to {shown['95%']}.{digital}"
            )
        lines += self._about_tighter_resistors()
        if self.in_ngspice:
            lines.append(self._second_opinion())
        if self.disagreements:
            lines.append(self._about_disagreements())
        return lines

    def _about_tighter_resistors(self) -> list[str]:
        """Say so if most of the failures remain with the best resistors, since buying those would not mend them."""
        tightest, own = min(self.by_tolerance, default=1), self.study.trials.tolerances.resistor or 0
        if tightest >= own:
            return []
        share, failing = self.by_tolerance[tightest], 1 - self.study.share.value
        if not 1 - share.interval[1] > failing / 2 > 0:
            return []
        return [
            f"Better resistors do not mend most failures: within {100 * tightest:g}% the yield is {share.value:.0%}."
        ]

    def _about_disagreements(self) -> str:
        k, tried = self.disagreements[0], len(self.in_ngspice)
        lean = "too high" if not any(self.in_ngspice[each] for each in self.disagreements) else "off"
        return (
            f"Trust ngspice there: the fast engine is a reduced model, and the yield may be {lean}. Repeat "
            f"the command with --confirm {5 * tried} to see how far the disagreement reaches. If it goes beyond the "
            f"most marginal boards, do not rely on this yield. --board {k} writes that board's deck."
        )

    def scatter(self) -> dict[str, bool]:
        """Which kinds of part the board has, of those that have a tolerance."""
        devices = {part.device for part in self.study.trials.board.simulated_parts}
        transistors = {device.name in PAIR_MISMATCH for device in devices if isinstance(device, Npn)}
        return {
            "reference": any(isinstance(device, Reference) for device in devices),
            "opamp": bool(self.study.trials.tolerances.offset) and any(isinstance(device, OpAmp) for device in devices),
            "pair": True in transistors,
            "tail": False in transistors,
        }

    def _second_opinion(self) -> str:
        def boards(numbers: list[int]) -> str:
            return f"{plural('board', len(numbers))} {', '.join(map(str, numbers))}"

        marginal = [k for k in self.study.marginal_boards(len(self.in_ngspice)) if k in self.in_ngspice]
        which = f"{boards(marginal)} (the most marginal)"
        for k in self.in_ngspice.keys() - marginal:
            which += f" and board {k} (the narrowest {'pass' if self.study.results['passed'][k] else 'failure'})"
        verdict = f"disagrees on {boards(self.disagreements)}" if self.disagreements else "agrees"
        return f"ngspice ran {which}, and {verdict}."

    def _pattern_numbers(self) -> np.ndarray:
        """The place among the stored patterns, from 1, of the one that decided each board; 0 if it is none of them."""
        network = self.study.trials.board.network
        stored = network.names if isinstance(network, Memory) else ()
        numbers = np.array([stored.index(name) + 1 for name in self.study.names] or [0])
        return numbers[self.study.results["pattern"]]

    def files(self) -> tuple[dict[str, Any], dict[str, str]]:
        """The figures; and the text of each of `FILES`, which hold them, each board's result and the page."""
        from matplotlib.figure import Figure

        from hopnet.plots.yields import overview
        from hopnet.report.page import page

        study, board = self.study, self.study.trials.board
        figures = stamp(self.design) | study.to_dict()
        figures["by_damage"] = {str(count): share.to_dict() for count, share in self.by_damage.items()}
        figures["by_tolerance"] = {str(x): share.to_dict() for x, share in self.by_tolerance.items()}
        figures["critical_parts"] = self.critical_parts
        figures["ngspice"] = {"boards": list(self.in_ngspice), "disagreements": self.disagreements}
        figures["notes"] = list(self.notes)
        table = io.StringIO()
        forms = {"passed": "%d", "pattern": "%d", "margin": "%.4f", "time": "%.4g"}
        forms |= {"score": "%.6g"} if study.spread else {}
        cells = {name: study.results[name] for name in forms} | {"pattern": self._pattern_numbers()}
        columns = np.column_stack([np.arange(len(study.results)), *cells.values()])
        np.savetxt(table, columns, ",".join(["%d", *forms.values()]), header=",".join(["board", *forms]), comments="")
        chart = None
        if self.by_tolerance or study.spread:
            chart = overview(study, self.by_damage, self.by_tolerance, Figure((10, 3.2), layout="constrained"))
        html = page(
            "yield.html", report=self, design=self.design, board=board, chart=chart, tolerances=study.trials.tolerances
        )
        contents = (json.dumps(figures, indent=1) + "\n", table.getvalue(), html)
        return figures, dict(zip(FILES, contents, strict=True))
