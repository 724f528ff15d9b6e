"""Opening users' files."""

from pathlib import Path

from hopnet.errors import InputError
from hopnet.inputs import suggestion

MAX_TEXT_BYTES = 256 * 2**20
MAX_BINARY_BYTES = 2**30


def check_file(path: Path, limit: int = MAX_BINARY_BYTES) -> None:
    """Refuse a path that is not a readable file of at most `limit` bytes."""
    try:
        with path.open("rb"):
            size = path.stat().st_size
    except FileNotFoundError:
        beside = [entry.name for entry in path.parent.glob("*")][:2000]
        raise InputError(
            f"{path}: no such file. {suggestion(path.name, beside)}Check the name and the folder"
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Give the path of a readable file") from None
    if size > limit:
        raise InputError(
            f"{path} holds {size >> 20:,} MB, above the limit of {limit >> 20:,} MB; save less, or as .npy"
        )


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """A text file, whatever its encoding."""
    check_file(path, limit)
    from bs4 import UnicodeDammit

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV in UTF-8")
    return text
