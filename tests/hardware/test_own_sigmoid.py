"""A user's own subcircuit as the sigmoid. The circuits here are synthetic, and have closed forms."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import hopnet

pytestmark = pytest.mark.ngspice
WEIGHTS, THRESHOLDS = np.array([[0, 1, -0.5], [0.8, 0, 0.3], [-0.4, 0.6, 0]]), np.array([-0.3, 0.1, 0])
NETWORK, U0 = hopnet.Network(WEIGHTS, THRESHOLDS), [0.5, -0.5, 0.25]
PRECISE = {"opamp": "OPA4277", "series": "exact", "gain": 3}
PAIR = """.subckt pair in out vcc vee
Q1 vcc in e q
Q2 out 0 e q
RC vcc out 6.8k
I1 e vee 1m
.model q npn is=1e-14 bf=5000
.ends
"""


def source(formula, pins="in out"):
    return f".subckt mine {pins}\nB1 out 0 V={formula}\n.ends\n"


def lopsided(x):
    """Half-way up at 0, and steepest there: it rises as tanh, and falls as a straight line to a corner."""
    return np.where(x > 0, np.tanh(x), np.maximum(x, -1))


LOPSIDED = "(v(in)>1 ? tanh((v(in)-1)/0.5) : max((v(in)-1)/0.5, -1))"


@pytest.fixture
def loaded(folder):
    def load(text, **options):
        (folder / "own.lib").write_text(text)
        return hopnet.load_sigmoid("own.lib", **options)

    return load


@pytest.mark.parametrize(
    ("text", "g", "supply", "amplifiers"),
    [
        (PAIR, np.tanh, "+-15", 2),
        (source("3-2*tanh(4*(v(in)-5))"), np.tanh, "12", 3),
        (source(f"-1+2*{LOPSIDED}"), lopsided, "+-15", 4),
        (source(f"4-2*{LOPSIDED}"), lopsided, "+-15", 3),
        (source("limit(5*v(in), -1, 3)"), lambda x: np.clip(x, -1, 1), "+-15", 2),
    ],
    ids=["pair", "falling on one supply", "lopsided", "lopsided and falling", "pspice"],
)
def test_the_board_follows_the_subcircuits_closed_form(loaded, text, g, supply, amplifiers):
    module, x = loaded(text, supply=supply), np.linspace(-5, 5, 101)
    assert module.activation.value(x) == pytest.approx(g(x), abs=3e-3)
    board = hopnet.design(NETWORK, sigmoid=module, supply=supply, **PRECISE)
    assert board.findings == ()
    assert sum(part.block == "sigmoid" and part.role[0] == "U" for part in board.neurons[0]) == amplifiers
    run = hopnet.simulate(board, u0=U0, duration=4)
    solved = solve_ivp(lambda _, u: WEIGHTS @ g(3 * u) - THRESHOLDS - u, (0, 4), U0, rtol=1e-8, dense_output=True)
    assert np.abs(run.outputs - g(3 * solved.sol(run.time).T)).max() < 0.02


def test_the_figures_are_the_subcircuits(loaded):
    text = ".subckt slow y spare x\nB1 a 0 V=1+2*tanh((v(x)-3)/0.4)\nR1 a y 1k\nC1 y 0 100n\n.ends\n"
    module, share = loaded(text, pins="out,nc,in"), 100 / 101
    found = (module.centre, module.width, module.middle, module.swing, module.lag, module.pull)
    assert found == pytest.approx((3, 0.4, share, 2 * share, 1e-4 * share, 1 - share), rel=1e-3)
    assert hopnet.design(NETWORK, sigmoid=module).options.tau > 100 * module.lag


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (source("v(in)>0.1 ? 1 : -1"), "jumps near 0.1 V"),
        (".subckt s in out\nB1 a 0 V=tanh(5*v(in)+3*v(out))\nR1 a out 100\n.ends", "hysteresis"),
        (source("2"), "stays at 2 V"),
        (source("v(in)", "in out bias"), "Give the role of each"),
        (source("v(in)") + source("v(in)").replace("mine", "other"), "--sigmoid-subcircuit"),
        (source("v(in)") + ".control\necho\n.endc", "runs commands"),
        (source("v(in)").replace("B1", "E#"), "line 2"),
        (".subckt s in out\nD1 in out absent\n.ends", "cannot be swept"),
    ],
)
def test_what_is_no_sigmoid_is_refused(loaded, text, message):
    with pytest.raises(hopnet.InputError, match=message):
        loaded(text)


def test_the_checks_tell_of_a_curve_that_turns_back_or_is_not_the_activation(loaded):
    folded = loaded(source("tanh(2*v(in))-0.3*max(v(in)-3, 0)"))
    assert hopnet.design(NETWORK, sigmoid=folded, gain=1).findings == ()
    assert "turns back" in hopnet.design(NETWORK, sigmoid=folded, gain=10).findings[0].problem
    assert "from linear-clip" in hopnet.design(NETWORK, sigmoid=folded, gain=1, activation="linear-clip").notes[0]
    narrow = loaded(source("2+tanh((v(in)-2.5)/5m)"), supply=5)
    assert "so narrow" in hopnet.design(NETWORK, sigmoid=narrow, opamp="MCP6004").findings[0].problem


def test_what_cannot_follow_it_refuses_by_name(loaded):
    module = loaded(PAIR)
    board = hopnet.design(NETWORK, sigmoid=module)
    for call in (lambda: hopnet.simulate(board, engine="fast"), lambda: hopnet.save_project(board, "kicad")):
        with pytest.raises(hopnet.InputError, match="the sigmoid pair is a SPICE subcircuit"):
            call()
    with pytest.raises(hopnet.InputError, match="no portable deck"):
        hopnet.netlist(board, portable=True)
    with pytest.raises(hopnet.InputError, match=r"measured on \+-15 V"):
        hopnet.redesign(board, supply="+-12")
    assert hopnet.compare(hopnet.redesign(board, ideal=True), u0=U0, engine="fast").max_error < 1e-3


def test_it_is_pinned_by_its_checksum(command, folder, monkeypatch):
    (folder / "own.lib").write_text(PAIR)
    (folder / "d.toml").write_text('format = 2\nweights = [[0, 1], [1, 0]]\nsigmoid_model = "own.lib"\n')
    assert command("run", "d.toml", "--start=1,1", "--no-budget", "-o", "out", "--json").json["max_error"] < 0.03
    with monkeypatch.context() as patch:
        patch.setenv("NGSPICE_LIBRARY_PATH", str(folder / "absent.so"))
        pinned = hopnet.load("out/design.toml")
        assert pinned.notes == ()
        assert (folder / "out" / "circuit.cir").read_text().split("\n\n")[1:5] == pinned.netlist().text.split("\n\n")[
            1:5
        ]
        assert hopnet.load("out/design.toml", sigmoid="rail").board.options.sigmoid == "rail"
    (folder / "own.lib").write_text(PAIR.replace("6.8k", "3.3k"))
    changed = hopnet.load("out/design.toml")
    assert "the sigmoid's model changed" in changed.notes[0]
    assert changed.board.options.sigmoid.swing < 0.6 * pinned.board.options.sigmoid.swing


def test_a_large_boards_budget_stays_in_ngspice_which_alone_can_run_it(loaded, monkeypatch):
    monkeypatch.setattr("hopnet.studies.budget.MAX_SPICE_BUDGET", 2)
    boards = [hopnet.design(NETWORK, sigmoid=sigmoid) for sigmoid in (loaded(PAIR), "pair")]
    assert [hopnet.budget(hopnet.compare(board, u0=U0)).engine for board in boards] == ["spice", "fast"]
