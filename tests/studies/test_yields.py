import html
import json
import os
import re
import resource
import threading

import numpy as np
import pytest
from scipy.stats import binomtest, kstest

import hopnet
from hopnet.hardware.devices import Resistor
from hopnet.studies.yields import cluster as clusters
from hopnet.studies.yields.study import Share
from hopnet.studies.yields.trials import Trials
from tests.cli import process

LETTERS = hopnet.load("letters")
# Neuron 1 weighs neuron 2 against its threshold, to within nothing.
BALANCED = hopnet.design(hopnet.Network([[0, 1], [0, 1]], [0.999, -1]), gain=200, series="exact")
ONLY_RESISTORS = hopnet.Tolerances(0.02, 0, 0, 0, 0, 0, 0)


def test_the_interval_is_scipys():
    for passed, boards in ((0, 10), (7, 10), (1000, 1000)):
        assert Share(passed, boards).interval == pytest.approx(tuple(binomtest(passed, boards).proportion_ci()))


def test_results_depend_on_the_seed_alone():
    def run(**options):
        return hopnet.yield_study(LETTERS.board, damage=8, **options).results

    first = run(boards=300, workers=1)
    assert 0 < first["passed"].sum() < 300
    assert np.array_equal(first, run(boards=300, workers=3))
    assert np.array_equal(first[:100], run(boards=100))
    assert not np.array_equal(first, run(boards=300, seed=1))


def test_parts_scatter_evenly_within_their_tolerance():
    trials = hopnet.yield_study(LETTERS.board, boards=1, tolerances=hopnet.Tolerances(resistor=0.05)).trials
    pairs = zip(trials.specimen(3).parts(), LETTERS.board.parts(), strict=True)
    errors = [
        drawn.device.ohms / nominal.device.ohms - 1 for drawn, nominal in pairs if isinstance(drawn.device, Resistor)
    ]
    assert np.abs(errors).max() <= 0.05
    assert kstest(errors, "uniform", (-0.05, 0.1)).pvalue > 0.01


def test_a_balanced_neuron_goes_either_way_and_its_resistors_are_blamed():
    study = hopnet.yield_study(BALANCED, [1, 1], boards=600, tolerances=ONLY_RESISTORS)
    assert 0.3 < study.share.value < 0.7
    blamed = study.critical_parts()
    assert blamed["RW1_2"] > 0.2 > -0.2 > blamed["RT1"]
    assert not {"RW2_2", "RT2", "C1"} & set(blamed)


def test_yield_falls_with_damage_and_tolerance():
    study = hopnet.yield_study(LETTERS.board, damage=4, boards=90)
    assert [share.boards for share in study.by_pattern.values()] == [30] * 3
    by_damage, by_tolerance = study.against_damage([0, 10], 90), study.against_tolerance([0.01, 0.6], 90)
    assert by_damage[0].value == 1 > 0.7 > by_damage[10].value
    assert by_tolerance[0.01] == study.share
    assert by_tolerance[0.6].value < 0.7
    strict = hopnet.yield_study(LETTERS.board, damage=8, boards=90, every_pattern=True)
    assert strict.share.value < hopnet.yield_study(LETTERS.board, damage=8, boards=90).share.value


@pytest.mark.ngspice
@pytest.mark.parametrize(
    "options", [{}, {"opamp": "MCP6004", "sigmoid": "rail", "topology": "passive"}, {"sigmoid": "diode"}], ids=str
)
def test_a_drawn_board_is_the_same_board_in_ngspice(options):
    board = hopnet.design(hopnet.load("four-neurons").network, **options)
    study = hopnet.yield_study(board, [1, 1, -1, 1], boards=3, tolerances=hopnet.Tolerances(0.05, temperature=40))
    for number in range(3):
        deck = study.netlist(number)
        run = hopnet.simulate(deck.board, u0=deck.u0)
        assert run.final.min() - 0.05 == pytest.approx(study.results["margin"][number], abs=5e-3)
    assert np.ptp(study.results["margin"]) > 0.01


@pytest.mark.ngspice
def test_ngspice_gives_the_same_verdicts():
    study = hopnet.yield_study(BALANCED, [1, 1], boards=30, tolerances=ONLY_RESISTORS)
    assert list(study.confirm(range(30)).values()) == study.results["passed"].tolist()


