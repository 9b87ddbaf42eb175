"""Seeded Monte Carlo trials whose results do not depend on where they run."""

import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from ..errors import UnreachedWarning

T = TypeVar("T")

MAX_TRIALS = 10**6
_WORTH_WORKERS = 1.5  # seconds of work left, below which starting processes does not pay
_BATCH_SECONDS = 0.25


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _run(jobs: list[tuple[Callable[[np.random.Generator], T], list[int]]]) -> list[T]:
    # One thread avoids oversubscription, and fixes the order of every sum.
    with _blas().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", UnreachedWarning)  # accuracy counts them as guesses
        return [task(np.random.default_rng(key)) for task, key in jobs]


@contextmanager
def _interrupts_ignored(spawning: bool) -> Iterator[None]:
    """Workers started meanwhile inherit this, which leaves Ctrl-C to the parent alone."""
    if not spawning or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler or signal.default_int_handler)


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

    `workers` defaults to all cores for a long run, within what `floats` a trial allows. Inside
    `joblib.parallel_config(backend="dask")` the trials go to that cluster.
    """
    import joblib

    check.require_memory(floats, "One simulated trial", "Use fewer points or a lower `p`.")
    total = check.count("trials", sum(trials), least=1, most=MAX_TRIALS)
    if workers is not None:
        workers = check.count("workers", workers, least=1, most=1024)
    root = check.generator(rng).integers(2**63).item()
    jobs = [(task, [root, i, j]) for i, task in enumerate(tasks) for j in range(trials[i])]

    _blas()
    started = time.perf_counter()
    results = _run(jobs[:1])
    seconds = max(time.perf_counter() - started, 1e-4)
    if workers is None:
        configured = joblib.effective_n_jobs(None) > 1
        workers = (
            joblib.effective_n_jobs(-1) if configured or seconds * total > _WORTH_WORKERS else 1
        )
    workers = min(workers, max(int(0.8 * check.memory_limit() / (8 * floats + 1)), 1))
    size = max(min(int(_BATCH_SECONDS / seconds), total // (4 * workers)), 1)
    batches = (joblib.delayed(_run)(jobs[i : i + size]) for i in range(1, total, size))
    with _interrupts_ignored(workers > 1):
        finished = joblib.Parallel(n_jobs=workers, return_as="generator", batch_size=1)(batches)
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
