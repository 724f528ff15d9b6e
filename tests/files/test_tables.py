import io
import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hopnet
from hopnet.files.tables import Reader

W = np.array([[0, 0.5, -1.25], [2, 0, 1e-3], [-3, 0.75, 0]])
FRAME = pd.DataFrame(W)
NAMED = pd.DataFrame(W, index=["n 1", "\N{LATIN SMALL LETTER E WITH ACUTE}", "c"], columns=["a", "b", "c"])
CLEAN = FRAME.to_csv(index=False, header=False)


def saved(**options):
    stream = io.StringIO()
    np.savetxt(stream, W, **options)
    return stream.getvalue()


TEXTS = {
    "clean": CLEAN,
    "pandas": FRAME.to_csv(),
    "pandas, no index": FRAME.to_csv(index=False),
    "pandas, no header": FRAME.to_csv(header=False),
    "pandas, named index": FRAME.rename_axis("neuron").to_csv(),
    "labels": NAMED.to_csv(),
    "columns in another order": NAMED.set_axis(list("abc")).iloc[:, ::-1].to_csv(),
    "units": "a,b,c\n-,-,-\n" + CLEAN,
    "quoted": NAMED.to_csv(quoting=1),
    "german": NAMED.to_csv(sep=";", decimal=","),
    "german, bare": FRAME.to_csv(sep=";", decimal=",", index=False, header=False),
    "quoted decimal commas": FRAME.to_csv(decimal=",", index=False, header=False),
    "tabs and decimal commas": FRAME.to_csv(sep="\t", decimal=",", index=False, header=False),
    "spaces and decimal commas": FRAME.to_csv(sep=" ", decimal=",", index=False, header=False),
    "savetxt": saved(header="weights, 3 by 3"),
    "matlab -ascii": saved(fmt="%16.7e"),
    "printed": str(W),
    "repr": repr(W),
    "matlab literal": "W = [0 0.5 -1.25; 2 0 1e-3; -3 .75 0];",
    "title and notes": f"Weights of 3 neurons\n2027-01-02\n\n{CLEAN}\n,,\nChecked on day 2\n",
    "padded": "sep=,\nWeights,,,,\n,,,,\n" + "".join(f",{line},\n\n" for line in CLEAN.splitlines()),
    "comma and space": CLEAN.replace(",", ", "),
    "typeset minus": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "fractions": "0,1/2,(1.25)\n2,0,0.1%\n-3,3/4,0\n",
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\r\n")]
)
def test_text_as_people_save_it(tmp_path, name, encoding, newline):
    text = TEXTS[name].replace("\N{MINUS SIGN}", "\N{EN DASH}") if encoding == "cp1252" else TEXTS[name]
    (tmp_path / "w.csv").write_text(text, encoding=encoding, newline=newline)
    assert Reader(tmp_path).matrix("w.csv") == pytest.approx(W)


@given(
    arrays(float, st.integers(1, 5).map(lambda n: (n, n)), elements=st.floats(-1e6, 1e6) | st.integers(-3, 3)),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), (" ", "."), ("|", ".")]),
    st.booleans(),
    st.booleans(),
)
def test_any_matrix_reads_back_exactly(matrix, marks, labelled, titled):
    names = [f"n{k}" for k in range(len(matrix))]
    text = pd.DataFrame(matrix, names, names).to_csv(sep=marks[0], decimal=marks[1], index=labelled, header=labelled)
    table = Reader().parse("My weights\n" * titled + text, "w", lambda v: v.shape[0] == v.shape[1])
    assert np.array_equal(table.values, matrix)


@given(st.text('01.,;-e \t\n"a#[]', max_size=40))
def test_any_text_is_a_table_or_a_clear_error(text):
    try:
        values = Reader().parse(text, "w", lambda _: True).values
    except hopnet.InputError as error:
        assert str(error).startswith("w")
    else:
        assert values.size
        assert np.isfinite(values).all()


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-1,2",
        "0.5\n-1\n2\n",
        "0,5\n-1\n2\n",
        "0,5;-1;2",
        "theta\n0.5\n-1\n2",
        pd.Series([0.5, -1, 2]).to_csv(),
        "a,0.5\nb,-1\nc,2",
    ],
)
def test_a_vector_is_a_row_or_a_column(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    assert Reader(tmp_path).vector("t.txt", "thresholds", 3).ravel().tolist() == [0.5, -1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,2\n1,,0\n1,2,0\n", "line 2, column 2 is empty"),
        ("0,1,5\n1,0\n1,2,0\n", "line 2, column 3 is empty"),
        ("0,1,5\n1,0,2,7\n1,2,0\n", "line 2, column 4 holds '7'"),
        ("l,1,5\n1,0,2\n1,2,0\n", "line 1, column 1 holds 'l'"),
        ("0,1,5\n1,0,2\n1,2,1..5\n", "line 3, column 3 holds '1..5'"),
        ("0;1;5\n1;#DIV/0!;2\n1;2;0\n", "line 2, column 2 holds '#DIV/0!'"),
        ("0\t1,250\n2,500\t0\n", "1250 or 1.25.*--decimal"),
    ],
)
def test_nothing_is_misread_silently(tmp_path, text, message):
    (tmp_path / "w.csv").write_text(text)
    with pytest.raises(hopnet.InputError, match=message):
        Reader(tmp_path).matrix("w.csv")


