"""ssl-theory plan."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded
from ..sweeps import NUMBERS, grid


@click.command(epilog=opt.SWEEP_HELP)
@click.option("--target", type=NUMBERS, help="The accuracy to reach, such as 0.82.")
@opt.sizes
@click.option("--budget", type=NUMBERS, help="The money to spend.")
@click.option("--label-price", type=float, help="The price of one labelled point.")
@click.option("--unlabelled-price", type=float, help="The price of one unlabelled point.")
@opt.rule
@opt.label_noise
@opt.model
@opt.methods(predicted=False)
@opt.plot
@opt.output_format
@guarded
def plan(methods: tuple[str, ...], plot: str | None, style: str, **options: Any) -> None:
    """How much data do I need?

    \b
    Examples:
      ssl-theory plan --target 0.82 --n-u 800                 # the fewest labels
      ssl-theory plan --target 0.82 --n-l 50 --plot plan.png  # the fewest unlabelled points
      ssl-theory plan --target 0.82 --label-price 1 --unlabelled-price 0.5  # the cheapest mix
      ssl-theory plan --budget 500 --label-price 1 --unlabelled-price 0.5   # the best mix
      ssl-theory plan --n-l 50 --n-u 800                      # what one more label is worth
    """
    import ssl_theory as st

    from .. import render
    from ..comparison import is_lopsided
    from ..models import take_model
    from ..progress import progress_bar

    render.require_outputs(plot)
    if options["model"] and _measured(options, methods, plot, style):
        return
    setting = take_model(options)
    model = setting.model
    arguments: dict[str, Any] = grid(
        opt.take(options, "target", "budget", "c_l", "n_l", "c_u", "n_u")
    )[1]
    arguments["label_noise"] = setting.label_noise
    with progress_bar("sizes") as progress:
        found = st.plan(
            model, **arguments, **options, kernel=setting.kernel, methods=methods, progress=progress
        )
        if plot:
            from ssl_theory.figures import plan_plot

            drawn = plan_plot(model, found)
    if plot:
        render.save(drawn, plot)

    rows, after = found.rows, render.missing_rows(found.missing)
    if style != "table":
        render.show(style, rows, after=after)
        return
    if not all(row["reachable"] for row in rows):
        after.append("Where the target is out of reach, accuracy is the most that more data give.")
    after.append(
        "accuracy is the mean of runs, and spread their deviation. label_worth is the number of "
        "unlabelled points that do as much as one more label."
    )
    after += render.rule_notes(rows, is_lopsided(model))
    shares = ["accuracy", "spread"] + ["balanced_accuracy"] * is_lopsided(model)
    keys = ["method", "target", "budget", "n_l", "n_u", *shares, "cost", "label_worth", "setting"]
    table = (
        row
        | {"setting": render.setting_text(row, is_lopsided(model))}
        | {"label_worth": row["label_worth"] and f"{row['label_worth']:.3g}"}
        | {key: "out of reach" for key in ("n_l", "n_u") if row[key] is None}
        for row in rows
    )
    render.show(
        style,
        render.pick(table, *keys, decimals=shares),
        before=[_answer(found)] if len(rows) == len({row["method"] for row in rows}) else [],
        after=[setting.description, *after, *render.extension_notes(rows)],
    )


def _measured(
    options: dict[str, Any], methods: tuple[str, ...], plot: str | None, style: str
) -> bool:
    """Answer from a saved estimate's own curves, if it has them and they can tell."""
    from ssl_theory.estimation.forecasts import forecasts_in
    from ssl_theory.files.models import Saved

    from .. import forecasts, render

    saved, given = Saved.read(options["model"]), opt.take(dict(options), *options)
    if saved.curves is None:
        return False
    if given.keys() - {"n_u"} != {"model", "target", "rule"} or given["rule"] != "best":
        render.notes(
            [
                "Measured curves answer --target, with or without --n-u. "
                "This plan is for the saved Gaussian model."
            ]
        )
        return False
    found = forecasts_in(saved, options["model"])
    asked: dict[str, Any] = grid(opt.take(given, "target", "n_u"))[1]
    table = found.plan(**asked, methods=methods)
    if plot:
        from ssl_theory.figures import forecast_plot

        most = max(row["n_l"] or 0 for row in table.rows)
        render.save(forecast_plot(found.learning_curves(most=most, methods=methods)), plot)
    forecasts.show_plan(style, table)
    return True


def _answer(found: Any) -> str:
    from ..render import only_guesses

    if (best := found.best) is None:
        most = max(found.rows, key=lambda row: row["accuracy"])
        return f"No method reaches it. The most is {most['accuracy']:.4f}, by {most['method']}."
    if only_guesses(best):
        return f"Always call the largest class, which gives {best['accuracy']:.4f}."
    return (
        f"Best method: {best['method']}, with accuracy {best['accuracy']:.4f} from {best['n_l']:,} "
        f"labels and {best['n_u']:,} unlabelled points."
    )
