"""The command line as a process of its own, for tests that cap it or stop it."""

import os
import resource
import subprocess
import sys


def start(*arguments, limits=(), **environment):
    def cap():
        for kind, most in limits:
            resource.setrlimit(kind, (most, most))

    return subprocess.Popen(
        [sys.executable, "-m", "hopnet", *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=cap,
        start_new_session=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment,
    )


def finish(process):
    """The exit status, the output and the errors. A traceback fails the test."""
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    assert "Traceback" not in err
    return process.returncode, out, err
