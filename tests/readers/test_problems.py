import numpy as np
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array

import hopnet
from hopnet.designfile.save import design_text


@pytest.fixture
def read(folder):
    def load(kind, text, name="data.txt", **settings):
        (folder / name).write_bytes(text.encode())
        return hopnet.load_problem(kind, name, **settings)

    return load


def tsplib(rule, *rows, count=3):
    cities = "".join(f"{k} {row}\n" for k, row in enumerate(rows, 1))
    return f"NAME : x\nTYPE : TSP\nDIMENSION: {count}\nEDGE_WEIGHT_TYPE : {rule}\nNODE_COORD_SECTION\n{cities}EOF\n"


@pytest.mark.parametrize(
    ("rule", "rows", "expected"),
    [
        ("EUC_2D", ("0 0", "1.5 2", "1e1 10"), (3, 14)),  # a half goes up
        ("CEIL_2D", ("0 0", "3 4", "10 10"), (5, 15)),
        ("MAN_2D", ("0 0", "1.2 1.2", "-10 10"), (2, 20)),
        ("MAX_2D", ("0 0", "1.6 1.2", "-10 7"), (2, 10)),
        ("EUC_3D", ("0 0 0", "1 2 2", "1 1 1"), (3, 2)),
        ("MAN_3D", ("0 0 0", "1 2 2", "1 1 -1"), (5, 3)),
        ("MAX_3D", ("0 0 0", "1 2 4", "1 1 -1"), (4, 1)),
        ("ATT", ("0 0", "30 10", "10 0"), (10, 4)),
        # On this sphere a degree is 111.32 km; 0.30 is thirty minutes, and every distance is rounded up.
        ("GEO", ("-0.30 0", "0.30 0", "-10.30 0"), (112, 1114)),
    ],
)
def test_tsplib_rules(read, rule, rows, expected):
    assert read("tsp", tsplib(rule, *rows)).distances[0].tolist() == [0, *expected]


MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


