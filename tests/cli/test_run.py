import json
import os
import subprocess
import sys

import numpy as np
import pytest

from tests import oracle

WEIGHTS = "0,0.8,-0.3\n0.5,0.2,0\n0,0,0\n"


@pytest.fixture(autouse=True)
def weights(folder):
    (folder / "w.csv").write_text(WEIGHTS)


@pytest.mark.ngspice
def test_run_writes_its_files_and_can_be_repeated_from_them(command, folder):
    first = command("run", "w.csv", "--bias=0.1,0,-0.2", "--start=1,-1,1", "-o", "out", "--json").json
    assert set(first["final"]) == {"spice", "ode", "discrete"}
    assert json.loads((folder / "out/result.json").read_text()) == first
    traces = np.genfromtxt("out/traces.csv", delimiter=",", names=True)
    circuit = np.column_stack([traces[f"spice_v{i}"] for i in (1, 2, 3)])
    ideal = oracle.outputs(np.loadtxt("w.csv", delimiter=","), [-0.1, 0, 0.2], 4, first["u0"], traces["time_tau"])
    assert np.abs(circuit - ideal).max() == pytest.approx(first["max_error"], abs=1e-5)
    assert command("run", "out/design.toml", "-o", "again", "--json").json == first
    assert (folder / "again/circuit.cir").read_text() == (folder / "out/circuit.cir").read_text()


@pytest.mark.ngspice
@pytest.mark.parametrize("levels", ["bipolar", "binary"])
@pytest.mark.parametrize("parts", [["--ideal"], ["--series=exact"], ["--series=exact", "--opamp=mcp6004"]])
def test_netlist_says_how_to_read_plain_ngspice(command, levels, parts):
    said = command(
        "netlist",
        "w.csv",
        "--thresholds=0.1,0,0.3",
        "--start=1,1,1",
        "--levels",
        levels,
        *parts,
        "-o",
        "w.cir",
        "--json",
    ).json
    vectors = oracle.plain_ngspice("w.cir")
    after = vectors["time"] > said["release"]
    circuit = np.column_stack([(vectors[net][after] - said["zero"]) / said["swing"] for net in said["outputs"]])
    times = (vectors["time"][after] - said["release"]) / said["tau"]
    ideal = oracle.outputs(said["weights"], [0.1, 0, 0.3], 4, said["u0"], times, levels)
    assert np.abs(circuit - ideal).max() < (1e-3 if "--ideal" in parts else 0.02)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("0,1,2\n1,0,2\n3,4,5\n5,5,5\n7,8,9\n", [], "5 x 3"),
        ("0,1\nnan,0\n", [], "line 2, column 1"),
        ("0,1\n1,zero\n", [], "line 2, column 2"),
        ("", [], "no numbers"),
        (WEIGHTS, ["--thresholds=1,2"], "2 values but the network has 3"),
        (WEIGHTS, ["--thresholds=1,2,3", "--bias=1,2,3"], "not both"),
        (WEIGHTS, ["--start=1,x,1"], "entry 2"),
        (WEIGHTS, ["--start=1,-1"], "2 values"),
        (WEIGHTS, ["--start=cue.csv"], "cue.csv: no such file"),
        (WEIGHTS, ["--gain=0"], "gain must be"),
        (WEIGHTS, ["--gain=nan"], "gain must be"),
        (WEIGHTS, ["--tau=soon"], "1ms"),
        (WEIGHTS, ["--topology=pasive"], "Did you mean 'passive'"),
        (WEIGHTS, ["--opamp=MCP6004", "--supply=+-15"], "1.8 to 6 V"),
    ],
)
@pytest.mark.parametrize("name", ["run", "netlist"])
def test_bad_input_exits_2_with_the_cause(command, folder, name, content, options, message):
    (folder / "w.csv").write_text(content)
    answer = command(name, "w.csv", *options, "-o", "out", "--json")
    assert (answer.status, answer.out) == (2, "")
    assert message in answer.err
    assert not (folder / "out").exists()


def test_a_missing_source_suggests_the_nearest(command):
    assert "Did you mean 'letters'" in command("run", "leters").err
    assert "Did you mean 'w.csv'" in command("run", "ww.csv").err


def test_only_unedited_output_is_replaced(command, folder):
    assert command("netlist", "w.csv", "-o", "w.csv").status == 2
    assert (folder / "w.csv").read_text() == WEIGHTS
    assert command("netlist", "w.csv", "-o", "w.cir").status == 0
    assert command("netlist", "w.csv", "--gain=5", "-o", "w.cir").status == 0
    (folder / "w.cir").write_text("* mine\n" + (folder / "w.cir").read_text())
    assert "--force" in command("netlist", "w.csv", "-o", "w.cir").err
    assert command("netlist", "w.csv", "-o", "w.cir", "--force").status == 0


@pytest.mark.ngspice
def test_a_failed_run_leaves_the_earlier_one_whole(command, folder):
    assert command("run", "w.csv", "-o", "out").status == 0
    before = {path.name: path.read_bytes() for path in (folder / "out").iterdir()}
    answer = command("run", "letters", "--duration=5000", "--timeout=0.05", "-o", "out")
    assert answer.status == 1
    assert "time-out" in answer.err
    assert {path.name: path.read_bytes() for path in (folder / "out").iterdir()} == before


def test_without_ngspice_only_the_spice_engine_stops(command, monkeypatch):
    monkeypatch.setenv("NGSPICE_LIBRARY_PATH", "no-such-library.so")
    assert command("netlist", "letters").out.endswith(".end\n")
    answer = command("run", "w.csv")
    assert answer.status == 1
    assert "apt-get install ngspice libngspice0" in answer.err
    assert "apt-get install" in command("doctor", "--json").json["ngspice"]["problem"]


@pytest.mark.ngspice
def test_doctor_runs_a_circuit(command):
    assert command("doctor", "--json").json["ngspice"]["works"]


@pytest.mark.parametrize("asked", [None, 2])
def test_a_command_keeps_blas_to_one_thread_unless_it_is_asked_for_more(asked):
    script = (
        "from contextlib import suppress; from hopnet.cli.main import main; import threadpoolctl\n"
        "with suppress(SystemExit): main(['states', 'w.csv'])\n"
        "print({each['num_threads'] for each in threadpoolctl.threadpool_info()})"
    )
    environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
    environment |= {"OMP_NUM_THREADS": str(asked)} if asked else {}
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment).stdout
    assert printed.splitlines()[-1] == str({min(asked or 1, os.cpu_count())})


def test_help_loads_no_numerical_library():
    script = "import sys; from hopnet.cli.main import cli; print({'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
