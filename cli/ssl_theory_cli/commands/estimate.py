"""ssl-theory estimate."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded
from ..sweeps import NUMBERS, grid


@click.command(epilog=opt.DATA_HELP)
@click.argument("file", type=opt.FILE)
@opt.columns
@opt.graph
@opt.counts
@click.option("--target", type=NUMBERS, help="Give the labels needed for this accuracy.")
@opt.priors
@opt.methods(predicted=False)
@click.option("--save", type=opt.FILE, help="Write the estimate, for --model in other commands.")
@click.option("--check", is_flag=True, help="Also run the methods, and count their mistakes.")
@click.option("--trials", type=int, help="Runs for --check. [default: 20]")
@opt.seed
@opt.plot
@opt.output_format
@guarded
def estimate(
    methods: tuple[str, ...],
    save: str | None,
    check: bool,
    plot: str | None,
    style: str,
    **options: Any,
) -> None:
    """Which method suits my data, and how accurate will it be?

    Sizes default to the file's own: its labels, and the rest of its rows.

    \b
    Examples:
      ssl-theory estimate pilot.csv --label-column digit
      ssl-theory estimate pilot.csv --n-l 40,400 --plot curves.png
      ssl-theory estimate pilot.csv --target 0.9 --save model.json
      ssl-theory estimate nodes.csv --graph edges.csv --check
    """
    import numpy as np

    import ssl_theory as st

    from .. import forecasts, render
    from ..data import take_data
    from ..progress import progress_bar

    render.require_outputs(plot, model=save)
    asked: dict[str, Any] = grid(opt.take(options, "target", "n_l", "n_u"))[1]
    if "target" in asked and (check or "n_l" in asked):
        raise st.InputError("`target` finds the number of labels, so it takes no `n_l` or `check`.")
    data, given = take_data(options)
    runs = opt.take(options, "trials", "rng")
    with progress_bar("steps") as progress:
        found = st.estimate_mixture(
            data, **given, methods=methods, rng=runs.get("rng", 0), progress=progress
        )
        if "target" in asked:
            table = found.plan(**asked, methods=methods)
        elif check:
            table = found.check(**asked, methods=methods, **runs)
        else:
            table = found.forecast(**asked, methods=methods)
        if save:
            found.save(save)
    if save:
        click.echo(f"Wrote {save}", err=True)
    if plot:
        from ssl_theory.figures import forecast_plot

        most = max(row["n_l"] or 0 for row in table.rows)
        along_rows = "target" not in asked and "n_u" in asked and asked["n_u"].size > 1
        curves = (
            table
            if along_rows
            else found.learning_curves(most=most, methods=methods, checked=table)
        )
        render.save(forecast_plot(curves), plot)
    share = max(given.get("priors", np.bincount(data.codes) / len(data.codes)))
    if "target" in asked:
        forecasts.show_plan(style, table, share)
    else:
        forecasts.show_forecast(style, table, found, share)
