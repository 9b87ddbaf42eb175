"""ssl-theory accuracy."""

import math
from typing import Any

import click

from .. import options as opt
from ..failures import guarded


@click.command(epilog=opt.SWEEP_HELP)
@opt.sizes
@opt.tuning
@opt.weights
@opt.rule
@opt.label_noise
@opt.model
@opt.methods()
@opt.digits
@opt.plot
@opt.output_format
@guarded
def accuracy(methods: tuple[str, ...], digits: int | None, style: str, **options: Any) -> None:
    """How accurate is each method, and which alpha should I use?

    The sizes, --mu-norm, --rho1, --p, --label-noise and the parameter of --cov can all be swept.
    Over two of them, --plot draws a phase diagram.

    \b
    Examples:
      ssl-theory accuracy --c-l 2 --c-u 8
      ssl-theory accuracy --n-l 50 --n-u 2000 --p 300 --cov toeplitz:0.4
      ssl-theory accuracy --c-l 1,2 --c-u 0:10:101 --plot sweep.png
      ssl-theory accuracy --c-l 0.5 --c-u 0.1:30:60:log --mu-norm 0.2:2:60 --plot phases.png
      ssl-theory accuracy --c-l 1 --c-u 4 --cov toeplitz:0:0.9:10 --label-noise 0.1
      ssl-theory accuracy --c-l 1 --c-u 6 --classes 3 --mu-norm 1.5
      ssl-theory accuracy --c-l 2 --c-u 8 --digits 40
    """
    from ssl_theory import InputError, strain_notes, sweep

    from .. import comparison as layout
    from .. import render
    from ..models import take_model, take_sizes
    from ..progress import progress_bar
    from ..sweeps import MAX_POINTS

    plot = options["plot"]
    render.require_outputs(plot)
    setting = take_model(options, may_sweep=digits is None)
    if digits is not None:
        rows = _to_digits(setting, options, digits, methods)
        render.show(style, rows, after=[setting.description, "These are limits."])
        return
    axes = take_sizes(options)[0] | setting.swept
    if (points := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise InputError(f"The sweep has {points:,} points, and the limit is {MAX_POINTS:,}.")
    if plot and points == 1:
        raise InputError("`plot` needs a sweep, such as `c_u` 0:10:101.")
    asked: dict[str, Any] = {"label_noise": setting.label_noise, "rule": options["rule"]} | axes
    with progress_bar("steps") as progress:
        found = sweep(
            setting.build, **asked, kernel=setting.kernel, methods=methods, progress=progress
        )
        first, after = (
            found.parts[0].comparison,
            [*layout.bound_notes(found), *layout.missing(found)],
        )
        before = [" ".join(layout.answer(first))] if points == 1 and style == "table" else []
        if plot:
            from ssl_theory.figures import sweep_plot

            drawn = sweep_plot(found)
    if plot:
        render.save(drawn, plot)

    if style != "table":
        render.show(style, found.iter_rows(), after=after)
    else:
        extensions = render.extension_notes(
            {"method": name, "extension": at.is_extension}
            for part in found.parts
            for name, at in part.comparison.predictions.items()
            if name not in found.repeats
        )
        render.show(
            style,
            layout.point_table(first) if points == 1 else layout.sweep_table(found),
            before=before,
            after=[setting.description, *layout.remarks(found), *after, *extensions],
        )
        if points == 1 and (confusion := layout.confusion_table(first)):
            render.show(style, confusion, before=["", "Confusion matrix of the best method:"])
    render.notes(layout.unsafe_settings(found))
    if not (first.question.sizes.counted or setting.swept):
        render.notes(strain_notes(setting.model, kernel=setting.kernel))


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
