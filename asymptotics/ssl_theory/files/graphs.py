"""A user's graph, from an edge list or a matrix."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from .._internal import checks as check
from .._internal.arrays import Array
from ..errors import InputError
from . import binary
from .arrays import COLUMNAR, pick, read_frame
from .classes import tidy
from .columns import ID_NAME, numbers
from .dataset import Dataset
from .paths import PathLike, reading
from .sources import ARRAYS, Source
from .text import parse_table

_ROLES = [
    re.compile(names) for names in ("source|src|from|node_?1", "target|dst|to|node_?2", "weights?")
]


def read_graph(
    source: PathLike, nodes: Dataset, *, first_node: int | None = None, header: bool | None = None
) -> sparse.csr_array:
    """The symmetric weights in a file: an edge list, a matrix, or Matrix Market's .mtx.

    Parameters
    ----------
    source : path
        An edge list has two columns of nodes, and may have a third of weights. Under the headings
        source, target and weight, they may stand anywhere.
    nodes : Dataset
        The rows. Edges name them by their id column if they have one, or else by position.
    first_node : {0, 1}, optional
        The position of the first row, where the edges do not show it.
    header : bool, optional
        Whether the first line holds names, where it could be read both ways.

    Returns
    -------
    sparse matrix
    """
    with reading(source):
        file, count = Source.of(source), nodes.features.shape[0]
        if file.suffix == ".mtx":
            from scipy.io import mmread

            with binary.opened(file) as stream:
                content = mmread(stream)
        elif file.suffix in ARRAYS:
            content = pick(binary.read_variables(file), file.name, 2)
        else:
            content = _named_edges(file, nodes, header)
            if isinstance(content, tuple):
                return as_graph(content[0], count, first_node=0)
        return as_graph(content, count, first_node=first_node)


def _named_edges(file: Source, nodes: Dataset, header: bool | None) -> Array | tuple[Array]:
    """The table's numbers; in a tuple if its nodes were found among the rows' ids."""
    import pandas as pd

    if file.suffix in COLUMNAR:
        frame = read_frame(file, header)
    else:  # NetworkX ends each line with a dictionary
        text = re.sub(
            r"(?m) \{(?:.*'weight': ([\d.e+-]+))?.*\}\s*$", lambda m: f" {m[1] or 1}", file.text()
        )
        frame = parse_table(text, header)
        if frame.shape[1] == 1:  # names with only blanks between them
            frame = parse_table(text, bool(header)).iloc[:, 0].astype(str).str.split(expand=True)
    headings = [str(name).strip().casefold() for name in frame.columns]
    roles = [[j for j, name in enumerate(headings) if role.fullmatch(name)] for role in _ROLES]
    if len(roles[0]) == len(roles[1]) == 1:
        others = [
            j
            for j, name in enumerate(headings)
            if j not in roles[0] + roles[1] and not ID_NAME.fullmatch(name)
        ]
        weights = roles[2] or [j for j in others if frame.dtypes.iloc[j].kind in "iuf"]
        if len(weights) > 1:
            raise InputError("Several columns could be the weights. Head the right one 'weight'.")
        frame = frame.iloc[:, roles[0] + roles[1] + weights]
    elif frame.shape[1] > 2 and frame.attrs.get("headed") and frame.columns[0] == "":
        frame = frame.iloc[:, 1:]  # pandas' or R's row numbers
    if nodes.row_names is None or frame.shape[1] > 3:
        return numbers(frame)

    def spelled(values: Any) -> list[str]:
        return [re.sub(r"^0+(?=\d+$)", "", tidy(str(value)).removesuffix(".0")) for value in values]

    if not (ids := pd.Index(spelled(nodes.row_names))).is_unique:
        raise InputError("The rows' id column repeats a name, so the edges cannot refer to it.")
    ends = np.column_stack(
        [ids.get_indexer(spelled(frame.iloc[:, j])) for j in range(min(2, frame.shape[1]))]
    )
    start = int(
        (ends[0] < 0).all() and not frame.attrs.get("headed") and header is None
    )  # a header
    if len(lost := np.argwhere(ends[start:] < 0)):
        i, j = lost[0] + [start, 0]
        raise InputError(
            f"Row {frame.index[i]} names the node {str(frame.iloc[i, j])!r}, which is "
            "not in the rows' id column."
        )
    more = [numbers(frame.iloc[start:, 2:])] if frame.shape[1] > 2 else []
    return (np.hstack([ends[start:], *more]),)


def as_graph(graph: Any, nodes: int, *, first_node: int | None = 0) -> sparse.csr_array:
    """Symmetric weights from a matrix or an edge list. An edge given both ways takes the larger."""
    if not sparse.issparse(graph):
        graph = check.matrix("graph", graph)
    if (
        not sparse.issparse(graph)
        and graph.shape != (nodes, nodes)
        and graph.shape[1] not in (2, 3)
        and len(graph) == 2
    ):
        graph = graph.T  # edges as two rows
    if graph.shape == (nodes, nodes):
        weights = check.matrix("graph", sparse.csr_array(graph), keep_sparse=True)
    elif not sparse.issparse(graph) and graph.shape[1] in (2, 3):
        weights = _from_edges(graph, nodes, first_node)
    else:
        raise InputError(
            f"`graph` must be a {nodes} x {nodes} matrix, or a list of edges in 2 or 3 columns; "
            f"got shape {graph.shape}."
        )
    check.require("graph", weights.data, weights.data >= 0, "have no negative weight")
    weights = sparse.csr_array(weights.maximum(weights.T))
    weights = sparse.csr_array(weights - sparse.diags_array(weights.diagonal()))
    if not weights.count_nonzero():
        raise InputError("`graph` has no edge between two rows.")
    return weights / weights.max()


def _from_edges(edges: Array, nodes: int, first: int | None) -> sparse.csr_array:
    whole = (edges[:, :2] % 1 == 0) & (edges[:, :2] >= 0)
    check.require("graph", edges[:, :2], whole, "have whole node numbers in its first two columns")
    ends = check.counts("graph", edges[:, :2])
    if first is None:
        if ends.min() > 0 and ends.max() < nodes:
            raise InputError("Its nodes could count from 0 or from 1. Say which with `first_node`.")
        first = int(ends.min() > 0)
    rule = f"name nodes from {first} to {nodes - 1 + first}, one for each row"
    check.require("graph", ends, (ends >= first) & (ends < nodes + first), rule)
    weights = edges[:, 2] if edges.shape[1] == 3 else np.ones(len(edges))
    order = np.argsort(-weights, kind="stable")
    kept = order[np.unique((ends[order] - first) @ [nodes, 1], return_index=True)[1]]  # no repeats
    check.require("graph", weights, weights >= 0, "have no negative weight")
    return sparse.csr_array((weights[kept], tuple((ends[kept] - first).T)), (nodes, nodes))
