"""A trained learner as a JSON file. It holds only names and numbers, so opening one runs no code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from hopnet.errors import InputError
from hopnet.feedforward.estimator import Columns, Estimator
from hopnet.feedforward.models import learner
from hopnet.files.output import write_file
from hopnet.files.text import MAX_TEXT_BYTES, check_file

FORMAT = 1
_OF_ONE_CALL = ("warm_start", "trace")


def save_model(model: Estimator, path: str | Path, *, force: bool = False) -> None:
    """Write a fitted learner. Only an unedited file of hopnet's own is replaced without `force`."""
    learned = model.learned()
    settings = {
        name: value
        for name, value in model.get_params().items()
        if name not in _OF_ONE_CALL and not isinstance(value, np.random.Generator)
    }
    parts = {"format": FORMAT, "model": model.kind, "task": model.task, "settings": settings}
    parts |= {"columns": model.columns_ and asdict(model.columns_), "learned": learned}
    lines = (
        f'"{key}": {json.dumps(value, default=lambda array: np.array(array).tolist())}' for key, value in parts.items()
    )
    write_file(Path(path).expanduser(), "{\n" + ",\n".join(lines) + "\n}\n", force)


def load_model(path: str | Path) -> Estimator:
    """The learner in a file that `save_model` or `hopnet train` wrote."""
    path = Path(path).expanduser()
    check_file(path, MAX_TEXT_BYTES)
    try:  # under a name that does not end in .json, a line with the checksum follows the object
        saved, _ = json.JSONDecoder().raw_decode(path.read_text(encoding="utf-8-sig").lstrip())
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict) or not {"format", "model"} <= saved.keys():
        raise InputError(f"{path} is not a whole model file; give one that hopnet train -o wrote, before the data")
    if saved["format"] != FORMAT:
        raise InputError(f"{path} has format {saved['format']!r}, and this hopnet reads {FORMAT}; upgrade hopnet")
    try:
        return _restored(saved)
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{path} is damaged ({cause}); train the model again") from None


def _restored(saved: dict[str, Any]) -> Estimator:
    model = learner(saved["model"], saved["task"]).set_params(**saved["settings"])
    model.restore(saved["learned"])
    if saved["columns"] is not None:
        columns = Columns(**{part: tuple(map(str, names)) for part, names in saved["columns"].items()})
        if len(columns.inputs) != model.n_features_in_ or not {*columns.inputs, *columns.targets} <= set(columns.names):
            raise InputError("its columns do not match its weights")
        model.columns_ = columns
    return model