@pytest.mark.parametrize(
    ("layout", "values"),
    [
        ("FULL_MATRIX", "9999 1 2 3\n1 9999 4 5 2 4\n9999 6 3 5 6 9999"),
        ("UPPER_ROW", "1 2 3\n4 5\n6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_tsplib_formats(read, layout, values):
    text = (
        f"DIMENSION:4\r\nEDGE_WEIGHT_TYPE:EXPLICIT\r\nEDGE_WEIGHT_FORMAT: {layout} \r\nEDGE_WEIGHT_SECTION\r\n{values}"
    )
    assert read("tsp", text).distances.tolist() == MATRIX


@pytest.mark.parametrize(
    "text",
    [
        "0,0\n3,0\n3,4.5\n",
        "3\n0 0\n3 0\n3 4.5\n",
        "city;x;y\nA;0;0\nB;3;0\nC;3;4,5\n",
        "city,x,y\nA,0,0\nB,3,0\nC,3,4.5\nTotal,6,4.5\n",
        ",C,A,B\nA,5.408326913195984,0,3\nB,4.5,3,0\nC,0,5.408326913195984,4.5\n",
        "1 0 0\n2 3 0\n3 3 4.5\n",
        "id,east,north\n17,0,0\n4,3,0\n9,3,4.5\n",
        "people,Y (km),X (km)\n500,0,0\n20,0,3\n7,4.5,3\n",
        "0 3 5.408326913195984\n3 0 4.5\n5.408326913195984 4.5 0\n",
        "0 3 5.408326913195984\n0 0 4.5\n0 0 0\n",
        ",x,y,z\nx,0,3,5.408326913195984\ny,3,0,4.5\nz,5.408326913195984,4.5,0\n",
    ],
)
def test_tables_of_cities(read, text):
    assert read("tsp", text).distances[np.triu_indices(3, 1)] == pytest.approx([3, np.hypot(3, 4.5), 4.5])


def test_latitudes_give_kilometres(read):
    problem = read("tsp", "name,longitude,latitude\na,0,0\nb,90,0\nc,17,90\n")
    assert problem.distances[np.triu_indices(3, 1)] == pytest.approx([10_007.5] * 3, abs=0.1)


@pytest.mark.parametrize(
    "text",
    [
        "4 4\n1 2 1\n2 3 1\n3 4 1\n1 3 1\n",
        "4 4 J\r\n1 2 1\r\n2 3 1\r\n3 4 1\r\n1 3 1\r\n",
        "4 4\n1 2\n2 3\n3 4\n1 3\n",
        "# a graph\n0 1\n1 2\n2 3\n0 2\n",
        "1 2\n2 1\n2 3\n3 2\n3 4\n4 3\n1 3\n3 1\n",
        "0 1 {}\n1 2 {}\n2 3 {}\n0 2 {'weight': 1}\n",
        "weight,source,target\n1,1,2\n1,2,3\n1,3,4\n1,1,3\n",
        ",source,target\n0,1,2\n1,2,3\n2,3,4\n3,1,3\n",
        "from,to,weight\nann,bob,1\nbob,cy,1\ncy,di,1\nann,cy,1\n",
        "c 2 triangles? no\np edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 1 3\n",
        "0,1,1,0\n1,0,1,0\n1,1,0,1\n0,0,1,0\n",
        ",0,1,2,3\n0,0,1,1,0\n1,1,0,1,0\n2,1,1,0,1\n3,0,0,1,0\n",
    ],
)
def test_graphs(read, text):
    assert read("maxcut", text).weights.toarray().tolist() == [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 1], [0, 0, 1, 0]]


@pytest.mark.parametrize("text", ["1 2 1\n2 3 1\n1 3 1\n", "0 1 1\n1 0 1\n1 1 0\n", "0 1 1\n1 2 1\n2 0 1\n"])
def test_a_triangle_is_told_from_its_shape(read, text):
    assert read("maxcut", text).weights.toarray().tolist() == [[0, 1, 1], [1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("-1 2.5\n0 -3\n", None),
        ("i,j,value\n0,0,-1\n0,1,2.5\n1,1,-3\n", None),
        ("1 1 -1\n1 2 2.5\n2 2 -3\n", "list"),
        ("c qbsolv\np qubo 0 2 2 1\n0 0 -1\n1 1 -3\nc couplers\n0 1 2.5\n", None),
    ],
)
def test_qubo(read, text, layout):
    assert read("qubo", text, layout=layout).matrix.toarray().tolist() == [[-1, 2.5], [0, -3]]


def test_matrix_market_and_arrays(folder):
    mmwrite("q.mtx", coo_array(np.array(MATRIX) - np.eye(4)), symmetry="symmetric")
    np.save("q.npy", np.array(MATRIX) - np.eye(4))
    for name in ("q.mtx", "q.npy"):
        assert np.array_equal(hopnet.load_problem("qubo", name).matrix.toarray(), MATRIX - np.eye(4))
    assert hopnet.load_problem("ising", "q.mtx").fields.tolist() == [-1] * 4


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("3,5,8,13\n", 16),
        ("target: 16\n3\n5\n8\n13\n", None),
        ("3 5 8 13\nTarget = 16\n", None),
        ("Sizes,\ntarget,16\n3,\n5,\n8,\n13,\n,\n", None),
        ("16\n3, 5, 8, 13\n", None),
        ("3 5 8 13\n16\n", None),
        ("target 99\nitem,size\n1,3\n2,5\n3,8\n4,13\n", 16),
    ],
)
def test_subset_sum(read, text, target):
    problem = read("subset-sum", text, target=target)
    assert (problem.numbers.tolist(), problem.target) == ([3, 5, 8, 13], 16)


def record(header, columns):
    t = np.linspace(0, 3, 300)
    x, u = np.sin(2 * t), 2 * np.cos(2 * t) + 3 * np.sin(2 * t)
    named = {"t": t, "ms": 1000 * t, "x": x, "u": u, "rate": 2 * np.cos(2 * t), "n": np.arange(300.0), "junk": t**2}
    rows = np.column_stack([named[name] for name in columns.split()])
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("header", "columns", "settings"),
    [
        ("t,x1,u", "t x u", {}),
        ("u1,Time (ms),angle (rad)", "u ms x", {}),
        ("time,x,input\nms,m,N", "ms x u", {}),
        ("sample,t,x1,dx1/dt,u", "n t x rate u", {}),
        ("", "t x u", {"inputs": "1"}),
        ("t,volts,heat,speed", "t u junk x", {"inputs": "Volts", "states": "speed"}),
    ],
)
def test_records(read, header, columns, settings):
    assert read("identify", record(header, columns), **settings).least_squares == pytest.approx(
        np.array([[-3, 1]]), rel=1e-3
    )


