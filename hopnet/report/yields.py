"""A yield study in sentences, as a page and as tables."""

import io
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopnet.designfile.design import Design
from hopnet.hardware.catalog import PAIR_MISMATCH
from hopnet.hardware.devices import Npn, OpAmp, Reference
from hopnet.problems.base import ProblemNetwork
from hopnet.report.run import stamp
from hopnet.studies.yields.keeping import MotionTrials
from hopnet.studies.yields.scoring import ScoringTrials
from hopnet.studies.yields.study import Share, Yield
from hopnet.units import counted, plural

FILES = ("result.json", "boards.csv", "report.html")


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
        if self.critical_parts:
            lines.append(f"The parts that matter most: {', '.join(list(self.critical_parts)[:6])}.")
        if self.in_ngspice:
            lines.append(self._second_opinion())
        if self.disagreements:
            lines.append(self._about_disagreements())
        return lines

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
            "opamp": any(isinstance(device, OpAmp) for device in devices),
            "pair": True in transistors,
            "tail": False in transistors,
        }

    def _second_opinion(self) -> str:
        def boards(numbers: list[int]) -> str:
            return f"{plural('board', len(numbers))} {', '.join(map(str, numbers))}"

        marginal = [k for k in self.study.marginal_boards(len(self.in_ngspice)) if k in self.in_ngspice]
        which = f"{boards(marginal)}, the most marginal"
        for k in self.in_ngspice.keys() - marginal:
            which += f", and board {k}, the narrowest {'pass' if self.study.results['passed'][k] else 'failure'}"
        verdict = f"disagrees on {boards(self.disagreements)}" if self.disagreements else "agrees"
        return f"ngspice ran {which}, and {verdict}."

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
        columns = np.column_stack([np.arange(len(study.results)), *(study.results[name] for name in forms)])
        np.savetxt(table, columns, ",".join(["%d", *forms.values()]), header=",".join(["board", *forms]), comments="")
        chart = None
        if self.by_tolerance or study.spread:
            chart = overview(study, self.by_damage, self.by_tolerance, Figure((10, 3.2), layout="constrained"))
        html = page(
            "yield.html", report=self, design=self.design, board=board, chart=chart, tolerances=study.trials.tolerances
        )
        contents = (json.dumps(figures, indent=1) + "\n", table.getvalue(), html)
        return figures, dict(zip(FILES, contents, strict=True))
