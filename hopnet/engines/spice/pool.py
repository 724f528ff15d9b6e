"""The parent's side of the ngspice workers: starting, reusing, timing and killing them."""

import atexit
import contextlib
import math
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from time import monotonic
from typing import IO, Any, cast

from hopnet.engines.spice.library import install_hint, locate
from hopnet.engines.threads import STOPPERS
from hopnet.errors import HopnetError, NgspiceMissingError
from hopnet.inputs import Floats

START_SECONDS = 60.0


_head_start: ContextVar[float] = ContextVar("head_start", default=math.inf)
_chores: ContextVar[Iterable[Callable[[], object]]] = ContextVar("chores", default=())


class WorkerLostError(Exception):
    """The worker crashed or ran out of time."""


@contextlib.contextmanager
def keeping_pace(head_start: float) -> Iterator[None]:
    """Within this, a run is stopped once it is so many seconds behind the pace that would meet its time-out."""
    token = _head_start.set(head_start)
    try:
        yield
    finally:
        _head_start.reset(token)


@contextlib.contextmanager
def meanwhile(chore: Callable[[], object]) -> Iterator[None]:
    """Within this, the first run of ngspice that this thread starts has `chore` done while it goes on."""
    token = _chores.set(iter([chore]))
    try:
        yield
    finally:
        _chores.reset(token)


def _worker_folder() -> str:
    """ngspice reads the first .spiceinit that it finds, so the one in this folder keeps the user's from the results."""
    folder = ""
    try:
        folder = tempfile.mkdtemp(prefix="hopnet-worker-")
        Path(folder, ".spiceinit").write_text("set num_threads=1\n")
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise HopnetError(
            f"ngspice's temporary folder cannot be written: {error.strerror}. Make room, or set TMPDIR to another place"
        ) from None
    return folder


class Worker:
    """One ngspice process, used by one thread at a time."""

    def __init__(self, library: str) -> None:
        self.library = library
        self._version: int | None = None
        self._folder = _worker_folder()
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        # A plain script, not multiprocessing: that would import the caller's own script again, and fail in a notebook.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", str(Path(__file__).with_name("worker.py")), library],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._folder,
            env=os.environ | {"LC_ALL": "C", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C goes to the parent alone
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        threading.Thread(target=self._read, args=(self.process.stdout,), daemon=True).start()

    def _read(self, stream: IO[bytes]) -> None:
        with stream, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(stream))
        self._replies.put(("gone", None))

    def _await(self, wanted: str, timeout: float, advance: Callable[[float], None] = lambda _: None) -> Any:
        deadline, fraction = monotonic() + timeout, 0.0
        while (left := deadline - monotonic()) > 0:
            with contextlib.suppress(queue.Empty):
                kind, value = self._replies.get(timeout=min(left, 0.5))
                if kind == wanted:
                    return value
                if kind == "gone":
                    raise WorkerLostError(f"its process ended with status {self.process.wait()}")
                if kind == "missing":
                    raise NgspiceMissingError(
                        f"ngspice cannot be loaded from {self.library} ({value}). To get it:\n{install_hint()}"
                    )
                fraction = value
            advance(fraction)
            spent = timeout - (deadline - monotonic())
            if wanted == "done" and timeout > spent > _head_start.get() + fraction * timeout:
                raise WorkerLostError(
                    f"it was stopped after {spent:.0f} s, {fraction:.0%} of the way through, since it would not have "
                    f"met the time-out of {timeout:g} s"
                )
        raise WorkerLostError(
            f"it was stopped at the time-out of {timeout:g} s, {fraction:.0%} of the way through. "
            "Raise the timeout or shorten the duration"
        )

    def version(self) -> int:
        """ngspice's version, once it has loaded."""
        if self._version is None:
            self._version = self._await("ready", START_SECONDS) or 0
        return self._version

    def run(
        self, deck: str, pspice: bool, timeout: float, advance: Callable[[float], None]
    ) -> tuple[dict[str, Floats], list[str]]:
        """The vectors and the log of a deck, read with or without PSpice's syntax."""
        self.version()
        with contextlib.suppress(BrokenPipeError):  # a dead worker is reported below
            pickle.dump((deck, pspice), self._requests)
            self._requests.flush()
        for chore in _chores.get():
            chore()
        return self._await("done", timeout, advance)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(BrokenPipeError):
            self._requests.close()
        shutil.rmtree(self._folder, ignore_errors=True)


_idle: list[Worker] = []
_busy: dict[Worker, str] = {}
"""The name of the thread that holds each borrowed worker."""


@contextlib.contextmanager
def borrow() -> Iterator[Worker]:
    """A worker for this thread alone. Any error, Ctrl-C included, kills it: ngspice does not recover from one."""
    worker = _take(locate())
    _busy[worker] = threading.current_thread().name
    try:
        yield worker
    except BaseException:
        worker.kill()
        raise
    finally:
        _busy.pop(worker, None)
    _idle.append(worker)


def kill_busy(thread_prefix: str) -> None:
    """End the runs of the threads whose names start so. Ctrl-C reaches only the main thread, which must pass it on."""
    for worker, thread in list(_busy.items()):
        if thread.startswith(thread_prefix):
            worker.process.kill()


STOPPERS.append(kill_busy)


def _take(library: str) -> Worker:
    with contextlib.suppress(IndexError):
        while True:
            worker = _idle.pop()
            if worker.library == library and worker.process.poll() is None:
                return worker
            worker.kill()
    return Worker(library)


def warm_up() -> None:
    """Start a worker, so that ngspice loads while the caller does something else. Its absence is reported on use."""
    with contextlib.suppress(NgspiceMissingError), borrow():
        pass


@atexit.register
def shut_down() -> None:
    """End the idle workers."""
    while _idle:
        _idle.pop().kill()


if hasattr(os, "register_at_fork"):
    # A forked child must neither talk to its parent's workers nor kill them.
    os.register_at_fork(after_in_child=_idle.clear)
    os.register_at_fork(after_in_child=_busy.clear)
