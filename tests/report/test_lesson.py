import re
from pathlib import Path

import numpy as np
import pytest

import hopnet
from hopnet.plots.lesson import VIEWS
from hopnet.units import quantity
from hopnet.workflows.gain import REAL_BOARD
from tests import oracle

SCREENS = [{"width": 1280, "height": 720}, {"width": 375, "height": 740}]
FAULTS = Path(__file__).with_name("layout_faults.js").read_text()
NASTY = '</template></script><script>console.error(1)</script>"$x^$ {{ 7*7 }}'


@pytest.fixture(scope="module")
def default_page(tmp_path_factory):
    path = tmp_path_factory.mktemp("lesson") / "lesson.html"
    hopnet.save_lesson(hopnet.teach(), path)
    return path


def pictures(page):
    drawn = "views => views.map(v => v.querySelector('.picture').innerHTML + v.querySelector('.shown').innerHTML)"
    return page.locator("[data-view]:visible").evaluate_all(drawn)


def account(page):
    return page.inner_text(".account:visible .shown")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def slide(page, gain):
    for _ in range(int(page.get_attribute("#gain", "max")) + 1):
        if float(page.inner_text("#value")) == gain:
            return
        press(page, "ArrowRight" if float(page.inner_text("#value")) < gain else "ArrowLeft")
    pytest.fail(f"the slider has no gain {gain}")


@pytest.mark.ngspice
@pytest.mark.parametrize("size", SCREENS, ids=str)
def test_every_step_and_exercise_is_legible_and_still_at_every_gain(default_page, browse, size):
    page = browse(default_page)
    page.set_viewport_size(size)
    titles = []
    for _ in range(14):
        titles.append(page.inner_text("aside:visible h2"))
        assert 1 <= page.locator("[data-view]:visible").count() <= 2
        assert page.inner_text("aside:visible .question").endswith("?")
        assert not page.is_visible("aside:visible details p")
        press(page, "a")
        assert page.is_visible("aside:visible details p")
        assert page.evaluate(FAULTS) == [], titles[-1]
        if size["width"] > 1000:
            box = page.locator("main").bounding_box()
            assert box["y"] + box["height"] <= size["height"], titles[-1]
        page.click("#next", force=True)
    assert len(set(titles)) == 14
    assert titles[-1].startswith("Exercise 5 of 5")
    press(page, "b")
    for _ in range(page.locator("#networks button").count()):
        assert page.locator("[data-view]:visible").count() == len(VIEWS)
        assert page.evaluate(FAULTS) == [], page.inner_text("#networks [aria-pressed=true]")
        press(page, "n")


@pytest.mark.ngspice
def test_the_steps_show_the_limit_and_the_amplifiers_own(default_page, browse):
    page = browse(default_page)
    press(page, "4")
    assert "the same corner if neuron 2 updates first, and elsewhere if neuron 1 does" in account(page)
    assert "circuit (ngspice)" in page.inner_text("[data-view=traces]:visible")
    for words in ("negative self-weight", "inputs of neuron 3 cancel", "on a saddle"):
        press(page, "PageDown")
        assert words in account(page)
    press(page, "n", "a")
    assert "from 10 to 50." in page.inner_text("aside:visible details")
    for gain, fails in ((10, False), (100, True)):
        slide(page, gain)
        assert ("ends in another state" in account(page)) == fails
    press(page, "n")
    for gain in (2, 300):
        slide(page, gain)
        drawn = [quantity(text, "ohms") for text in page.locator(".marked .value").all_text_contents()]
        table = page.inner_text("[data-view=values] .shown")
        per_unit, reach = map(float, re.findall(r"([\d.]+) V", table)[-2:])
        assert max(drawn) / min(drawn) * per_unit / reach == pytest.approx(gain, rel=0.03)


@pytest.mark.ngspice
def test_each_exercise_can_be_answered_from_its_own_views(default_page, browse):
    page = browse(default_page)
    lag = (1 + 1000 * 13.9 / 8.35) / (2 * np.pi * 1.2e6)
    for k, (gain, words) in enumerate(
        [
            (0.5, "critical gain 0.5"),
            (2, f"met at gain {np.arctanh(0.99) / 0.99:.4g}"),
            (300, "v = 0.5"),
            (2.4, "cycle"),
        ]
    ):
        page.click(f"#steps [data-step=exercise-{k + 1}]")
        slide(page, gain)
        assert words in page.inner_text(".network:visible")
    page.evaluate("location.hash = 'exercise-5'")
    page.wait_for_selector("aside[data-step=exercise-5]")
    slide(page, 1000)
    shown = re.search(r"lags (\d+) .s", page.inner_text("[data-view=values] .shown"))
    assert float(shown[1]) * 1e-6 == pytest.approx(lag, rel=0.03)


