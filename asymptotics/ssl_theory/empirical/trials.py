"""Seeded Monte Carlo trials whose results do not depend on where they run."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, nullcontext
from typing import Any, TypeVar

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from .._internal.floats import one_thread
from ..errors import DoubtfulWarning, SslTheoryError, UnreachedWarning

T = TypeVar("T")

MAX_TRIALS = 10**6
_WORTH_WORKERS = 1.5  # seconds of work left, below which starting processes does not pay
_BATCH_SECONDS = 0.25


@contextmanager
def _trial_conditions() -> Iterator[None]:
    # One thread avoids oversubscription, and fixes the order of every sum.
    with one_thread(), warnings.catch_warnings():
        for kind in (UnreachedWarning, DoubtfulWarning):  # accuracy shows what they warn of
            warnings.simplefilter("ignore", kind)
        yield


def _run(jobs: list[tuple[Callable[[np.random.Generator], T], list[int]]], parent: int) -> list[T]:
    """Both conditions belong to a whole process, so the parent sets them once for its threads."""
    with nullcontext() if os.getpid() == parent else _trial_conditions():
        return [task(np.random.default_rng(key)) for task, key in jobs]


@contextmanager
def _handled(number: int, handler: Any, *, wanted: bool) -> Iterator[None]:
    if not wanted or threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, signal.SIG_DFL if previous is None else previous)


def _exit(number: int, frame: object) -> None:
    raise SystemExit(128 + number)


def _in_parallel(batches: Iterator[Any], workers: int) -> Generator[Any, None, None]:
    """The batches' results, in order. Whatever ends the run stops the workers too."""
    import joblib

    unhandled = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    with _handled(signal.SIGTERM, _exit, wanted=unhandled and workers > 1):
        # Workers inherit the ignored signal, which leaves Ctrl-C to the parent alone.
        with _handled(signal.SIGINT, signal.SIG_IGN, wanted=workers > 1):
            finished = joblib.Parallel(n_jobs=workers, return_as="generator", batch_size=1)(batches)
        try:
            yield from finished
        except BrokenProcessPool:
            raise SslTheoryError(
                "A worker process was killed, perhaps for lack of memory. Use fewer `workers`."
            ) from None


def run_trials(
    tasks: Sequence[Callable[[np.random.Generator], T]],
    trials: Sequence[int] | Array,
    *,
    rng: Seed = None,
    workers: int | None = None,
    progress: Progress = None,
    floats: float = 0,
) -> list[list[T]]:
    """Run each task its number of times, and return the outcomes task by task.

    `workers` defaults to all cores for a long run, within what `floats` a trial allows. The
    caller's `joblib.parallel_config` comes first, and may send the trials to threads or a cluster.
    """
    import joblib

    check.require_memory(floats, "One simulated trial", "Use fewer points or a lower `p`.")
    total = check.count("trials", sum(trials), least=1, most=MAX_TRIALS)
    if workers is not None:
        workers = check.count("workers", workers, least=1, most=1024)
    root = check.generator(rng).integers(2**63).item()
    jobs = [(task, [root, i, j]) for i, task in enumerate(tasks) for j in range(trials[i])]

    with _trial_conditions():
        started = time.perf_counter()
        results = _run(jobs[:1], os.getpid())
        seconds = max(time.perf_counter() - started, 1e-4)
        if workers is None:
            configured = joblib.parallel.get_active_backend()[1] is not None
            own = (
                configured or joblib.effective_n_jobs(None) > 1 or seconds * total < _WORTH_WORKERS
            )
            workers = joblib.effective_n_jobs(None if own else -1)
        workers = min(workers, max(int(0.8 * check.memory_limit() / (8 * floats + 1)), 1))
        size = max(min(int(_BATCH_SECONDS / seconds), total // (4 * workers)), 1)
        batches = (
            joblib.delayed(_run)(jobs[i : i + size], os.getpid()) for i in range(1, total, size)
        )
        warnings.filterwarnings("ignore", category=UserWarning, module="joblib")  # on an early end
        with closing(_in_parallel(batches, workers)) as finished:
            for batch in finished:
                results += batch
                if progress:
                    progress(len(results), total)
    ends = np.cumsum(trials)
    return [results[end - count : end] for end, count in zip(ends, trials, strict=True)]


def summarise(values: Any) -> tuple[Array, Array, Array]:
    """The mean over the first axis, its standard error, and the spread of single trials."""
    array = np.asarray(values, dtype=float)
    spread = array.std(axis=0, ddof=1)
    return array.mean(axis=0), spread / np.sqrt(len(array)), spread
