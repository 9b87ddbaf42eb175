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
@opt.model
@opt.methods()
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
    from ..models import take_model

    render.require_outputs(plot)
    setting = take_model(options)
    model = setting.model
    arguments: dict[str, Any] = grid(
        opt.take(options, "target", "budget", "c_l", "n_l", "c_u", "n_u")
    )[1]
    found = st.plan(model, **arguments, **options, kernel=setting.kernel, methods=methods)
    if plot:
        from ssl_theory.figures import plan_plot

        render.save(plan_plot(model, found, kernel=setting.kernel), plot)

    rows = found.rows
    after = render.missing_rows(found.missing)
    if not all(row["reachable"] for row in rows):
        after.append(
            "Where the target is unreachable, accuracy is the ceiling with unlimited data of the "
            "kind sought."
        )
    if model.n_classes == 2 and abs(model.priors[0] - 0.5) > 0.1:
        after.append(
            "Plans are for the sign rule. With priors so unequal, another threshold does better; "
            "the accuracy command shows by how much."
        )
    if style == "table":
        after.append(
            "label_worth is the number of unlabelled points that do as much as one more label."
        )
        after += render.extension_notes([row["method"] for row in rows], model.n_classes)
    table = render.pick(
        rows, *(key for key in rows[0] if key != "extension"), decimals=["accuracy"]
    )
    render.show(style, rows, table, before=[setting.description], after=after)
    fewest = min((row["n_l"] for row in rows if row["reachable"]), default=None)
    render.notes(st.strain_notes(model, n_l=fewest, kernel=setting.kernel))
