"""ssl-theory table."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded


@click.command()
@click.argument("number", type=click.Choice(["1"]))
@opt.out
@opt.trials
@opt.output_format
@guarded
def table(number: str, out: tuple[str, ...], style: str, **options: Any) -> None:
    """Reproduce the paper's Table 1: four methods on block models.

    \b
    Examples:
      ssl-theory table 1
      ssl-theory table 1 --trials 100 --out table.csv --out table.pdf
    """
    from ssl_theory.figures import table_1, table_1_plot

    from .. import render

    render.require_outputs(*out)
    with render.trial_options(options) as run:
        found = table_1(**run)
    render.save(table_1_plot(found), *out)
    lines: dict[tuple[int, float], dict[str, Any]] = {}
    for row in found.rows:
        first = {
            "case": row["case"],
            "labelled": f"{row['labelled_share']:.0%}",
            "bayes": f"{row['bayes']:.3f}",
        }
        line = lines.setdefault((row["case"], row["labelled_share"]), first)
        line[row["method"]] = f"{row['accuracy']:.3f} +- {row['standard_error']:.3f}"
        if row["theory"] is not None:
            line |= {"theory": f"{row['theory']:.3f}", "alpha": row["alpha"]}
    before = [f"Table {number}: 1,000 nodes; case 1 has equal degrees and case 2 unequal ones."]
    after = [
        "Means and standard errors. As in the paper, an oracle tunes each trial on its classes.",
        "bayes is the best possible, and theory the centered method at that safe alpha.",
    ]
    render.show(style, found.rows, lines.values(), before=before, after=after)