@pytest.mark.ngspice
def test_the_slider_changes_every_view_and_keys_keep_the_focus(default_page, browse):
    page = browse(default_page)
    press(page, "b")
    assert "0.43 from a corner" in account(page)
    seen = [pictures(page)]
    box = page.locator("#gain").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 2, box["y"] + box["height"] / 2)
    assert page.inner_text("#value") == "1000"
    seen.append(pictures(page))
    slide(page, 1)
    assert "critical gain" in account(page)
    assert [len(set(view)) for view in zip(*seen, pictures(page), strict=True)] == [3] * len(VIEWS)
    press(page, "c")
    assert page.locator("figcaption:visible").count() == 0
    for key in ("2", "5", "ArrowRight", "n", "Escape", "3", "b", "n", "Tab", "p", "b"):
        press(page, key)
        assert page.locator(":focus").is_visible(), key

    page.set_viewport_size(SCREENS[1])
    chart = page.locator("[data-view=landscape]:visible .picture")
    small = chart.bounding_box()["height"]
    page.click("[data-view=landscape]:visible button")
    assert chart.bounding_box()["height"] > 2 * small
    assert page.evaluate(FAULTS) == []


def test_delay_is_what_harms_the_real_board_most():
    board = hopnet.design(REAL_BOARD.network, **REAL_BOARD.circuit | {"gain": 100})
    result = hopnet.compare(board, u0=REAL_BOARD.u0, engine="fast")
    assert not result.same_end("ode")
    causes = hopnet.budget(result).causes
    assert causes.pop("bandwidth and slew") > 2 * max(causes.values())


def test_a_memorys_basins_have_different_names_that_do_not_collide(tmp_path, browse):
    rng = np.random.default_rng(5)
    memory = hopnet.store(rng.choice([-1, 1], (4, 12)))
    lesson = hopnet.teach(memory, [1.5, 4, 100])
    assert lesson.sweep.engine == "fast"
    for frame in lesson.frames:
        names = [label.split(": ")[1] for label in VIEWS["basins"](lesson, frame).key if ": " in label]
        assert len(set(names)) == len(names) > 0
    hopnet.save_lesson(lesson, tmp_path / "lesson.html", counterexamples=False)
    page = browse(tmp_path / "lesson.html")
    press(page, "b")
    for size in SCREENS:
        page.set_viewport_size(size)
        assert page.evaluate(FAULTS) == []


def test_a_point_that_rests_only_in_a_slice_is_not_drawn_as_stable():
    """With neuron 3 held high, the first two can rest low. In the whole network, neuron 3 would follow them."""
    network = hopnet.Network([[0, 2, 0.6], [2, 0, 0.6], [0.6, 0.6, 0]])
    lesson = hopnet.teach(network, [1, 20], start=[1, 1, 1], neurons=[0, 1], engine="ode")
    marks = {mark.label: mark.paths for mark in VIEWS["landscape"](lesson, lesson.frame(20)).marks}
    assert np.vstack(marks["stable"]).round(2).tolist() == [[1, 1]]
    assert [-1, -1] in np.vstack(marks["rests in this slice only"]).round(2).tolist()


@pytest.mark.parametrize("name", ["zero-field", "negative-diagonal"])
def test_each_trace_runs_to_the_end_in_the_lane_of_its_name(name):
    lesson = hopnet.teach(name, [30, 100], engine="ode")
    scene = VIEWS["traces"](lesson, lesson.frame(100))
    lanes = {label: height for height, label in scene.y.ticks.items()}
    equation, discrete = (next(mark for mark in scene.marks if mark.label == key) for key in ("equation", "discrete"))
    for i, end in enumerate([1, 1, 0] if name == "zero-field" else [0.5]):
        assert equation.paths[i][-1] == pytest.approx([scene.x.high, lanes[f"v{i + 1}"] + end], abs=0.01)
    if name == "negative-diagonal":
        assert np.count_nonzero(np.diff(discrete.paths[0][:, 1])) == np.ceil(scene.x.high) - 1


def test_without_ngspice_the_page_says_that_no_circuit_ran(command, folder, monkeypatch):
    monkeypatch.setenv("NGSPICE_LIBRARY_PATH", str(folder / "absent.so"))
    assert command("teach", "--gains", "2,5", "--no-counterexamples", "-o", "a.html", "--json").json["engine"] == "ode"
    text = (folder / "a.html").read_text()
    assert "Only the ideal equation was run" in text
    assert "circuit (ngspice)" not in text


