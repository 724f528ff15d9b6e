"""The folder that `hopnet run` writes for a trained model."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from hopnet.designfile.design import Design, design_of
from hopnet.designfile.trained import Examples
from hopnet.engines.spice.deck import write_deck
from hopnet.export.scaling import SCALING, scaling_table
from hopnet.report.inference import inference_html, samples_table
from hopnet.report.run import stamp
from hopnet.studies.trained.inference import Confirmation, Inference
from hopnet.workflows.folders import write_folder

FILES = ("circuit.cir", "samples.csv", SCALING, "result.json", "report.html")


def save_inference(
    result: Inference, folder: Path, design: Design | None, force: bool, confirmed: Confirmation | None = None
) -> dict[str, Any]:
    """Write the folder, as `save_run` describes it, with what ngspice made of the samples that it ran again."""
    board, samples = result.board, result.samples
    design = (design or design_of(board, samples=Examples(samples.rows, samples.targets))).resolved(board)
    notes = dict.fromkeys((*design.file_notes, *design.board_notes, *result.verdict.notes))
    details = (*result.verdict.details, *([str(confirmed)] if confirmed else []))
    verdict = replace(result.verdict, details=details, notes=tuple(notes))
    figures = stamp(design) | result.to_dict() | verdict.to_dict()
    figures["ngspice"] = confirmed and confirmed._asdict()
    figures["count"] = None if board.options.ideal else asdict(board.count)
    contents = (
        write_deck(board, samples.run(), design.name, every_part=True).text,
        samples_table(result),
        scaling_table(board, samples.network),
        json.dumps(figures, indent=1) + "\n",
        inference_html(result, verdict, design),
    )
    write_folder(folder, design, dict(zip(FILES, contents, strict=True)), force)
    return figures
