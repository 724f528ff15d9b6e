"""Starting ngspice's process where something is amiss."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import hopnet
from hopnet.engines.spice.library import locate
from hopnet.engines.spice.pool import Worker, meanwhile

pytestmark = pytest.mark.ngspice
AS_IF_ON_WINDOWS = """
import os, sys
from PySpice.Config import ConfigInstall
from PySpice.Spice.NgSpice import Shared
from hopnet.engines.spice.worker import _start_ngspice

type(ConfigInstall.OS).on_windows = True
_start_ngspice(sys.argv[1], print)
print(os.environ["SPICE_LIB_DIR"])
"""


def test_pyspices_windows_start_finds_the_scripts_beside_a_named_library(folder):
    """Only PySpice's branch for Windows is taken. The library is this system's."""
    environment = {name: value for name, value in os.environ.items() if name != "SPICE_LIB_DIR"}
    done = subprocess.run(
        [sys.executable, "-c", AS_IF_ON_WINDOWS, locate()],
        env=environment | {"NGSPICE_LIBRARY_PATH": locate()},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert Path(done.stdout.splitlines()[-1]) == Path(locate()).parent.parent / "share/ngspice"


def test_an_unwritable_temporary_folder_is_named_as_the_cause(folder, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "absent"))
    with pytest.raises(hopnet.HopnetError, match=r"temporary folder cannot be written.*TMPDIR"):
        Worker(locate())


@pytest.mark.ngspice
def test_a_chore_is_done_once_and_only_while_ngspice_runs():
    board, done = hopnet.design([[0, 1], [1, 0]]), []
    with meanwhile(lambda: done.append(True)):
        hopnet.simulate(board, [1, 1], engine="ode")
        assert not done
        states = [hopnet.simulate(board, [sign, sign]).state.tolist() for sign in (1, -1)]
    assert (done, states) == ([True], [[1, 1], [-1, -1]])