def test_an_interrupted_study_loses_no_finished_batch(tmp_path, monkeypatch):
    whole, run, started = hopnet.yield_study(LETTERS.board, damage=8, boards=600), Trials.results, []

    def counted(trials, numbers):
        started.append(numbers.start)
        if len(started) == 3:
            raise KeyboardInterrupt
        return run(trials, numbers)

    monkeypatch.setattr(Trials, "results", counted)
    options = {"damage": 8, "boards": 600, "workers": 1, "checkpoint": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        hopnet.yield_study(LETTERS.board, **options)
    assert np.array_equal(hopnet.yield_study(LETTERS.board, **options).results, whole.results)
    assert (started.count(0), started.count(128), started.count(256)) == (1, 1, 2)
    hopnet.yield_study(LETTERS.board, **options | {"damage": 7})
    assert started.count(0) == 2


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_that_loses_a_worker_gives_the_same_results(tmp_path):
    from distributed import Client, LocalCluster
    from psutil import Process

    local = hopnet.yield_study(LETTERS.board, damage=8, boards=3000)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, local_directory=str(tmp_path)
    )
    with cluster, Client(cluster) as client:
        victim, stop, done_at_kill = Process(next(iter(client.run(os.getpid).values()))), threading.Event(), []

        def kill_part_way():
            while (done := len(list(tmp_path.glob("kept/*")))) < 3:
                if stop.wait(0.01):
                    return
            victim.kill()
            done_at_kill.append(done)

        threading.Thread(target=kill_part_way).start()
        try:
            remote = hopnet.yield_study(
                LETTERS.board, damage=8, boards=3000, scheduler=cluster.scheduler_address, checkpoint=tmp_path / "kept"
            )
        finally:
            stop.set()
    assert 3 <= done_at_kill[0] < 20
    assert np.array_equal(remote.results, local.results)


def test_the_search_halves_the_pseudo_inverses_resistors():
    patterns = np.random.default_rng(5).choice([-1, 1], (8, 32))
    found = hopnet.design_for_yield(patterns, 0.99, damage=3)
    resistors = sum(part.reference.startswith(("RW", "RK")) for part in found.board.parts())
    assert resistors == found.best.resistors <= np.count_nonzero(np.abs(np.linalg.pinv(patterns) @ patterns) > 1e-9) / 2
    scatter = hopnet.Tolerances(found.best.tolerance)
    assert hopnet.yield_study(found.board, damage=3, boards=3000, tolerances=scatter, seed=99).share.value >= 0.99


@pytest.mark.ngspice
def test_the_yield_command(command, folder):
    said = command("yield", "four-neurons", "--boards=60", "--tolerance=5%", "--offset=5mV", "-o", "out", "--json").json
    assert (said["yield"], said["boards"], said["interval"][1]) == (1, 60, 1)
    assert (said["tolerances"]["resistor"], said["tolerances"]["offset"]) == (0.05, 0.005)
    assert (len(said["ngspice"]["boards"]), said["ngspice"]["disagreements"]) == (4, [])
    assert len((folder / "out/boards.csv").read_text().splitlines()) == 61
    deck = command("yield", "four-neurons", "--board=7", "-o", "out", "--json").json["deck"]
    assert "board 7" in (folder / deck).read_text()
    assert "one per cent as 1%" in command("yield", "four-neurons", "--tolerance=5").err


def test_the_search_command_writes_a_design(command):
    said = command("search", "letters", "--damage=2", "--target=95%", "-o", "best.toml", "--json").json
    assert said["yield"] >= 0.95
    assert hopnet.load("best.toml").board.options.series == said["series"]


def test_trials_without_patterns_need_a_stable_end():
    ring = hopnet.design(hopnet.Network(-np.roll(np.eye(3), 1, axis=0)), gain=9)
    with pytest.raises(hopnet.InputError, match="no stable state"):
        hopnet.yield_study(ring, u0=[0, 0, 0])
    with pytest.raises(hopnet.InputError, match="need stored patterns"):
        hopnet.yield_study(ring, damage=1)


def test_a_board_counts_against_every_pattern_that_it_fails():
    memory = hopnet.store(np.random.default_rng(2).choice([-1, 1], (10, 24)))
    study = hopnet.yield_study(hopnet.design(memory), damage=3, boards=12, every_pattern=True)
    recalled = np.zeros((12, 10), bool)
    for number, k in np.ndindex(recalled.shape):
        run = hopnet.simulate(study.trials.specimen(number), u0=study.trials.cues(number)[1][k], engine="fast")
        recalled[number, k] = (run.final * memory.patterns[k] > 0).all()
    assert (~recalled).sum(axis=1).max() > 1
    assert list(study.by_pattern.values()) == [Share(passed, 12) for passed in recalled.sum(axis=0)]
    assert study.share == Share(recalled.all(axis=1).sum(), 12)


