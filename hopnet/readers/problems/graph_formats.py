"""What the named formats of graphs and QUBOs say above their entries. The entries are left to be read as a table."""

import re
from dataclasses import dataclass

from hopnet.errors import InputError
from hopnet.inputs import whole
from hopnet.readers.problems.sources import Source
from hopnet.units import counted, plural

_GAP = r"[ \t,;\"]"
_CELL = re.compile(r"[^\s,;\"]+")
_FIRST_NUMBERS = re.compile(
    rf"^{_GAP}*(\d+){_GAP}+(\d+)(?:{_GAP}+[A-Za-z]\w*)?{_GAP}*$|^{_GAP}*[-+.\d].*", re.MULTILINE
)
_DATA_LINE = re.compile(rf"^{_GAP}*[-+.\d].*", re.MULTILINE)
_TWO_COUNTS = re.compile(rf"^{_GAP}*(\d+){_GAP}+(\d+){_GAP}*$", re.MULTILINE)
_NETWORKX = re.compile(r"^(\w+ \w+ )\{(.*)\}$", re.MULTILINE)
_NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,)]+)\)?")
_SYMMETRIES = {"general": 0, "symmetric": 1, "skew-symmetric": -1}


@dataclass(frozen=True)
class Heading:
    """What a file announces. None stands for what it leaves open."""

    size: int | None = None
    count: int | None = None
    """The number of entries, of which `diagonal` lie on the diagonal."""
    diagonal: int | None = None
    first: int | None = None
    """The number of the first variable."""
    layout: str | None = None
    """`list`, `matrix`, or `columns` for a matrix's values one below the other."""
    mirror: int = 0
    """1 or -1 if each entry also stands for the one across the diagonal, with that sign."""
    triangle: bool = False
    """Whether, by custom, a list that gives each pair once is one triangle of a symmetric matrix."""
    maximise: bool = False


def take_heading(source: Source, number: int | None = None, counts: bool = True) -> Heading:
    """Take the heading out of the source's text. `number` chooses among the problems of an OR-Library file.

    Without `counts`, a first line of two numbers is no heading.
    """
    heading = _lone_number(source, number)
    if number is not None and not (heading and heading.maximise):
        raise InputError("it is no OR-Library file of several problems; leave out --number")
    if source.text is None:
        return Heading()
    if "}" in source.text:
        source.text = _NETWORKX.sub(lambda found: _networkx_edge(source, found), source.text)
    heading = heading or _matrix_market(source) or _problem_line(source)
    return heading or (_two_counts(source) if counts else None) or Heading()


def _networkx_edge(source: Source, found: re.Match[str]) -> str:
    if _NETWORKX_WEIGHT.sub("", found[2]):
        source.set_aside("the edges' attributes other than 'weight'")
    weight = _NETWORKX_WEIGHT.search(found[2])
    return found[1] + (weight[1] if weight else "1")


def _matrix_market(source: Source) -> Heading | None:
    banner = source.take(r"\A\s*%%?MatrixMarket\b(.*)")
    if banner is None:
        return None
    words = _CELL.findall(banner[1].lower())
    known = (["matrix"], ["coordinate", "array"], ["real", "double", "integer", "pattern"], list(_SYMMETRIES))
    for word, options in zip([*words, "", "", "", ""], known, strict=False):
        if word not in options:
            raise InputError(f"its Matrix Market heading has {word!r} where hopnet reads {' or '.join(options)}")
    source.text = re.sub(r"(?m)^%.*", "", source.text or "")
    line, listed = source.take(r"\S.*"), words[1] == "coordinate"
    sizes = _CELL.findall(line[0]) if line else []
    if len(sizes) != 2 + listed or not all(map(str.isdecimal, sizes)) or sizes[0] != sizes[1]:
        place = f"line {source.line_of(line)}" if line else "the line after its heading"
        raise InputError(f"{place} must give the sizes of a square matrix, as in '5 5{' 8' * listed}'")
    count = int(sizes[2]) if listed else None
    return Heading(int(sizes[0]), count, first=1, layout="list" if listed else "columns", mirror=_SYMMETRIES[words[3]])


