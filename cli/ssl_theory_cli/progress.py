"""A progress bar on standard error, for work that lasts over two seconds."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 1.5  # seconds
_COUNTED, _TIMED = "{n_fmt}{unit} [{elapsed}]", "working [{elapsed}]"


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that takes the steps done and their total, or 0 if that is unknown.

    A thread draws the bar, so that its clock runs through one long step too.
    """
    state, finished, stream = [0, 0], threading.Event(), sys.stderr

    def progress(done: int, total: int) -> None:
        state[:] = done if total else state[0] + 1, total

    def draw() -> None:
        if finished.wait(_PATIENCE):
            return
        from tqdm import tqdm

        def form() -> str | None:
            return None if state[1] else _COUNTED if state[0] else _TIMED

        with tqdm(
            total=state[1],
            initial=state[0],
            unit=f" {unit}",
            leave=False,
            bar_format=form(),
            file=stream,
        ) as bar:
            while not finished.wait(0.2 if stream.isatty() else 10):  # a log needs few lines
                bar.n, bar.total, bar.bar_format = state[0], state[1] or None, form()
                bar.refresh()

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        finished.set()
        thread.join()
