"""From the data options to a data set, and the lines that say what was read."""

from typing import Any

import ssl_theory as st
from ssl_theory.files.dataset import Dataset

from . import render
from .options import take
from .progress import progress_bar

COLUMNS = ("label_column", "unlabelled", "ignore", "keep", "header")
_MOST_CLASSES_SHOWN = 12


def take_data(options: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """Remove the data options; return the data set, and the graph and priors that go with it."""
    given, first = take(options, "graph", "priors"), take(options, "first_node")
    with progress_bar("files"):
        data = st.read_dataset(options.pop("file"), **take(options, *COLUMNS))
        if "graph" in given:
            given["graph"] = st.read_graph(given["graph"], data, **first)
    rows, columns = data.features.shape
    if "priors" in given:
        given["priors"] = given["priors"].values()
    what = (
        f"and {given['graph'].nnz // 2:,} edges" if "graph" in given else f"of {columns:,} features"
    )
    counts = [f"{name} ({(data.codes == k).sum()})" for k, name in enumerate(data.classes.tolist())]
    shown = ", ".join(counts[:_MOST_CLASSES_SHOWN]) + ", ..." * (len(counts) > _MOST_CLASSES_SHOWN)
    render.say(
        f"Data: {rows:,} rows {what}; {len(data.labelled):,} labels in "
        f"{len(counts)} classes: {shown}.",
        err=True,
    )
    render.notes(() if "graph" in given else data.notes)
    return data, given
