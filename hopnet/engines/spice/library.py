"""Where ngspice's shared library is, and how to get it."""

import os
import sys
from ctypes.util import find_library
from functools import cache
from pathlib import Path

from hopnet.errors import NgspiceMissingError

VARIABLE = "NGSPICE_LIBRARY_PATH"
_FILES = ("lib/libngspice.so.0", "lib/libngspice.dylib", "Library/bin/ngspice.dll")


def install_hint() -> str:
    """The commands that install ngspice, a line each."""
    return (
        "  Debian, Ubuntu:  sudo apt-get install ngspice libngspice0\n"
        "  macOS:           brew install libngspice\n"
        f'  without root:    conda create -p "{Path(sys.prefix, "ngspice")}" -c conda-forge ngspice\n'
        f"  elsewhere:       set {VARIABLE} to the path of the shared library"
    )


def locate() -> str:
    """The library named in the environment, or one installed beside this Python, or the system's."""
    if named := os.environ.get(VARIABLE):
        # The worker runs in another folder. A bare name is left for the system's loader to find.
        return str(Path(named).resolve()) if Path(named).exists() else named
    for prefix in (Path(sys.prefix), Path(sys.prefix, "ngspice"), Path("/opt/homebrew")):
        for file in _FILES:
            if (prefix / file).exists():
                return str(prefix / file)
    return _system_library()


@cache
def _system_library() -> str:
    """The search starts a program, so what it finds is kept."""
    if system := find_library("ngspice"):
        return system
    raise NgspiceMissingError(f"the spice engine needs ngspice, which is not installed. To get it:\n{install_hint()}")
