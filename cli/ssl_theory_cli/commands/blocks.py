"""ssl-theory blocks."""

from typing import Any

import click

from .. import options as opt
from ..failures import guarded
from ..sweeps import NUMBERS

_QUICK_EDGES, _USUAL_TRIALS = 50_000, 20
_SHARES = ("accuracy", "simulated", "standard_error")


@click.command()
@click.option("--n", type=int, required=True, help="Number of nodes.")
@click.option("--q-in", type=float, required=True, help="Chance of an edge inside a class.")
@click.option("--q-out", type=float, required=True, help="Chance of an edge across classes.")
@click.option("--n-l", type=int, required=True, help="Number of labelled nodes.")
@click.option("--classes", type=int, help="Number of classes, equally large. [default: 2]")
@click.option(
    "--activity",
    type=NUMBERS,
    help="Equally likely factors on the chances of a node's edges; repeat one to favour it.",
)
@click.option("--alpha", type=float, help="For the centered method. [default: the best safe one]")
@opt.trials
@opt.output_format
@guarded
def blocks(style: str, **options: Any) -> None:
    """How well can a block-model graph be labelled?

    Gives the best possible accuracy and the centered method's. Beside them, belief propagation and
    the centered solver run on 20 graphs of up to 50,000 edges; --trials sets that, and 0 is none.

    \b
    Examples:
      ssl-theory blocks --n 1000 --q-in 0.014 --q-out 0.007 --n-l 100
      ssl-theory blocks --n 1000 --q-in 0.035 --q-out 0.015 --n-l 100 --activity 0.3,0.5,0.5,1
    """
    from ssl_theory import predict_blocks

    from .. import render

    given = opt.take(options, "n", "q_in", "q_out", "n_l", "classes", "activity", "alpha")
    if "activity" in given:
        given["activity"] = given["activity"].values()
    quick = (
        float(min(given["n"], 10**13)) ** 2 * (given["q_in"] + given["q_out"]) / 4 <= _QUICK_EDGES
    )
    with render.trial_options(options) as run:
        found = predict_blocks(**given, **{"trials": _USUAL_TRIALS * quick} | run)
    best, *others = rows = found.rows
    lead = "The best possible accuracy is" if best["is_optimum"] else "Belief propagation reaches"
    answer = [f"{lead} {best['accuracy']:.4f}."]
    answer += [
        f"The centered method gives {r['accuracy']:.4f} at alpha = {r['alpha']:g}." for r in others
    ]
    after = [
        f"{row['failed']} graph(s) refused alpha, and are left out."
        for row in rows
        if row.get("failed")
    ]
    if style == "table":
        after.append(
            "The limit is as n grows, at these degrees and this share of labels."
            + " bayes is simulated by belief propagation." * ("simulated" in best)
        )
    table = render.pick(
        rows, "method", "accuracy", "basis", *_SHARES[1:], "alpha", decimals=_SHARES
    )
    render.show(style, rows, table, before=[" ".join(answer)], after=[*after, *found.notes])
