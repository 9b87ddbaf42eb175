"""Forecasts and plans from a pilot, laid out for a reader."""

from collections.abc import Iterator

from ssl_theory import METHODS, Estimate
from ssl_theory.results.tables import Row, Table

from . import render

_SHARES = ("accuracy", "low", "high", "balanced_accuracy", "theory")
_CHECKS = ("simulated", "standard_error", "check_forecast")
_HELP = {True: "yes", False: "no", None: "cannot tell"}
_MOST_SIZES_SHOWN = 4  # with every method; beyond, only the recommended one


def _answer(row: Row, share: float) -> str:
    """`share` is the largest class's."""
    sizes = f"With {row['n_l']:,} labels and {row['n_u']:,} unlabelled rows"
    figure = "accuracy {accuracy:.3f}, with a 90% interval of {low:.3f} to {high:.3f}.".format(
        **row
    )
    if rival := row["likely_better"]:
        return (
            f"{sizes}, use {rival}, which leads on the pilot but has no forecast for so many rows. "
            f"The best of the others is {row['method']}: {figure}"
        )
    sentence = f"{sizes}, use {row['method']}: {figure}"
    if row["low"] <= share:
        sentence += f" That may be no better than always calling the largest class ({share:.3f})."
    if row["unlabelled_gain"] is None:
        return sentence
    whom = (
        ""
        if METHODS[row["method"]].uses_unlabelled or not row["unlabelled_helps"]
        else " another method"
    )
    return (
        f"{sentence} Do unlabelled data help{whom}? {_HELP[row['unlabelled_helps']].capitalize()}."
    )


def _remarks(rows: list[Row], best: list[Row], found: Estimate, share: float) -> Iterator[str]:
    for method, row in {
        row["likely_better"] or row["method"]: row for row in best[:1] + best[-1:]
    }.items():
        regime = found.regime(method) if row["low"] > share else None
        yield f"For {method}, {found.preparation(method)}. {regime or ''}".strip()
    if any(row["theory"] is not None for row in rows):
        yield "theory is the figure for Gaussian classes like these; a wide gap means a poor fit."
    if any(row["beyond_pilot"] for row in rows):
        yield "Sizes beyond the pilot's are extrapolated."
    if "simulated" in rows[0]:
        yield "simulated counts the mistakes of runs with check_n_l labels; compare check_forecast."
    if overruled := dict.fromkeys(row["method"] for row in rows if row.get("overruled")):
        yield f"The runs contradict the forecast of {', '.join(overruled)}, which now follows them."


def show_forecast(style: str, table: Table, found: Estimate, share: float) -> None:
    rows = table.rows
    if style != "table":
        render.show(style, rows, after=table.notes)
        return
    ranked = sorted(rows, key=lambda row: (row["n_l"], row["n_u"], -row["accuracy"]))
    best = [row for row in ranked if row["recommended"]]
    few = len(best) <= _MOST_SIZES_SHOWN
    shown = (
        row | {"unlabelled_helps": _HELP[row["unlabelled_helps"]]}
        for row in (ranked if few else best)
    )
    keys = [
        "method",
        "n_l",
        "n_u",
        *_SHARES,
        "check_n_l",
        *_CHECKS,
        *["unlabelled_helps"] * (not few),
    ]
    render.show(
        style,
        render.pick(shown, *keys, decimals=_SHARES + _CHECKS),
        before=[_answer(row, share) for row in best]
        if few
        else ["The best method at each size; JSON and CSV have all."],
        after=[*_remarks(rows, best, found, share), *table.notes],
    )


def _range(row: Row) -> str:
    if row["n_l_low"] is None:
        return f"No method is likely to reach {row['target']:g} with any number of labels in sight."
    span = f"{row['n_l_low']:,} " + (
        "or more" if row["n_l_high"] is None else f"to {row['n_l_high']:,}"
    )
    if row["n_l"] is not None and row["n_l_high"] is None:
        span += "; it may be out of reach"
    if row["n_l"] is None:
        return (
            f"{row['target']:g} is probably out of reach; {row['method']} would need {span} labels."
        )
    return (
        f"To reach {row['target']:g}, use {row['method']} with about "
        f"{row['n_l']:,} labels ({span})."
    )


def show_plan(style: str, table: Table, share: float = 0) -> None:
    if style != "table":
        render.show(style, table.rows)
        return
    ranked = sorted(
        table.rows, key=lambda row: (row["target"], row["n_l"] or 10**18, -row["accuracy"])
    )
    keys = ("method", "target", "n_l", "n_l_low", "n_l_high", "n_u", "accuracy")
    render.show(
        style,
        render.pick(ranked, *keys, decimals=["accuracy"]),
        before=[_range(row) for row in ranked if row["recommended"]][:_MOST_SIZES_SHOWN]
        + [f"Always calling the largest class gives about {share:.2f}."]
        * bool(share > ranked[0]["target"] - 0.05),
        after=[
            "n_l_low and n_l_high bound a 90% range; a dash is over 100 times the pilot's labels."
        ],
    )
