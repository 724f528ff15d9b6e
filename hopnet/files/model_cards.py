"""The circuit and model cards of a maker's SPICE file. The file is data: whatever could act is refused."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from hopnet.errors import InputError
from hopnet.files.text import read_text

MAX_MODEL_BYTES = 8 * 2**20
_ELEMENTS = "bcdefghijklmqrstvwx"
_ANYWHERE, _INSIDE = (".model", ".param", ".func"), (".nodeset", ".ic")
_REMEDIES = {
    ".control": "a .control block runs commands, so the file is refused and nothing in it was run. Delete the block",
    ".include": "other files are not read. Paste the cards that it needs into this one",
    ".inc": "other files are not read. Paste the cards that it needs into this one",
    ".lib": "other files are not read. Paste the cards that it needs into this one",
}
_LTSPICE = re.compile(r"\b(rpar|rser|cpar|lser|vfwd)\s*=", re.IGNORECASE)
_UNSAFE = re.compile(r"[^ -~]|[`\\$\"]|\bfile\s*=", re.IGNORECASE)


@dataclass
class Definition:
    """A subcircuit, with the cards from its `.subckt` to its `.ends` and the subcircuits that those place."""

    name: str
    pins: list[str]
    cards: list[str]
    uses: set[str] = field(default_factory=set)


@dataclass
class ModelFile:
    """A file's subcircuits by their names in lower case, and the models and parameters that stand outside them."""

    definitions: dict[str, Definition]
    common: list[str]

    def needed_by(self, name: str) -> set[str]:
        """The subcircuits that one places, directly or through others."""
        found: set[str] = set()
        waiting = [name]
        while waiting:
            fresh = self.definitions[waiting.pop()].uses.intersection(self.definitions) - found
            found |= fresh
            waiting += fresh
        return found

    def cards_for(self, name: str) -> tuple[str, ...]:
        wanted = self.needed_by(name) | {name}
        return (*self.common, *(card for key, each in self.definitions.items() if key in wanted for card in each.cards))


def read_model_file(path: Path) -> ModelFile:
    """Comments, titles and any test circuit outside the subcircuits are left out."""
    found = ModelFile({}, [])
    current, depth = Definition("", [], []), 0
    for number, card in _cards(read_text(path, MAX_MODEL_BYTES)):
        word = card.split()[0].lower()
        if word == ".end" or (not depth and not word.startswith(".")):
            continue
        if problem := _problem(word, card, inside=depth > 0):
            raise InputError(f"{path}, line {number}: {card[:60]!r}: {problem}")
        names = _names(card)
        if word == ".subckt" and not depth:
            current = found.definitions[names[1].lower()] = Definition(names[1], names[2:], [])
        depth += word == ".subckt"
        (current.cards if depth else found.common).append(card)
        depth -= word == ".ends"
        if word.startswith("x"):
            current.uses.add(names[-1].lower())
    if depth:
        raise InputError(f"{path}: subcircuit {current.name} has no .ENDS; the file is cut short, so download it again")
    if not found.definitions:
        raise InputError(f"{path} holds no .SUBCKT; give the maker's plain-text PSpice model, not an encrypted one")
    return found


def _cards(text: str) -> list[tuple[int, str]]:
    """Each card with its line number, its continuations joined and its comments gone."""
    cards: list[tuple[int, list[str]]] = []
    for k, line in enumerate(re.split(r"\r\n|[\r\n]", text.replace("\x1a", ""))):
        line = re.split(r";|(?:^|\s)\$(?:\s|$)", line)[0].replace("\N{MICRO SIGN}", "u")
        line = " ".join(word for word in line.split() if word.lower() != "noiseless")
        if line.startswith("+") and cards:
            cards[-1][1].append(line[1:])
        elif line and not line.startswith("*"):
            cards.append((k + 1, [line]))
    return [(number, " ".join(pieces)) for number, pieces in cards]


def _names(card: str) -> list[str]:
    """The words of a `.subckt` or X card, up to its parameters."""
    return re.sub(r"[(),]", " ", re.split(r"(?i)\s(?:params:|optional:|[^\s=]+\s*=)", card)[0]).split()


def _problem(word: str, card: str, inside: bool) -> str | None:
    if word.startswith("."):
        if word == ".subckt" and len(_names(card)) < 2:
            return "the subcircuit has no name. Download the file again"
        if word not in (".subckt", *_ANYWHERE, *((".ends", *_INSIDE) if inside else ())):
            return _REMEDIES.get(word, "only circuit and model cards are taken. Delete this line")
    elif word[0] not in _ELEMENTS:
        return "ngspice has no plain element of this kind. Use the maker's own unencrypted PSpice model"
    if ltspice := _LTSPICE.search(card):
        return f"{ltspice[1]} is LTspice's own syntax. Use the maker's unedited PSpice model"
    if unsafe := _UNSAFE.search(card):
        return f"{unsafe[0]!r} has no place in a circuit card. Remove it"
    return None