def test_numbered_states_are_taken_in_their_order(read):
    problem = read("identify", record("t,x2,u,x1", "t junk u x"))
    assert problem.names == ("x1", "x2", "u")
    assert problem.states[-1].tolist() == [np.sin(6), 9]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("tsp", tsplib("EUC_2D", "0 0", "1 1", "2 2", count=4), "DIMENSION is 4, and NODE_COORD_SECTION has 3"),
        ("tsp", tsplib("EUC_2D", "0 0", count=85900), "limit is 100 cities"),
        ("tsp", tsplib("XRAY1", "0 0", "1 1", "2 2"), "does not read"),
        ("tsp", tsplib("EUC_2D", "0 0", "1 nan", "2 2"), "line 7 holds 'nan'"),
        ("tsp", tsplib("EUC_2D", "0 0", "1", "2 2"), "city 2"),
        ("tsp", tsplib("EUC_2D", "0 0", "1 1", "2 2").replace("TSP", "CVRP"), "CVRP"),
        ("tsp", tsplib("EUC_2D", "0 0", "1 1", "2 2").replace("EOF", "FIXED_EDGES_SECTION\n1 2"), "FIXED_EDGES"),
        ("tsp", "7 2 3\n4 5 6\n1 8 9\n5 5 5\n", "columns headed x, y"),
        ("maxcut", "4 5\n1 2 1\n2 3 1\n", "announces 5 entries, and the file has 2"),
        ("maxcut", "3 2\n1 2 1\n2 9 1\n", "names number 9"),
        ("maxcut", "1 2\n2 3\n1 2\n", "comes again"),
        ("maxcut", "1 2\n2 3\n3 99999999999999999999\n", "more than the 10,000"),
        ("maxcut", "1.5 2\n2 3\n3 1\n", "whole numbers"),
        ("maxcut", "i,j,w\n1,2,\n2,3,1\n3,4,1\n4,5,2\n", "line 2, column 3 is empty"),
        ("subset-sum", "target 1,216\n3\n5\n", "its target"),
        ("subset-sum", "4\n3 5 8 13\n", "gives no target"),
        ("maxcut", '{"edges": [[1, 2], [2, 3]]}', "no numbers"),
        ("maxcut", "", "no numbers"),
        ("qubo", "1 1 -1\n1 2 2\n2 2 -3\n", "--layout"),
        ("subset-sum", "3\n5\n8\n", "gives no target"),
        ("identify", record("t,angle,volts", "t x u"), "which of angle, volts are inputs"),
        ("identify", record("t,x1,x2,dx1,u", "t x junk rate u"), "one derivative for each state"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_files(read, kind, text, message):
    with pytest.raises(hopnet.InputError, match=rf"^data\.txt.*{message}"):
        read(kind, text)


@pytest.mark.parametrize("name", ["five-cities", "max-cut", "converter", "second-order"])
def test_a_design_reads_back_the_same(name, folder):
    design = hopnet.load(name, anneal=True, effort=2)
    (folder / "saved.toml").write_text(design_text(design))
    assert hopnet.load("saved.toml").netlist().text == design.netlist().text


def test_a_design_finds_its_instance_beside_it(folder):
    (folder / "sub").mkdir()
    (folder / "sub" / "sizes.csv").write_text("3,5,8")
    (folder / "sub" / "d.toml").write_text(
        'format = 1\nproblem = "subset-sum"\ngain = 9\ninstance = { file = "sizes.csv", target = 11 }'
    )
    design = hopnet.load("sub/d.toml")
    assert (design.network.problem.target, design.network.size, design.board.options.gain) == (11, 3, 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('problem = "tsp"', "needs its data"),
        ('problem = "tps"', "unknown problem"),
        ("weights = [[0]]\nanneal = true", "belong to a problem"),
        ('problem = "converter"\nweights = [[0]]', "takes no weights"),
        ('problem = "converter"\n[instance]\nbits = 3', "needs signal"),
        ('problem = "converter"\n[instance]\nsignal = 3\ngain = 4', "other keys stand above"),
    ],
)
def test_bad_designs(folder, text, message):
    (folder / "d.toml").write_text(f"format = 1\n{text}")
    with pytest.raises(hopnet.InputError, match=message):
        hopnet.load("d.toml")
