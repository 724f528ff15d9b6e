"""The named formats against their specifications, what readers set aside, and files with one damaged cell."""

import itertools
import re

import numpy as np
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array

import hopnet
from hopnet.files.notes import collecting


@pytest.fixture
def read(folder):
    """The problem in a text, and the reader's notes as one string."""

    def load(kind, text, name="data.txt", **settings):
        (folder / name).write_bytes(text.encode())
        with collecting() as notes:
            return hopnet.load_problem(kind, name, **settings), " ".join(notes)

    return load


TRIANGLE = "3 3\n1 1 -3\n1 2 2\n3 2 5\n"
SYMMETRIC = [[-3, 2, 0], [2, 0, 5], [0, 5, 0]]
OR_LIBRARY = f" 2 \n 2 1 \n 1 2 7 \n{TRIANGLE}"


@pytest.mark.parametrize(
    ("text", "name", "settings", "matrix", "note"),
    [
        (TRIANGLE, "q.sparse", {}, SYMMETRIC, "counts twice"),
        (TRIANGLE, "q.sparse", {"mirror": False}, [[-3, 2, 0], [0, 0, 0], [0, 5, 0]], ""),
        ("2 2\n1 2 4\n2 1 3\n", "both-ways.txt", {}, [[0, 4], [3, 0]], ""),
        ("-3,2,0\n0,0,5\n0,0,0\n", "q.csv", {"mirror": True}, SYMMETRIC, ""),
        ("3\n-3 2 0\n2 0 5\n0 5 0\n", "biqmac.mat", {}, SYMMETRIC, ""),
        (OR_LIBRARY, "bqp.txt", {"number": 2}, SYMMETRIC, "greatest value"),
        (OR_LIBRARY, "bqp.txt", {"number": 1}, [[0, 7], [7, 0]], "greatest value"),
        (
            "c x\np qubo unconstrained 3 2 1\n1 1 4\nC 1 1 1\n2 2 0\n1 2 -1\n",
            "q.qubo",
            {},
            [[0, 0, 0], [0, 4, -1], [0, 0, 0]],
            "",
        ),
    ],
)
def test_qubo_formats(read, text, name, settings, matrix, note):
    problem, notes = read("qubo", text, name, **settings)
    assert problem.matrix.toarray().tolist() == matrix
    assert problem.maximise == (name == "bqp.txt")
    assert note in notes if note else not notes


@pytest.mark.parametrize("sparse", [True, False])
@pytest.mark.parametrize(("symmetry", "sign"), [("general", 3), ("symmetric", 1), ("skew-symmetric", -1)])
def test_matrix_market_as_scipy_writes_it(folder, sparse, symmetry, sign):
    upper = np.triu(np.arange(16.0).reshape(4, 4) - 6.5, sign < 0)
    matrix = upper + sign * np.triu(upper, 1).T
    mmwrite("q.mtx", coo_array(matrix) if sparse else matrix, symmetry=symmetry, comment="4 4 1")
    assert np.array_equal(hopnet.load_problem("qubo", "q.mtx").matrix.toarray(), matrix)


@pytest.mark.parametrize(
    "text",
    [
        "%%MatrixMarket matrix coordinate pattern symmetric\n%\n4 4 2\n3 2\n4 3\n",
        "c 1 2\np edge 4 2\nn 1 5\ne 2 3\ne 3 4\n",
        "4 2\n2 3 1\n3 4 1\n",
    ],
)
def test_graphs_that_leave_their_first_vertex_alone(read, text):
    assert np.argwhere(np.triu(read("maxcut", text)[0].weights.toarray())).tolist() == [[1, 2], [2, 3]]


EXPLICIT = "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n"
TSPLIB = "NAME: x\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
CITIES = "1 0 0\n2 3 0\n3 3 4\n4 0 4\n"


