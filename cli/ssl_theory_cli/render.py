"""Results to standard output; notes and progress to standard error."""

import math
import os
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import click

from ssl_theory import InputError
from ssl_theory.model.sizes import FEWEST_RESCALED
from ssl_theory.results.tables import Row, format_table, write_csv, write_json

from .options import take
from .progress import progress_bar

EXTENSION = "this project's extension of the paper"
_THRESHOLD = "A threshold applies to unlabelled scores brought to mean 0 and mean square 1."
_OFFSETS = (
    "The offsets go with a matrix of weights; in Python, solution.with_rule(prediction.rule)."
)


def say(*paragraphs: str, err: bool = False) -> None:
    for paragraph in paragraphs:
        click.echo(
            textwrap.fill(
                paragraph,
                100,
                subsequent_indent="  ",
                break_on_hyphens=False,
                break_long_words=False,
            ),
            err=err,
        )


def notes(sentences: Iterable[str]) -> None:
    say(*(f"Note: {sentence}" for sentence in sentences), err=True)


def missing_rows(missing: dict[str, str]) -> list[str]:
    return [f"No {method} row: {reason.replace('`', '')}" for method, reason in missing.items()]


def show(
    style: str,
    rows: Iterable[Row],
    table: Iterable[Row] | None = None,
    *,
    before: Iterable[str] = (),
    after: Iterable[str] = (),
) -> None:
    """Write `rows` as JSON or CSV, or `table` with words around it for a reader."""
    if style != "table":
        with nullcontext() if sys.stdout.isatty() else progress_bar("rows"):
            (write_json if style == "json" else write_csv)(rows, sys.stdout)
        notes(after)
        return
    with progress_bar("rows"):
        before, after = list(before), list(after)
        text = format_table(list(rows if table is None else table))
    say(*before, *[""] * bool(before))
    click.echo(text)
    say(*[""] * bool(after), *after)


def pick(rows: Iterable[Row], *keys: str, decimals: Iterable[str] = ()) -> Iterator[Row]:
    """Some columns of each row, with the shares among them to four decimals."""
    for row in rows:
        kept = {key: row[key] for key in keys if key in row}
        yield kept | {key: f"{kept[key]:.4f}" for key in decimals if kept.get(key) is not None}


def small_number(value: float, log10: float, digits: int) -> str:
    """A rate, taken from its logarithm where it underflows."""
    if value > 1e-300 or math.isinf(log10):
        return f"{value:#.{digits}g}"
    if log10 < -1e9:
        return f"10^({log10:.6g})"
    return f"{10 ** (log10 % 1):.3f}e{math.floor(log10)}"


def only_guesses(row: Row) -> bool:
    """Whether the best rule does no better than to call every point the largest class."""
    return row["rule"] == "best" and abs(row["accuracy"] - row["largest_share"]) < 1e-9


def setting_text(row: Row, with_rule: bool) -> str:
    """The hyperparameters to run with, and the rule's threshold or offsets."""
    if with_rule and only_guesses(row):
        return "always the largest class"
    parts = [f"{key} = {row[key]:.6g}" for key in ("alpha", "a", "b") if row.get(key) is not None]
    if row.get("alpha") is None and row.get("e") is not None:
        parts.append(f"e = {row['e']:.6g}")
    elif row.get("alpha") is not None and math.isinf(row["alpha"]):
        parts[0] += " (labels alone)"
    elif row.get("e") is not None and "n_l" not in row and row["theta"] > 0:
        parts[0] += f" or e = {row['e']:.4g}"
    offsets = [
        value for key, value in row.items() if key.startswith("offset_") and value is not None
    ]
    if with_rule and row["rule"] == "best" and row.get("threshold") is not None:
        parts.append(f"threshold = {row['threshold']:.3g}")
    elif with_rule and row["rule"] == "best" and 0 < len(offsets) <= 5:
        parts.append("offsets = " + " ".join(f"{value - max(offsets):.3g}" for value in offsets))
    return ", ".join(parts) or "-"


def rule_notes(rows: Iterable[Row], lopsided: bool) -> list[str]:
    """What it takes to apply the best rule to these rows."""
    found = []
    for row in rows:
        if row["rule"] == "best" and lopsided and not only_guesses(row):
            found.append(_OFFSETS if "offset_1" in row else _THRESHOLD)
        if 0 < (row.get("n_u") or 0) < FEWEST_RESCALED and row["rule"] == "sign":
            found.append(
                f"The best rule needs {FEWEST_RESCALED} unlabelled points; "
                "with fewer it is the sign rule."
            )
    return list(dict.fromkeys(found))


def extension_notes(rows: Iterable[Row]) -> list[str]:
    names = dict.fromkeys(row["method"] for row in rows if row["extension"])
    return [f"The theory of {', '.join(names)} is {EXTENSION}."] if names else []


def require_outputs(
    *pictures: str | None, model: str | None = None, table: str | None = None
) -> None:
    """Refuse, before the work starts, a path that cannot be written, or that is needed as it is."""
    given = click.get_current_context().params
    names = ("file", "graph", "data", "cov", "cov2", "mu1", "mu2", "means", "model")
    inputs = [source for name in names if (source := given.get(name))]
    inputs += [source.rpartition(":")[0] for source in inputs]
    paths = [path for path in (*pictures, model, table) if path is not None]
    for path in paths:
        from ssl_theory.files.paths import require_writable

        if os.path.exists(path) and any(
            os.path.exists(s) and os.path.samefile(s, path) for s in inputs
        ):
            raise InputError(f"Cannot write {path}: it is also an input. Choose another name.")
        if [os.path.realpath(each) for each in paths].count(os.path.realpath(path)) > 1:
            raise InputError(f"Cannot write {path} twice. Give each output its own name.")
        require_writable(path)
        if path == model:
            from ssl_theory.files.models import require_replaceable

            require_replaceable(path)
        elif path != table:
            from ssl_theory.figures.plot import checked_format

            checked_format(path)


def save(plot: Any, *paths: str) -> None:
    for path in paths:
        with progress_bar("files"):
            plot.save(path)
        click.echo(f"Wrote {path}", err=True)


@contextmanager
def trial_options(options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Remove the trial options; yield them as arguments, with a progress bar and any cluster."""
    arguments, address = take(options, "trials", "rng", "workers"), options.pop("dask")
    with ExitStack() as stack:
        if address is not None:
            _connect(address, stack)
        yield arguments | {"progress": stack.enter_context(progress_bar("trials"))}


def _connect(address: str, stack: ExitStack) -> None:
    import joblib

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '`dask` needs the extra: in the checkout, pip install ".[dask]".'
        ) from None
    try:
        stack.enter_context(Client(address, timeout=10))
    except (OSError, ValueError) as error:
        raise InputError(f"`dask`: no scheduler answers at {address!r} ({error}).") from None
    stack.enter_context(joblib.parallel_config(backend="dask", n_jobs=-1))
