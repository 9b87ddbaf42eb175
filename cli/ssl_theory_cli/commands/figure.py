"""ssl-theory figure."""

import inspect
import os
from typing import Any

import click

from .. import options as opt
from ..failures import guarded
from ..sweeps import NUMBERS


@click.command()
@click.argument("number", type=click.IntRange(1, 8))
@opt.out
@click.option(
    "--theory-only", is_flag=True, default=None, help="Figure 2 at once, with no simulation."
)
@click.option(
    "--oracle",
    is_flag=True,
    default=None,
    help="Tune Figure 2 on the true classes, as the paper does.",
)
@click.option("--c-l", type=float, help="Labelled points per dimension, for Figures 2 and 6.")
@click.option("--data", type=opt.FILE, help="Labelled images or features, for Figures 3 to 5.")
@opt.label_columns
@click.option(
    "--group", "groups", multiple=True, help="Classes of one column, such as 3,5; may be repeated."
)
@click.option("--n-l", type=int, help="Number of labels, for Figures 3 to 5.")
@click.option("--snr-db", type=NUMBERS, help="Noise levels. [default: -5,-10 in Figure 4]")
@opt.model
@opt.trials
@guarded
def figure(number: int, out: tuple[str, ...], **options: Any) -> None:
    """Draw one of the paper's figures, or export its numbers.

    \b
      1  accuracy against theta           5  accuracy on your features
      2  accuracy against c_u             6  centered method against Bayes
      3  distances and accuracy on data   7  three methods against their hyperparameters
      4  the same with added noise        8  g(q)

    Figures 1, 2, 6 and 7 take other models. The default output is figure-NUMBER.png.

    \b
    Examples:
      ssl-theory figure 2 --theory-only
      ssl-theory figure 2 --out figure.pdf --out numbers.csv
      ssl-theory figure 1 --cov toeplitz:0.3 --out theta.svg
      ssl-theory figure 3 --data digits.npz --group 4,9
    """
    import ssl_theory as st

    from .. import render
    from ..models import take_model

    paths = outputs(out, f"figure-{number}.png")
    chosen_kernel = options["kernel"] is not None
    header = {"header": options["header"]}
    setting = take_model(options)
    arguments = opt.take(options, "theory_only", "oracle", "c_l", "n_l", "data", "groups", "snr_db")
    arguments |= {} if setting.is_default else {"model": setting.model}
    arguments |= {"kernel": setting.kernel} if chosen_kernel else {}
    columns = opt.take(options, "label_column", "unlabelled", "ignore", "keep")
    if number in (3, 4, 5):
        if "data" not in arguments:
            raise st.InputError(f"Figure {number} is drawn from your own data; give `data` FILE.")
        arguments["data"] = st.read_dataset(arguments["data"], **columns, **header)
        render.notes(arguments["data"].notes)
        arguments["groups"] = [
            [name.strip() for name in g.split(",")] for g in arguments.get("groups", ())
        ]
        if "snr_db" in arguments:
            arguments["snr_db"] = arguments["snr_db"].values().tolist()
    else:
        arguments |= columns
    draw(number, arguments, options, paths)


def outputs(given: tuple[str, ...], default: str) -> tuple[str, ...]:
    """The paths to write. A file that the user did not name is never replaced."""
    from ssl_theory import InputError

    from .. import render

    if not given and os.path.lexists(default):
        raise InputError(f"{default} exists. Name it, or another file, with `out`.")
    render.require_outputs(*given or [default])
    return given or (default,)


def draw(
    name: int | str, arguments: dict[str, Any], options: dict[str, Any], paths: tuple[str, ...]
) -> None:
    """Make and save a figure, refusing any option that it would ignore."""
    from ssl_theory import InputError
    from ssl_theory.figures import FIGURES

    from .. import render

    accepted = inspect.signature(FIGURES[name]).parameters
    with render.trial_options(options) as run:
        for unused in (arguments | run).keys() - accepted.keys() - {"progress", "rng", "workers"}:
            what = "a model" if unused == "model" else f"`{unused}`"
            raise InputError(f"Figure {name} does not take {what}.")
        plot = FIGURES[name](**arguments, **{key: run[key] for key in run.keys() & accepted.keys()})
    render.save(plot, *paths)