def _problem_line(source: Source) -> Heading | None:
    """qbsolv counts from 0, and may leave numbers out. DIMACS counts from 1."""
    line = source.take(r"\A(?:[ \t]*(?:[c#%].*)?\n)*[ \t]*(p[ \t]+([a-z]+)[ \t]+(\w+[ \t]+\d.*))")
    if line is None:
        return None
    kind, counts = line[2].lower(), _CELL.findall(line[3])
    counts, form = (counts[1:], "p qubo 0 4 4 6") if kind == "qubo" else (counts, "p edge 11 20")
    if kind in ("cnf", "wcnf", "sat"):
        raise InputError(f"it is a DIMACS file of clauses (p {kind}); give a graph or a QUBO")
    if len(counts) != 2 + (kind == "qubo") or not all(map(str.isdecimal, counts)):
        raise InputError(f"line {source.line_of(line, 1)} holds {line[1][:40]!r}; write it as in '{form}'")
    size, *entries = map(int, counts)
    source.text = re.sub(r"(?m)^[ \t]*(?:[cC].*|[eaEA][ \t])", "", source.text or "")
    if kind == "qubo":
        return Heading(size, sum(entries), entries[0], first=0, layout="list")
    source.text, others = re.subn(r"(?m)^[ \t]*[ndvx][ \t].*", "", source.text)
    if others:
        source.set_aside(f"{counted(others, 'line')} starting with n, d, v or x; such lines describe no edge")
    return Heading(size, entries[0], layout="list")


def _lone_number(source: Source, number: int | None) -> Heading | None:
    """Above a matrix it is the size, as in Biq Mac's `.mat`. Above lists it counts OR-Library's problems."""
    text = source.text or ""
    top = re.match(rf"\s*(\d+){_GAP}*\n\s*(\S.*)", text)
    if top is None:
        return None
    if not (_TWO_COUNTS.fullmatch(top[2]) and re.search(rf"\d{_GAP}+\d+{_GAP}+[-+.\d]", text)):
        if len(_CELL.findall(top[2])) < max(int(top[1]), 2):
            return None
        source.take(r"\d.*")
        return Heading(int(top[1]), layout="matrix")
    starts, count = list(_TWO_COUNTS.finditer(text)), int(top[1])
    if len(starts) != count:
        lines = ", ".join(str(source.line_of(start)) for start in starts[:20])
        raise InputError(
            f"its first line holds only {count}. In OR-Library's files that counts the problems, but a heading "
            f"'n m' stands on {plural('line', len(starts))} {lines}; mend the count or those lines"
        )
    if number is None and count > 1:
        raise InputError(f"it holds {count} of OR-Library's problems; choose one, with --number 1 to {count}")
    chosen = whole(1 if number is None else number, "number", most=count)
    start, end = starts[chosen - 1], starts[chosen].start() if chosen < count else len(text)
    source.text = "\n" * text.count("\n", 0, start.end()) + text[start.end() : end]
    return Heading(int(start[1]), int(start[2]), first=1, layout="list", triangle=True, maximise=True)


def _two_counts(source: Source) -> Heading | None:
    """The `n m` of Gset, rudy and Biq Mac."""
    text = source.text or ""
    first = _FIRST_NUMBERS.search(text)
    if first is None or first[1] is None:
        return None
    size, count = int(first[1]), int(first[2])
    rest = _DATA_LINE.findall(text, first.end())
    rows = [_CELL.findall(line) for line in rest[:1000]]
    in_range = all(cell.isdecimal() and int(cell) <= size for row in rows for cell in row[:2])
    # Above a list without weights, two numbers are a heading only if both are right. Elsewhere one is enough.
    unweighted = 2 * sum(len(row) == 2 for row in rows) > len(rows)
    if not rest or not (all if unweighted else any)([in_range, len(rest) == count]):
        return None
    if unweighted:
        source.set_aside(f"line {source.line_of(first)}, which counts the vertices and the edges that follow")
    source.blank(first)
    return Heading(size, count, layout="list", triangle=True)
