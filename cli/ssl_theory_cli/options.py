"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeAlias

import click

from .sweeps import COUNTS, NUMBERS, SweepType

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]
FILE = click.Path(dir_okay=False, allow_dash=True)


def _together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


counts = _together(
    click.option("--n-l", type=COUNTS, help="Number of labelled points."),
    click.option("--n-u", type=COUNTS, help="Number of unlabelled points."),
)
sizes = _together(
    click.option("--c-l", type=NUMBERS, help="Labelled points per dimension, n_l/p."),
    click.option("--c-u", type=NUMBERS, help="Unlabelled points per dimension, n_u/p."),
    counts,
)
tuning = _together(
    click.option(
        "--e", type=NUMBERS, help="Run the centered method at this norm. [default: the best]"
    ),
    click.option("--theta", type=NUMBERS, help="Or at this theta, from 0 to below 1."),
    click.option("--alpha", type=SweepType(infinite=True), help="Or at this alpha."),
)
weights = _together(
    click.option("--a", type=NUMBERS, help="Run ridge and quadratic at this weight on the labels."),
    click.option("--b", type=NUMBERS, help="And quadratic at this weight on the other points."),
)
rule = click.option(
    "--rule",
    type=click.Choice(["best", "sign"]),
    default="best",
    show_default=True,
    help="The decision rule: the one that respects the priors, or the paper's.",
)
label_noise = click.option(
    "--label-noise", type=NUMBERS, help="The chance that a given label is wrong. [default: 0]"
)
header = click.option(
    "--header",
    type=bool,
    metavar="yes|no",
    help="Whether a file's first row holds names, if unclear.",
)
graph = _together(
    click.option("--graph", type=FILE, help="An edge list or a matrix, in place of the features."),
    click.option(
        "--first-node", type=click.IntRange(0, 1), help="What the edges count from, if unclear."
    ),
)
priors = click.option("--priors", type=NUMBERS, help="Shares of all classes, such as 0.2,0.3,0.5.")
model = _together(
    click.option("--p", type=COUNTS, help="Dimension. [default: 100, or that of the files]"),
    click.option("--mu-norm", type=NUMBERS, help="Norm of each class mean. [default: 1]"),
    click.option("--rho1", type=NUMBERS, help="Share of class 1. [default: 0.5]"),
    click.option(
        "--cov",
        help="identity, a variance, toeplitz:0.1, power:1, spike:5, or a file. [default: identity]",
    ),
    click.option("--cov2", help="Covariance of class 2, if it differs."),
    click.option("--mu1", type=FILE, help="Mean of class 1."),
    click.option("--mu2", type=FILE, help="Mean of class 2."),
    click.option("--classes", type=int, help="Number of classes, equally far apart. [default: 2]"),
    click.option("--means", type=FILE, help="Means of any number of classes, one a row."),
    header,
    click.option(
        "--row-names",
        type=bool,
        metavar="yes|no",
        help="Whether its first column does, if unclear.",
    ),
    priors,
    click.option("--model", type=FILE, help="A model saved by estimate --save."),
    click.option(
        "--kernel", help="default (exp(-2u/tau)), gaussian:BETA (exp(-BETA u)), or linear."
    ),
)


class MethodName(click.Choice):
    """The registry's names, looked up on use so that listing the commands loads no library."""

    case_sensitive = True

    def __init__(self, *, predicted: bool, also: tuple[str, ...] = ()) -> None:
        self.predicted, self.also = predicted, also

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        from ssl_theory import METHODS

        return self.also + tuple(
            name for name, each in METHODS.items() if each.predict or not self.predicted
        )


def methods(*, predicted: bool = True) -> Decorator:
    """--method, among those that have a theory or among all."""
    return click.option(
        "--method",
        "methods",
        multiple=True,
        type=MethodName(predicted=predicted),
        help="Only this method; may be repeated.",
    )


output_format = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "json", "csv"]),
    default="table",
    show_default=True,
)
digits = click.option(
    "--digits", type=int, help="Give the Bayes bound and its centered twin to this many digits."
)
plot = click.option(
    "--plot", type=FILE, help="Draw to this PNG, PDF or SVG file; CSV for its numbers."
)
out = click.option(
    "--out",
    type=FILE,
    multiple=True,
    help="A PNG, PDF or SVG file, or CSV for the numbers; may be repeated.",
)
seed = click.option("--seed", "rng", type=click.IntRange(min=0), help="Random seed. [default: 0]")
trials = _together(
    click.option("--trials", type=int, help="Trials at each point."),
    seed,
    click.option("--workers", type=int, help="Processes. [default: all cores for a long run]"),
    click.option("--dask", metavar="ADDRESS", help="Run the trials on this Dask scheduler."),
)
label_columns = _together(
    click.option(
        "--label-column", help="Heading, position from 1, 'last', or array name of the classes."
    ),
    click.option("--unlabelled", help="A label that means unknown, besides an empty one and NA."),
    click.option(
        "--ignore", multiple=True, help="A column that is not a feature; may be repeated."
    ),
    click.option("--keep", multiple=True, help="A column that looks like an id, but is a feature."),
)
columns = _together(label_columns, header)

DATA_HELP = (
    "FILE has one row a point: text, Excel, Parquet, ARFF, libsvm, .npy, .npz or .mat, gzipped or "
    "not; - is standard input. A row with an empty or NA label is unlabelled."
)
SWEEP_HELP = (
    "Ratios ask for the limit, and counts for that size. "
    "Sizes take a number, a list 1,2,4, or a range START:STOP:COUNT such as 0:10:101 "
    "(add :log for even ratios). Several lists give every combination."
)


def take(options: dict[str, Any], *names: str) -> dict[str, Any]:
    """Remove these options, and return those that were given."""
    taken = {name: options.pop(name, None) for name in names}
    return {name: value for name, value in taken.items() if value not in (None, ())}
