import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import hopnet
from hopnet.plots.lesson import VIEWS
from tests import oracle
from tests.conftest import need

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
NASTY = '</template></script><script>console.error(1)</script>"$x^$ {{ 7*7 }}'


@pytest.fixture
def browse():
    """Opens a page, and fails the test on any console message, script error or request for something else."""
    need(shutil.which("chromium"), "chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, trouble = browser.new_page(viewport={"width": 1280, "height": 720}), []

        def visit(path):
            page.on("console", lambda message: trouble.append(message.text))
            page.on("pageerror", trouble.append)
            page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
            page.goto(path.as_uri())
            return page

        yield visit
        browser.close()
    assert trouble == []


def pictures(page):
    return [picture.inner_html() for picture in page.locator(".picture:visible").all()]


@pytest.mark.ngspice
def test_the_slider_and_the_keys_change_every_view(command, folder, browse):
    figures = command("teach", "--gains", "0.5,1,1.4,1000", "--json").json
    assert (figures["engine"], figures["gain"]) == ("spice", 1.4)
    page = browse(folder / figures["path"])
    assert "0.43 from a corner" in page.inner_text("#account")
    assert "circuit (ngspice)" in page.locator("[data-view=traces]:visible").inner_text()
    seen = [pictures(page)]
    box = page.locator("#gain").bounding_box()
    page.mouse.click(box["x"] + box["width"] - 2, box["y"] + box["height"] / 2)
    assert page.inner_text("#value") == "1000"
    seen.append(pictures(page))
    for key in ("ArrowLeft", "PageUp"):
        page.keyboard.press(key)
    assert "critical gain" in page.inner_text("#account")
    seen.append(pictures(page))
    assert [len(set(view)) for view in zip(*seen, strict=True)] == [3] * len(VIEWS)

    for words in ("negative self-weight", "inputs of neuron 3 cancel", "on a saddle", "critical gain"):
        page.keyboard.press("n")
        assert words in page.inner_text("#account")
    page.keyboard.press("2")
    assert page.locator("figure:visible").get_attribute("data-view") == "landscape"
    page.keyboard.press("Escape")
    page.keyboard.press("c")
    assert (page.locator("figure:visible").count(), page.locator("figcaption:visible").count()) == (len(VIEWS), 0)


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
    assert NASTY in page.inner_text("#account")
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
