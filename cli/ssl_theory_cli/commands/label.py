"""ssl-theory label."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded


@click.command(epilog=opt.DATA_HELP)
@click.argument("file", type=opt.FILE)
@click.option("--out", type=opt.FILE, help="The CSV file to write. [default: standard output]")
@opt.columns
@opt.graph
@opt.priors
@click.option(
    "--method",
    type=opt.MethodName(predicted=False, also=("auto",)),
    default="auto",
    show_default=True,
    help="One method, or the calibrated vote of all.",
)
@guarded
def label(out: str | None, method: str, **options: Any) -> None:
    """Label my unlabelled rows.

    Writes one row for each row of FILE, with its label and that label's probability.

    \b
    Examples:
      ssl-theory label pilot.csv --out labels.csv
      ssl-theory label nodes.csv --graph edges.csv --method knn-poisson --out labels.csv
    """
    import ssl_theory as st
    from ssl_theory.files.paths import write_rows

    from .. import render
    from ..data import take_data
    from ..progress import progress_bar

    render.require_outputs(table=out)
    data, given = take_data(options)
    with progress_bar("steps") as progress:
        found = st.label_rows(data, method=method, **given, progress=progress)
    count = len(found.probabilities) - len(data.labelled)
    shares = sorted(found.weights.items(), key=lambda item: -item[1])
    voters = ", ".join(f"{name} {share:.0%}" for name, share in shares if share >= 0.05)
    summary = f"Labelled {count:,} rows, with a mean probability of {found.expected_accuracy:.2f}."
    summary += f" The vote: {voters}." if len(shares) > 1 and voters else ""
    if lost := len(found.unreached):
        summary += f" No path joins {lost:,} of them to a label, so theirs are guesses."
    summary = summary if count else "Every row has a label already."
    if out is None:
        render.show("csv", found.iter_rows(), after=[summary])
    else:
        write_rows(out, found.iter_rows())
        render.say(summary)
        click.echo(f"Wrote {out}", err=True)