@pytest.mark.parametrize(
    "text",
    [
        f"{EXPLICIT}1 2 3\ninf 5\n6\n",
        "0 1 2 3\n1 0 inf 5\n2 inf 0 6\n3 5 6 0\n",
        ",a,b,c,d\na,Inf,1,2,3\nb,1,Inf,Inf,5\nc,2,Inf,Inf,6\nd,3,5,6,Inf\n",
        "0;1;2;3\n0;0;\N{INFINITY};5\n0;0;0;6\n0;0;0;0\n",
    ],
)
def test_forbidden_roads(read, text):
    assert read("tsp", text)[0].distances.tolist() == [[0, 1, 2, 3], [1, 0, np.inf, 5], [2, np.inf, 0, 6], [3, 5, 6, 0]]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Port Ash 0 9\nElm 0 0\nNew Oak Hill 4 0\n", ("Port Ash", "Elm", "New Oak Hill")),
        (",Port Ash,b,c\nPort Ash,0,1,2\nb,1,0,3\nc,2,3,0\n", ("Port Ash", "b", "c")),
        ("a,b,c\n0,1,2\n1,0,3\n2,3,0\n", ("a", "b", "c")),
        ("序号,经度,纬度\n7,100,60\n3,110,60\n9,110,50\n", ("7", "3", "9")),
        ("x,y\n0,0\n1,0\n0,1\n", None),
        (TSPLIB + CITIES, ("1", "2", "3", "4")),
    ],
)
def test_the_cities_names(read, text, names):
    problem, notes = read("tsp", text)
    assert (problem.names, notes) == (names, "")


@pytest.mark.parametrize(
    ("kind", "text", "settings", "note"),
    [
        ("tsp", "city,x,y\nA,0,0\nB,3,0\nC,3,4\nTotal,6,4\n", {}, "line 5, which holds totals"),
        ("tsp", f"{TSPLIB}{CITIES}EOF\n5 9 9\n", {}, "line 11"),
        ("tsp", f"my cities\n{TSPLIB}{CITIES}", {}, "line 1"),
        ("maxcut", "from,to,weight,year\n1,2,1,1999\n2,3,1,2004\n", {}, "the column 'year'"),
        ("maxcut", "1 2 1\n2 2 5\n2 3 1\n3 4 1\n", {}, "from a vertex to itself"),
        ("maxcut", "weight,to,from,kind\n1,bob,ann,road\n2,cy,bob,rail\n", {}, "the column 'kind'"),
        ("maxcut", "ann,bob,1\nBob,cy,2\n", {}, "'bob' and 'Bob' are taken as two"),
        ("maxcut", "3 2\n1 2\n2 3\n", {}, "line 1, which counts"),
        ("maxcut", "p edge 3 2\nn 1 5\ne 1 2\ne 2 3\n", {}, "describe no edge"),
        ("maxcut", "0 1 {'colour': 'red'}\n1 2 {}\n", {}, "attributes"),
        ("subset-sum", "target 9\n3,5,8\n", {"target": 8}, "its own target, 9"),
        ("identify", "t,x1,u,heat\n0,1,0,5\n1,3,1,5\n2,2,4,5\n3,7,2,5\n", {"states": "x1"}, "the column 'heat'"),
    ],
)
def test_what_is_set_aside_is_named(read, kind, text, settings, note):
    assert note in read(kind, text, **settings)[1]