def test_a_users_text_stays_text(tmp_path, browse):
    memory = hopnet.store({NASTY: [1, 1, -1, 1, -1], "other": [1, -1, -1, -1, 1]})
    lesson = hopnet.teach(hopnet.Design(memory, NASTY, NASTY, start=memory.patterns[0]), [2, 20], engine="ode")
    hopnet.save_lesson(lesson, tmp_path / "lesson.html", counterexamples=False)
    page = browse(tmp_path / "lesson.html")
    assert NASTY in page.inner_text(".about")
    press(page, "4")
    assert NASTY in account(page)
    assert "No circuit was run" in page.inner_text(".about")
    hopnet.save_figure(lesson.plot("basins"), tmp_path / "basins.svg")
    assert "<script>" not in (tmp_path / "basins.svg").read_text()


@pytest.mark.parametrize(
    "network",
    [
        hopnet.Network([[0]]),
        hopnet.Network(np.zeros((2, 2))),
        hopnet.Network(-np.roll(np.eye(3), 1, axis=0)),
        oracle.random_network(np.random.default_rng(0), 12, levels="binary"),
    ],
    ids=repr,
)
def test_any_small_network_makes_a_page_and_figures(network, tmp_path):
    lesson = hopnet.teach(network, [1, 30], engine="ode")
    hopnet.save_lesson(lesson, tmp_path / "lesson.html", counterexamples=False)
    text = (tmp_path / "lesson.html").read_text()
    assert text.count('class="chart"') == 2 * len(VIEWS)
    assert not re.search(r"(?<![a-z])(nan|inf)(?![a-z])", text)
    assert len(lesson.plot(list(VIEWS), gain=30).axes) == len(VIEWS)


def test_the_slice_through_a_larger_network_has_its_energy_and_its_resting_state():
    network = oracle.random_network(np.random.default_rng(2), 5)
    frame = hopnet.teach(network, [1, 3], neurons=[3, 1], engine="ode").frame(3)
    land, v = frame.landscape, np.tile(frame.point.ode.final, (2, 1))
    assert any(np.allclose(point.outputs, v[0, [3, 1]], atol=1e-4) for point in land.equilibria)
    v[:, 3], v[:, 1] = land.axis[[10, 40]], land.axis[[25, 50]]
    integral = (v * np.arctanh(v) + np.log(1 - v**2) / 2).sum(axis=1) / 3
    energy = -np.sum(v @ network.weights * v, axis=1) / 2 + v @ network.thresholds + integral
    assert land.energy[50, 40] - land.energy[25, 10] == pytest.approx(energy[1] - energy[0])


def test_the_landscape_has_each_neurons_own_leak_and_gain():
    network, leaks, gains = hopnet.Network([[0, 1], [1, 0]]), np.array([1.0, 2.5]), np.array([1.0, 0.5])
    frame = hopnet.teach(network, [1, 3], start=[1, 1], engine="ode", leaks=leaks, gain_factors=gains).frame(3)
    v = np.ones(2)
    for _ in range(200):
        v = np.tanh(3 * gains * v[::-1] / leaks)
    assert max(point.outputs.tolist() for point in frame.landscape.equilibria) == pytest.approx(v, abs=1e-6)
    for path in frame.landscape.paths:
        assert np.abs(path[-1]) == pytest.approx(v, abs=0.15)


@pytest.mark.parametrize(("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")])
def test_views_are_saved_for_slides(command, folder, kind, start):
    arguments = ["--gains", "1,2", "--gain", "2", "--engine", "ode", "--views", "landscape"]
    assert command("teach", *arguments, "-o", f"slide.{kind}").status == 0
    assert (folder / f"slide.{kind}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--gains", "2"], "from 2 to 40 gains"),
        (["--gains", "1,2", "--gain", "3", "--engine", "ode"], "no gain 3"),
        (["--neurons", "0,1"], "from 1 to 2"),
        (["--views", "basin", "-o", "a.svg"], "Did you mean 'basins'"),
        (["--views", "basins"], "with --views"),
        (["--activation", "linear"], "no corners"),
        (["negative-diagonal", "--gains", "1,1e9"], "use lower gains"),
        (["large.txt"], "more than the 64"),
        (["-o", "mine.html"], "--force"),
    ],
)
def test_bad_input_is_named(command, folder, arguments, message):
    np.savetxt(folder / "large.txt", np.eye(65))
    (folder / "mine.html").write_text("mine")
    answer = command("teach", *arguments)
    assert answer.status == 2
    assert message in answer.err
