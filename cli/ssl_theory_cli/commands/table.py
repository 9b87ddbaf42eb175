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
    lines: dict[tuple[int, str], dict[str, Any]] = {}
    for row in found.rows:
        line = lines.setdefault(
            (row["case"], row["method"]), {k: row[k] for k in ("case", "method")}
        )
        line[f"{row['labelled_share']:.0%} labelled"] = (
            f"{row['accuracy']:.3f} +- {row['standard_error']:.3f}"
        )
    before = [f"Table {number}: 1,000 nodes; case 1 has equal degrees and case 2 unequal ones."]
    after = [
        "Means and standard errors. As in the paper, an oracle tunes each trial on its classes."
    ]
    render.show(style, found.rows, lines.values(), before=before, after=after)