@pytest.mark.parametrize(
    ("kind", "text", "settings", "message"),
    [
        ("qubo", OR_LIBRARY, {}, "--number 1 to 2"),
        ("qubo", OR_LIBRARY, {"number": 3}, "limit of 2"),
        ("qubo", TRIANGLE, {"number": 1}, "no OR-Library file"),
        ("qubo", "1,2\n3,4\n", {"mirror": True, "layout": "matrix"}, "more than a triangle"),
        ("qubo", "p qubo 0 3 1 1\n1 1 1\n1 3 1\n", {}, "line 3 names number 3.*from 0 to 2"),
        ("qubo", "p qubo 0 3 2 0\n1 1 1\n1 2 1\n", {}, "announces 2 nodes, and the file has 1"),
        ("qubo", "4\n1 2 3 4\n1 2 3 4\n1 2 3 4\n", {}, "4 by 4"),
        ("qubo", "1,inf\n0,1\n", {}, "line 1, column 2"),
        ("qubo", "%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 1\n", {}, "'complex'"),
        ("qubo", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 1\n", {}, "line 2.*square"),
        ("qubo", "%%MatrixMarket matrix coordinate real general\n2 2 1\n0 1 1\n", {}, "line 3 names number 0"),
        ("qubo", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", {}, "again on line 4"),
        ("maxcut", "p cnf 3 1\n1 -2 0\n", {}, "clauses"),
        ("tsp", "x,y\n0,0\ninf,1\n2,2\n", {}, "line 3 has an infinite coordinate"),
        ("tsp", f"{TSPLIB}1 0 0\nx 3 0\n3 3 4\n4 0 4\n", {}, "line 7 holds 'x'"),
    ],
)
def test_refusals_name_their_cause(read, kind, text, settings, message):
    with pytest.raises(hopnet.InputError, match=message):
        read(kind, text, **settings)


def _tables(random):
    """For each form: the kind, the lines above, the rows, whether any separator will do, and the count of its rows."""
    points = random.integers(10, 99, (6, 2)).tolist()
    square = (random.integers(10, 99, (5, 5)) * (1 - np.eye(5, dtype=int))).tolist()
    pairs = [[1, 2], [2, 3], [3, 4], [4, 5], [1, 5], [2, 5]]
    edges = [[*pair, int(random.integers(10, 99))] for pair in pairs]
    samples = [[k, *random.integers(10, 99, 2).tolist()] for k in range(8)]
    names = ["Port Ash", "Elm", "Oak", "Fir", "Yew", "Bay"]

    def size(problem):
        return problem.size

    def entries(problem):
        return problem.weights.nnz

    return {
        "points": ("tsp", "", points, True, size),
        "named points": ("tsp", "", [[name, *point] for name, point in zip(names, points, strict=True)], True, size),
        "headed points": ("tsp", "x{0}y\n", points, True, size),
        "distances": ("tsp", "", square, True, size),
        "TSPLIB": ("tsp", TSPLIB.replace("4", "6"), [[k, *point] for k, point in enumerate(points, 1)], False, size),
        "TSPLIB distances": ("tsp", EXPLICIT, [[11, 12, 13], [14, 15], [16]], False, size),
        "edges": ("maxcut", "", edges, True, entries),
        "bare edges": ("maxcut", "", pairs, True, entries),
        "named edges": ("maxcut", "", [[names[i], names[j], weight] for i, j, weight in edges], True, entries),
        "Gset": ("maxcut", "5{0}6\n", edges, True, entries),
        "DIMACS": ("maxcut", "p edge 5 6\n", [["e", *pair] for pair in pairs], False, entries),
        "Matrix Market": ("maxcut", "%%MatrixMarket matrix coordinate real general\n5 5 6\n", edges, False, entries),
        "qbsolv": ("qubo", "p qubo 0 6 0 6\n", edges, False, lambda problem: problem.matrix.nnz),
        "OR-Library": ("qubo", "1\n5 6\n", edges, False, lambda problem: problem.matrix.nnz),
        "matrix": ("qubo", "", square, True, size),
        "column": ("subset-sum", "target 50\n", [point[:1] for point in points], True, size),
        "row": ("subset-sum", "target 50\n", [square[0][1:]], True, size),
        "samples": ("identify", "t{0}x{0}u\n", samples, True, lambda problem: len(problem.time)),
    }


@pytest.mark.parametrize("form", _tables(np.random.default_rng(0)))
def test_a_damaged_cell_never_costs_a_row(read, form):
    random = np.random.default_rng(13)
    kind, above, rows, any_separator, count = _tables(random)[form]
    for separator in (" ", ",", ";", "\t")[: 4 if any_separator else 1]:

        def text(rows, separator=separator):
            return above.format(separator) + "".join(separator.join(map(str, row)) + "\n" for row in rows)

        whole = count(read(kind, text(rows))[0])
        slips = ("{}x", "O{}", "{}..5", "l", "?", "", "n/a", "--{}", "{}-")
        for row, slip in itertools.product({0, int(random.integers(len(rows))), len(rows) - 1}, slips):
            damaged = [list(cells) for cells in rows]
            column = random.choice([k for k, cell in enumerate(rows[row]) if not isinstance(cell, str)])
            if not slip and (len(rows[row]) == 1 or len(rows) == 1):
                continue  # what is left is a shorter list, with no sign of damage
            damaged[row][column] = slip.format(rows[row][column])
            try:
                outcome = count(read(kind, text(damaged))[0]) == whole
            except hopnet.InputError as error:
                line = above.count("\n") + row + 1
                outcome = re.search(rf"(lines?|row) (\d+, )*{line}\b|EDGE_WEIGHT_SECTION has 5", str(error))
            assert outcome, text(damaged)
