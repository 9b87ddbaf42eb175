"""ssl-theory continuum."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded
from ..sweeps import NUMBERS
from .figure import draw, outputs

_N = click.option("--n", type=int, help="Number of points.")
_DIM = click.option("--dim", type=int, help="Dimension of the data.")
_EXPONENT = click.option("--exponent", type=float, help="The p of the p-Laplacian, above 1.")
_RADIUS = "Radius of the graph. [default: the recommended one]"
_BASES = (
    "Basis: theorem = proved in the limit (Slepcev's slides); derived = worked out by this "
    "project; heuristic = checked by simulation only; measured = the mean of a few solves; "
    "unconfirmed = recalled or extrapolated."
)


def _required(options: dict[str, Any]) -> dict[str, Any]:
    from ssl_theory import InputError

    given = opt.take(options, "n", "dim", "exponent")
    if len(given) < 3:
        raise InputError("Give `n`, `dim` and `exponent`, such as 1280, 2 and 4.")
    return given


@click.group(invoke_without_command=True, no_args_is_help=True)
@_N
@_DIM
@_EXPONENT
@click.option("--epsilon", type=float, help=_RADIUS)
@click.option(
    "--order", type=float, help="Power of the higher-order model. [default: least above dim/2]"
)
@click.option("--labels", type=int, help="Number of labelled points. [default: 2]")
@click.option("--full", is_flag=True, default=None, help="Show every finding, with its basis.")
@opt.output_format
def continuum(**options: Any) -> None:
    """Will labels survive on a low-dimensional graph?

    Judges n uniform points in the unit cube as well-posed, degenerate or disconnected, and says
    what to use. --full adds the windows for epsilon, and the other models.

    \b
    Examples:
      ssl-theory continuum --n 1280 --dim 2 --exponent 4
      ssl-theory continuum --n 100000 --dim 3 --exponent 2 --epsilon 0.05 --full
      ssl-theory continuum --n 5000 --dim 2 --exponent 2 --labels 100
      ssl-theory continuum simulate --n 1280 --dim 1 --exponent 2 --epsilon 0.01,0.02,0.05
      ssl-theory continuum figure square
    """
    if (command := click.get_current_context().invoked_subcommand) is None:
        _assess(**options)
    elif options.pop("style") != "table" or any(value is not None for value in options.values()):
        raise click.UsageError(f"Put the options after '{command}'.")


@guarded
def _assess(style: str, full: bool | None, **options: Any) -> None:
    from ssl_theory.continuum import assess

    from .. import render
    from ..progress import progress_bar

    given = _required(options) | opt.take(options, "labels")
    with progress_bar("solves") as progress:
        found = assess(**given, **options, progress=progress)
    problem = (
        f"Problem: {given['n']:,} uniform points in the unit cube of dimension {given['dim']}, "
        f"exponent {given['exponent']:g}, {given.get('labels', 2):,} labels."
    )
    if full or style != "table":
        render.show(style, found.to_rows(), before=[found.answer], after=[problem, _BASES])
    else:
        render.say(found.answer, "", f"{problem} --full gives every finding, with its basis.")


@continuum.command(epilog="--epsilon takes a number, a list, or a range START:STOP:COUNT.")
@_N
@_DIM
@_EXPONENT
@click.option("--epsilon", type=NUMBERS, help=_RADIUS)
@click.option(
    "--model",
    "models",
    multiple=True,
    type=click.Choice(["original", "improved", "game"]),
    help="The model to solve; may be repeated. [default: original]",
)
@opt.trials
@opt.output_format
@guarded
def simulate(epsilon: Any, style: str, **options: Any) -> None:
    """Check connectivity, the surviving share and the error on 20 samples.

    \b
    Example:
      ssl-theory continuum simulate --n 1280 --dim 2 --exponent 4 --model original --model game
    """
    import ssl_theory.continuum as library

    from .. import render

    given = _required(options) | opt.take(options, "models")
    with render.trial_options(options) as run:
        found = library.simulate(**given, epsilon=epsilon and epsilon.values(), **run)
    keys = [key for key in found.rows[0] if "standard_error" not in key]
    render.show(
        style, found.rows, render.pick(found.rows, *keys, decimals=keys[2:]), after=found.notes
    )


@continuum.command()
@click.argument("name", type=click.Choice(["line", "square"]))
@_N
@_EXPONENT
@click.option("--epsilon", type=float, help="Radius for the minimisers. [default: the slides']")
@opt.out
@opt.trials
@guarded
def figure(name: str, out: tuple[str, ...], **options: Any) -> None:
    """Draw error against epsilon on the line, or surfaces on the square.

    \b
    Examples:
      ssl-theory continuum figure line --exponent 1.5
      ssl-theory continuum figure square --out spikes.pdf
    """
    paths = outputs(out, f"continuum-{name}.png")
    draw(name, opt.take(options, "n", "exponent", "epsilon"), options, paths)