@pytest.mark.ngspice
@pytest.mark.parametrize("damage", [0, 7])
def test_the_boards_called_most_marginal_are_so(command, folder, damage):
    said = command("yield", "letters", f"--damage={damage}", "--boards=200", "--no-curves", "-o", "out")
    _, passed, _, margins, _ = np.loadtxt(folder / "out/boards.csv", delimiter=",", skiprows=1).T
    named = [int(k) for k in re.search(r"boards ([\d, ]+) \(the most marginal", said.out)[1].split(",")]
    assert len(named) >= 3
    assert np.array_equal(np.abs(margins[named]), np.sort(np.abs(margins))[: len(named)])
    confirmed = json.loads((folder / "out/result.json").read_text())["ngspice"]["boards"]
    assert (len(confirmed), confirmed[: len(named)], set(passed[confirmed])) == (4, named, set(passed))


def test_terminal_json_and_page_give_the_same_notes(command, folder, no_ngspice):
    (folder / "q.csv").write_text("A title\n-1,2\n0,-2\n")
    (folder / "d.toml").write_text('format = 1\nproblem = "qubo"\ninstance = "q.csv"\nanneal = true\n')
    said = command("yield", "d.toml", "--boards=5", "--no-curves", "-o", "out", "--json")
    notes = said.json["notes"]
    assert hopnet.load("d.toml").ramp.caveat in notes
    assert [sum(words in note for note in notes) for words in ("ngspice is missing", "A title")] == [1, 1]
    assert " ".join(said.err.split()) == " ".join(f"Note: {note}" for note in notes)
    assert json.loads((folder / "out/result.json").read_text())["notes"] == notes
    assert re.findall(r'class="caution">(.*?)</p>', html.unescape((folder / "out/report.html").read_text())) == notes
    assert command("yield", "d.toml", "--board=1", "-o", "out", "--json").json["notes"] == notes[:-1]


def test_a_full_disk_ends_a_study_with_one_message_and_it_resumes(command, folder):
    arguments = ("yield", "letters", "--damage=8", "--boards=300", "--no-curves", "--confirm=0", "--json", "-o")
    whole = command(*arguments, "whole").json
    status, _, err = process.finish(process.start(*arguments, "out", limits=[(resource.RLIMIT_FSIZE, 1000)]))
    assert status == 1
    assert "cannot be kept in out" in err
    assert command(*arguments, "out").json == whole


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("lost", "message"), [("workers", "no workers"), ("scheduler", "no longer answers")])
def test_a_study_ends_when_its_cluster_is_lost(tmp_path, monkeypatch, lost, message):
    import dask
    from distributed import LocalCluster

    monkeypatch.setattr(clusters, "WORKERLESS_SECONDS", 1)
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 3)
    study = {"board": LETTERS.board, "damage": 8, "checkpoint": tmp_path / "kept"}
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        LocalCluster(**options, processes=False, protocol="tcp", local_directory=str(tmp_path)) as cluster,
    ):
        stop = threading.Event()

        def lose_part_way():
            while not any(tmp_path.glob("kept/*")):
                if stop.wait(0.01):
                    return
            cluster.scale(0) if lost == "workers" else cluster.sync(cluster.scheduler.close)

        threading.Thread(target=lose_part_way).start()
        try:
            with pytest.raises(hopnet.HopnetError, match=message):
                hopnet.yield_study(**study, boards=10**6, scheduler=cluster.scheduler_address)
        finally:
            stop.set()
    resumed = hopnet.yield_study(**study, boards=256).results
    assert np.array_equal(resumed, hopnet.yield_study(LETTERS.board, damage=8, boards=256).results)


def test_the_wrong_kind_of_object_gets_the_remedy():
    for given, remedy in (
        (LETTERS, r"its \.board"),
        (LETTERS.network, r"hopnet\.design"),
        (np.eye(2), r"hopnet\.design"),
    ):
        with pytest.raises(hopnet.InputError, match=f"yield_study needs a Board.*{remedy}"):
            hopnet.yield_study(given)
    for given, remedy in (
        (LETTERS, r"its \.network"),
        (LETTERS.board, r"its \.network"),
        (BALANCED.network, "yield_study"),
    ):
        with pytest.raises(hopnet.InputError, match=f"design_for_yield needs patterns.*{remedy}"):
            hopnet.design_for_yield(given)
    memory = hopnet.load("four-neurons").network
    assert hopnet.design_for_yield(memory, 0.9).best == hopnet.design_for_yield(memory.patterns, 0.9).best
