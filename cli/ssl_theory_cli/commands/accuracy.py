"""ssl-theory accuracy."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded


@click.command(epilog=opt.SWEEP_HELP)
@opt.sizes
@opt.tuning
@opt.model
@opt.methods()
@opt.digits
@opt.plot
@opt.output_format
@guarded
def accuracy(methods: tuple[str, ...], digits: int | None, style: str, **options: Any) -> None:
    """How accurate is each method, and which alpha should I use?

    \b
    Examples:
      ssl-theory accuracy --c-l 2 --c-u 8
      ssl-theory accuracy --n-l 50 --n-u 2000 --p 300 --cov toeplitz:0.4
      ssl-theory accuracy --c-l 1,2 --c-u 0:10:101 --plot sweep.png
      ssl-theory accuracy --c-l 1 --c-u 6 --classes 3 --mu-norm 1.5
      ssl-theory accuracy --c-l 2 --c-u 8 --digits 40
    """
    from ssl_theory import InputError, compare_methods, strain_notes

    from .. import comparison as layout
    from .. import render
    from ..models import take_model, take_sizes

    plot = options["plot"]
    render.require_outputs(plot)
    setting = take_model(options)
    model = setting.model
    if digits is not None:
        render.show(style, _to_digits(setting, options, digits), before=[setting.description])
        return
    axes, grid = take_sizes(options)
    single = all(len(values) == 1 for values in axes.values())
    if plot and single:
        raise InputError("`plot` needs a sweep, such as `c_u` 0:10:101.")
    found = compare_methods(model, **grid, kernel=setting.kernel, methods=methods)
    if plot:
        from ssl_theory.figures import sweep_plot

        render.save(sweep_plot(found, axes), plot)

    before, after, counts = [setting.description], render.missing_rows(found.missing), {}
    if single:
        c_l, c_u = (ratio.item() for ratio in next(iter(found.predictions.values())).sizes.values())
        counts = {"n_l": c_l * model.p, "n_u": c_u * model.p}
        before.append(
            f"Data: c_l = {c_l:g} ({counts['n_l']:g} labelled points), "
            f"c_u = {c_u:g} ({counts['n_u']:g} unlabelled points)."
        )
        after = [*layout.advice(found, tuned=len(axes) > 2), *after]
    table = (
        layout.point_table(found, setting) if single else layout.sweep_table(found, setting, grid)
    )
    if style == "table":
        after += render.extension_notes(found.predictions, model.n_classes)
    render.show(style, found.iter_rows(), table, before=before, after=after)
    if single and style == "table" and (confusion := layout.confusion_table(found)):
        render.show(style, confusion, before=["", "Confusion matrix of the best method:"])
    render.notes(strain_notes(model, **counts, kernel=setting.kernel))


def _to_digits(setting: Any, options: dict[str, Any], digits: int) -> list[dict[str, Any]]:
    from ..precise import precise_rows

    return [
        {"method": method, "c_l": row["c_l"], "c_u": row["c_u"]}
        | {key: row[f"{method}_{key}"] for key in ("accuracy", "error")}
        | {"gap_to_bayes": gap}
        for row in precise_rows(setting, options, digits)
        for method, gap in {"centered": row["gap_to_bayes"], "bayes": "0"}.items()
    ]
