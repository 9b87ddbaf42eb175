"""ssl-theory accuracy."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded


@click.command(epilog=opt.SWEEP_HELP)
@opt.sizes
@opt.tuning
@opt.weights
@opt.rule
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
    from ..progress import progress_bar

    plot = options["plot"]
    render.require_outputs(plot)
    setting = take_model(options)
    model = setting.model
    if digits is not None:
        render.show(
            style,
            _to_digits(setting, options, digits, methods),
            after=[setting.description, "These are limits."],
        )
        return
    axes, grid = take_sizes(options)
    single = all(len(values) == 1 for values in axes.values())
    if plot and single:
        raise InputError("`plot` needs a sweep, such as `c_u` 0:10:101.")
    with progress_bar("sizes") as progress:
        found = compare_methods(
            model,
            **grid,
            kernel=setting.kernel,
            rule=options["rule"],
            methods=methods,
            progress=progress,
        )
    if plot:
        from ssl_theory.figures import sweep_plot

        render.save(sweep_plot(found, axes), plot)

    missing = render.missing_rows(found.missing)
    if style != "table":
        render.show(style, found.iter_rows(), after=missing)
    else:
        shown = [name for name in found.predictions if name not in found.repeats]
        extensions = render.extension_notes(
            {"method": m, "extension": found[m].is_extension} for m in shown
        )
        render.show(
            style,
            layout.point_table(found) if single else layout.sweep_table(found, grid),
            before=[" ".join(layout.answer(found))] if single else [],
            after=[setting.description, *layout.remarks(found), *missing, *extensions],
        )
        if single and (confusion := layout.confusion_table(found)):
            render.show(style, confusion, before=["", "Confusion matrix of the best method:"])
    render.notes(layout.unsafe_settings(found))
    if not found.question.sizes.counted:
        render.notes(strain_notes(model, kernel=setting.kernel))


def _to_digits(
    setting: Any, options: dict[str, Any], digits: int, methods: tuple[str, ...]
) -> list[dict[str, Any]]:
    from ssl_theory import InputError

    from ..precise import precise_rows

    if others := set(methods) - {"centered", "bayes"}:
        raise InputError(f"`digits` covers centered and bayes, not `methods` {min(others)}.")
    return [
        {"method": method, "c_l": row["c_l"], "c_u": row["c_u"]}
        | {key: row[f"{method}_{key}"] for key in ("accuracy", "error")}
        | {"gap_to_bayes": gap}
        for row in precise_rows(setting, options, digits)
        for method, gap in {"centered": row["gap_to_bayes"], "bayes": "0"}.items()
        if method in (methods or [method])
    ]
