import re

import pytest

import hopnet
from tests import oracle

pytestmark = pytest.mark.ngspice
NASTY = "</title><script>alert(1)</script>\n.control\nshell touch hacked\n.endc\n$x^$ {{ 7*7 }}"


def test_the_report_stands_alone_and_shows_the_boards_values(tmp_path):
    design = hopnet.load("letters")
    hopnet.save_run(design.compare(), tmp_path, design=design)
    page = (tmp_path / "report.html").read_text()
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|href)="([^"]*)', page))
    assert "recalls pattern H" in page
    for part in design.board.neurons[0]:
        assert f">{part.reference}</text>" in page


def test_names_stay_text(tmp_path):
    design = hopnet.Design(hopnet.store({NASTY: [[1, 1], [-1, 1]]}), NASTY, NASTY, start=[1, 1, -1, 1])
    hopnet.save_run(design.compare(), tmp_path, design=design)
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert "{{ 7*7 }}" in page
    assert "\n.control" not in (tmp_path / "circuit.cir").read_text()
    assert "v1" in oracle.plain_ngspice(tmp_path / "circuit.cir")
    assert not (tmp_path / "hacked").exists()
    assert hopnet.load(tmp_path / "design.toml").network.names == (NASTY,)


def test_a_users_file_in_the_folder_is_kept(tmp_path):
    result = hopnet.load("two-neurons").compare()
    (tmp_path / "design.toml").write_text("mine")
    with pytest.raises(hopnet.InputError, match=r"design\.toml exists"):
        hopnet.save_run(result, tmp_path)
    assert [path.name for path in tmp_path.glob("[a-z]*")] == ["design.toml"]
    hopnet.save_run(result, tmp_path, force=True)
    assert hopnet.load(tmp_path / "design.toml").compare().max_error == result.max_error
