"""ssl-theory simulate."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded

_SHARES = ("theory", "simulated", "standard_error", "spread", "limit")


@click.command(epilog=opt.SWEEP_HELP)
@opt.sizes
@opt.tuning
@opt.weights
@opt.rule
@click.option(
    "--oracle",
    is_flag=True,
    help="Tune alpha and a on each trial's true classes, as the paper does.",
)
@opt.label_noise
@opt.model
@opt.methods(predicted=False)
@opt.trials
@opt.plot
@opt.output_format
@guarded
def simulate(
    methods: tuple[str, ...], oracle: bool, plot: str | None, style: str, **options: Any
) -> None:
    """Does a real run agree with the prediction?

    Runs 50 trials by default, with hyperparameters from the theory. --plot draws the scores
    under the predicted Gaussians, or the accuracies along a sweep.

    \b
    Examples:
      ssl-theory simulate --c-l 2 --c-u 8
      ssl-theory simulate --n-l 100 --n-u 400 --cov toeplitz:0.1 --trials 200 --plot scores.png
      ssl-theory simulate --c-l 2 --c-u 2,4,8 --method centered --oracle
    """
    import ssl_theory as st

    from .. import render
    from ..models import take_model, take_sizes

    render.require_outputs(plot)
    setting = take_model(options)
    axes, grid = take_sizes(options)
    swept = [(name, values) for name, values in axes.items() if len(values) > 1]
    if plot and len(swept) > 1:
        raise st.InputError("`plot` draws a simulation along one option; sweep only one.")
    arguments: dict[str, Any] = {"kernel": setting.kernel, "methods": methods, "oracle": oracle}
    arguments |= grid | {"rule": options["rule"], "label_noise": setting.label_noise}
    with render.trial_options(options) as run:
        found = st.simulate(setting.model, **arguments, **run)
    if plot:
        from ssl_theory.figures import simulation_plot

        render.save(simulation_plot(found, swept[0] if swept else None), plot)

    rows = found.to_rows()
    after = render.missing_rows(found.missing)
    if oracle:
        after.append(
            "Oracle rows are tuned on the true classes, which flatters them; theory is not."
        )
    if style == "table":
        after += [
            f"The {name} row is simulated by {st.METHODS[name].solver_label.lower()}."
            for name in found
            if st.METHODS[name].solver_label != st.METHODS[name].label
        ]
        after += render.extension_notes(rows)
        after += [
            f"{rows[0]['trials'] + rows[0]['failed']} trials a row. theory is the mean to "
            "expect at this size, and spread the deviation of single runs.",
            setting.description,
        ]
    after += [
        f"{row['method']} at n_l = {row['n_l']}, n_u = {row['n_u']}: {row['failed']} "
        "trial(s) refused the setting or did not settle, and are left out."
        for row in rows
        if row["failed"]
    ]
    gap = max(
        (abs(r["theory"] - r["simulated"]) for r in rows if r["theory"] is not None), default=None
    )
    before = (
        [] if gap is None else [f"Theory and simulation differ by at most {100 * gap:.1f} points."]
    )
    if unsafe := [row["method"] for row in rows if row["failed"] > 0.02 * row["trials"] + 1]:
        before.append(f"But many trials of {', '.join(dict.fromkeys(unsafe))} failed; see below.")
    keys = ("method", "n_l", "n_u", *_SHARES, "tuning", "alpha_theory", "alpha_simulated")
    render.show(style, rows, render.pick(rows, *keys, decimals=_SHARES), before=before, after=after)
    if style == "table" and not swept:
        scores = (
            {"method": row["method"], "class": k}
            | {
                f"{name}_{side}": row[f"{name}_{k}_{side}"]
                for name in ("mean", "variance")
                for side in _SHARES[:2]
            }
            for row in rows
            for k in range(1, setting.model.n_classes + 1)
        )
        render.show(
            style,
            scores,
            before=["", "Scores, with each run brought to the predicted mean square:"],
        )
