"""ssl-theory estimate."""

from collections.abc import Iterator
from typing import Any

import click

from .. import options as opt
from ..failures import guarded
from ..sweeps import grid

_SHARES = ("accuracy", "low", "high", "unlabelled_gain", "simulated", "standard_error")


@click.command(epilog=opt.SWEEP_HELP)
@click.argument("file", type=opt.FILE)
@opt.columns
@opt.counts
@opt.priors
@opt.methods()
@click.option("--save", type=opt.FILE, help="Write the model, for --model in other commands.")
@click.option("--check", is_flag=True, help="Also simulate on the labelled rows.")
@opt.trials
@opt.plot
@opt.output_format
@guarded
def estimate(
    file: str,
    methods: tuple[str, ...],
    save: str | None,
    check: bool,
    plot: str | None,
    style: str,
    **options: Any,
) -> None:
    """What should I expect on my own data?

    FILE is a table with one row a point, as text, .npy, .npz or .mat. A row with an empty or NA
    label is unlabelled. Sizes default to the file's own. Forecasts are for the dense kernel
    graph, not for k-NN graphs.

    \b
    Examples:
      ssl-theory estimate pilot.csv --label-column digit
      ssl-theory estimate pilot.csv --n-l 20,50,100 --n-u 5000 --save model.json
      ssl-theory estimate labelled.npz --n-l 40 --n-u 500 --check
    """
    import numpy as np

    import ssl_theory as st

    from .. import render

    render.require_outputs(save, picture=False)
    render.require_outputs(plot)
    data = st.read_dataset(
        file, **opt.take(options, "label_column", "unlabelled", "ignore", "keep")
    )
    priors = options["priors"] and options["priors"].values()
    found = st.estimate_mixture(data, priors=priors, rng=options["rng"] or 0)
    known = len(data.labelled)
    axes = {"n_l": np.array([known]), "n_u": np.array([len(data.features) - known])}
    axes |= grid(opt.take(options, "n_l", "n_u"))[0]
    if plot and max(map(len, axes.values())) == 1:
        raise st.InputError("`plot` needs a sweep, such as `n_l` 10:200:20.")
    n_l, n_u = np.ix_(*axes.values())
    forecast = found.forecast(n_l=n_l, n_u=n_u, methods=methods)
    rows = forecast.rows
    after = list(_advice(found, rows))
    if check:
        with render.trial_options(options) as run:
            after += _add_check(found, rows, n_l, n_u, run)
    if save:
        st.save_model(found.model, save, classes=found.classes)
        click.echo(f"Wrote {save}", err=True)
    if plot:
        from ssl_theory.figures import forecast_plot

        render.save(forecast_plot(forecast), plot)

    shown = ", ".join(f"{row['class']} ({row['labels']})" for row in found.to_rows())
    before = [
        f"Data: {len(data.features):,} rows of {found.model.p:,} features.",
        f"Labelled rows by class: {shown}.",
    ]
    after += render.extension_notes(rows)
    keys = [key for key in rows[0] if key not in ("beta", "unlabelled_helps", "extension")]
    render.show(style, rows, render.pick(rows, *keys, decimals=_SHARES), before=before, after=after)
    render.notes(forecast.notes)


def _advice(found: Any, rows: list[dict[str, Any]]) -> Iterator[str]:
    yield "low and high bound a 90% interval."
    yield "Forecasts are for the dense kernel, not for k-NN graphs."
    yield (
        f"Kernel: exp(-{found.beta:.6g} |x - x'|^2/p) with p = {found.model.p}, on the features as "
        "they are; whitening uses the linear kernel."
    )
    tuned = [row for row in rows if row["alpha"] is not None and row["n_u"]]
    if tuned:
        best = max(tuned, key=lambda row: row["unlabelled_gain"])
        gain = f"{100 * best['unlabelled_gain']:.1f} points"
        where = f"at n_l = {best['n_l']}, n_u = {best['n_u']}"
        if best["unlabelled_helps"]:
            yield f"Unlabelled data will help: the {best['method']} method gains {gain} {where}."
        else:
            yield f"Unlabelled data will not help these methods: the largest gain is {gain}."


def _add_check(
    found: Any, rows: list[dict[str, Any]], n_l: Any, n_u: Any, run: dict[str, Any]
) -> list[str]:
    """Add simulated accuracies, shrinking the sizes where there are too few labelled rows."""
    known, (labels, points) = len(found.dataset.labelled), found.feasible(n_l, n_u)
    fits = (labels == n_l) & (points == n_u)
    methods = list(dict.fromkeys(row["method"] for row in rows))
    simulation = found.check(n_l=labels, n_u=points, methods=methods, **run)
    for row, each in zip(rows, simulation.agreements, strict=True):
        if not fits.all():
            row |= {"check_n_l": each.n_l, "check_n_u": each.n_u, "check_forecast": each.theory}
        row |= {"simulated": each.simulated, "standard_error": each.standard_error}
    if fits.all():
        return []
    return [
        f"Only {known} rows are labelled, so the simulation ran at check_n_l and check_n_u. "
        "Compare it with check_forecast, the forecast at those sizes."
    ]
