"""Running trials in batches, on local cores or on a Dask cluster, and keeping finished batches across an
interruption.
"""

import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np

from hopnet.errors import HopnetError, InputError
from hopnet.progress import progress
from hopnet.studies.trials import RESULT, Trials
from hopnet.studies.workers import cores, stoppable_threads

CONNECT_SECONDS = 15


@dataclass(frozen=True)
class Runner:
    """Runs on `workers` local threads (by default one a core), or on the Dask cluster at `scheduler`.

    Finished batches are kept in the folder `checkpoint`, if there is one, and are not run again.
    """

    workers: int | None = None
    scheduler: str | None = None
    checkpoint: Path | None = None

    def results(self, trials: Trials, count: int, label: str = "boards") -> np.ndarray:
        """The results of the boards numbered from 0 to `count` - 1."""
        # Batches depend on the job alone, so neither results nor checkpoints depend on who runs them.
        size = min(max(2**20 // (trials.board.network.size**2 * len(trials.cues(0)[0])), 1), 128)
        results, done = np.empty(count, RESULT), 0
        stem = self.checkpoint and self.checkpoint / _fingerprint(trials)
        running: dict[Future[np.ndarray], range] = {}
        with self._executor() as (executor, width), progress(label) as advance:

            def collect(leave: int) -> None:
                nonlocal done
                while len(running) > leave:
                    for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                        numbers = running.pop(future)
                        results[numbers.start : numbers.stop] = future.result()
                        done += len(numbers)
                    advance(done / count)

            for first in range(0, count, size):
                numbers = range(first, min(first + size, count))
                kept = stem and Path(f"{stem}-{first}-{len(numbers)}")
                if kept and kept.exists() and kept.stat().st_size == len(numbers) * RESULT.itemsize:
                    results[first : numbers.stop] = np.fromfile(kept, RESULT)
                    done += len(numbers)
                    continue
                future = executor.submit(trials.run, numbers)
                running[future] = numbers
                if kept:
                    future.add_done_callback(partial(_keep, kept))
                collect(leave=2 * width)
            collect(leave=0)
        return results

    @contextmanager
    def _executor(self) -> Iterator[tuple[Executor, int]]:
        if self.scheduler is None:
            with stoppable_threads(self.workers) as threads:
                yield threads, self.workers or cores()
            return
        try:
            from distributed import Client
        except ImportError:
            raise HopnetError("a scheduler needs Dask; install it with: pip install 'dask[distributed]'") from None
        try:
            client = Client(self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {self.scheduler} ({error}); check its address") from None
        with client:
            yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 1)


def _keep(path: Path, future: Future[np.ndarray]) -> None:
    """Save a finished batch. One that is cut short has the wrong size, and is run again."""
    if not future.cancelled() and future.exception() is None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(future.result().tobytes())


def _fingerprint(trials: Trials) -> str:
    board = trials.board
    digest = hashlib.sha256(os.fsencode(repr((version("hopnet"), board.options, board.scale, trials.tolerances))))
    digest.update(repr((trials.seed, trials.damage, trials.every_pattern, trials.u0 is None, trials.ramp)).encode())
    for array in (board.input_ohms, trials.targets, trials.cues(0)[1], *board.values.figures.values()):
        digest.update(array.tobytes())
    return digest.hexdigest()[:20]