@pytest.mark.parametrize(("decimal", "value"), [("point", 1250), ("comma", 1.25)])
def test_the_decimal_option_settles_a_doubt(tmp_path, decimal, value):
    (tmp_path / "w.csv").write_text("0\t1,250\n2,500\t0\n")
    assert Reader(tmp_path, decimal).matrix("w.csv")[0, 1] == value


def test_binary_files(tmp_path):
    np.save(tmp_path / "w.npy", W)
    np.savez(tmp_path / "w.npz", W=W, theta=np.ones(3))
    scipy.io.savemat(tmp_path / "w.MAT", {"W": scipy.sparse.csc_matrix(W)}, appendmat=False)
    with pd.ExcelWriter(tmp_path / "w.xlsx") as book:
        NAMED.to_excel(book, sheet_name="My weights", startrow=2, startcol=1)
        FRAME.to_excel(book, sheet_name="Numbered")
    for source in ("w.npy", "w.npz:W", "w.MAT", "w.xlsx:My weights", "w.xlsx:numbered"):
        assert Reader(tmp_path).matrix(source).tolist() == W.tolist()
    for source, listed in (("w.npz", "W, theta"), ("w.xlsx", "My weights, Numbered")):
        with pytest.raises(hopnet.InputError, match=f"several: {listed}. Choose one, as in '{source}:"):
            Reader(tmp_path).matrix(source)


def test_empty_sheets_need_no_choosing(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("W")
    for row in (["Title"], [], *W.tolist()):
        sheet.append(row)
    book.save(tmp_path / "w.xlsx")
    assert Reader(tmp_path).matrix("w.xlsx").tolist() == W.tolist()


def test_no_pickle_is_loaded(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([[{}]], dtype=object))
    (tmp_path / "pickled.npy").write_bytes(pickle.dumps(W))
    for name in ("objects.npy", "pickled.npy"):
        with pytest.raises(hopnet.InputError, match="a pickle is never loaded"):
            Reader(tmp_path).matrix(name)


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".mat", ".xlsx", ".csv"])
def test_a_damaged_file_is_named(tmp_path, suffix):
    (tmp_path / f"w{suffix}").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(hopnet.InputError, match=f"w{suffix} is not"):
        Reader(tmp_path).matrix(f"w{suffix}")


def test_a_line_break_within_a_quoted_cell_ends_no_row(tmp_path):
    (tmp_path / "w.csv").write_text('"from\r\n1, 2",a,"b ""x""\nlong"\n"first\nrow",0,1\nsecond,"2",3\n', newline="")
    table = Reader(tmp_path).table("w.csv")
    assert table.values.tolist() == [[0, 1], [2, 3]]
    assert (table.headers, table.labels[0][1]) == (("a", 'b "x" long'), ("first row", "second"))


@pytest.mark.parametrize(
    "text",
    [
        "W =\n\n   1.0e-03 *\n\n         0    0.5000\n    2.0000   -0.1000\n",
        "       0       1\n0  0.000  0.0005\n1  0.002 -0.0001\n",
    ],
)
def test_a_matrix_as_matlab_and_pandas_print_it(tmp_path, text):
    (tmp_path / "w.txt").write_text(text)
    assert Reader(tmp_path).matrix("w.txt") == pytest.approx(np.array([[0, 5e-4], [2e-3, -1e-4]]))


def test_numbers_that_frame_a_matrix_are_not_taken_for_weights_unasked(tmp_path):
    rest = ",1,2,3\n1,0,0.5,-1\n2,0.5,0,0.3\n3,-1,0.3,0\n"
    for corner, size in (("", 3), ("Weights\n0", 4), ("0", None)):
        (tmp_path / "w.csv").write_text(corner + rest)
        if size:
            assert Reader(tmp_path).matrix("w.csv").shape == (size, size)
    with pytest.raises(hopnet.InputError, match="empty the corner"):
        Reader(tmp_path).matrix("w.csv")


def test_a_sparse_matrix(tmp_path):
    from scipy import sparse

    sparse.save_npz(tmp_path / "w.npz", sparse.csr_array([[0, 2.5], [0, 0]]))
    assert Reader(tmp_path).matrix("w.npz").tolist() == [[0, 2.5], [0, 0]]
