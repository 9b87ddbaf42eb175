"""A comparison of methods, laid out for a reader."""

from collections.abc import Iterator

import numpy as np

from ssl_theory import METHODS, Mixture
from ssl_theory.results.tables import Row, iter_rows
from ssl_theory.studies.comparison import Comparison
from ssl_theory.studies.sweeping import Sweep

from .render import missing_rows, only_guesses, rule_notes, setting_text, small_number

_MOST_CLASSES_SHOWN = 12


def is_lopsided(model: Mixture) -> bool:
    """Whether the sign rule is a poor one."""
    return bool(np.ptp(model.priors) > 0 or not model.shared_covariance)


def point_table(comparison: Comparison) -> Iterator[Row]:
    """One row a method, but none that only repeats another."""
    rows = [row for row in comparison.iter_rows() if row["method"] not in comparison.repeats]
    for row in rows:
        shown = {"method": row["method"], "accuracy": f"{row['accuracy']:.4f}"}
        shown["error"] = small_number(row["error"], row["log10_error"], 4)
        shares = {"spread": "spread", "limit": "limit"} if "n_l" in row else {}
        if is_lopsided(comparison.question.model):
            shares |= {"balanced": "balanced_accuracy"}
            shares |= {"sign_rule": "sign_accuracy"} if row["rule"] == "best" else {}
        shown |= {
            name: "-" if np.isnan(row[key]) else f"{row[key]:.4f}" for name, key in shares.items()
        }
        if "n_l" in row and any(each["basis"] != "formula" for each in rows):
            shown["basis"] = row["basis"]
        if "n_l" in row and METHODS[row["method"]].own(comparison.question).setting.keys() & {
            "e",
            "theta",
        }:
            row["alpha"] = None  # each sample takes its own
        yield shown | {"setting": setting_text(row, is_lopsided(comparison.question.model))}


def sweep_table(found: Sweep) -> Iterator[Row]:
    """One row a point, with a column of accuracies for each method."""
    names = [name for name in found.methods if name not in found.repeats]
    columns: Row = dict(zip(found.axes, np.ix_(*found.axes.values()), strict=True))
    columns |= {name: found[name] for name in names}
    for name in names:
        alpha = found.of_method(name, lambda at: at.settings.get("alpha", np.nan))
        columns |= {} if np.isnan(alpha).all() else {f"{name}_alpha": alpha}
    limits = {
        name: found.of_method(name, lambda at: bool(at.at_size) & (at.basis == "limit"))
        for name in names
    }
    for row, mark in zip(iter_rows(columns | {"best": found.best}), iter_rows(limits), strict=True):
        known = (name for name in names if not np.isnan(row[name]))
        yield row | {name: f"{row[name]:.4f}" + " (limit)" * (mark[name] == 1) for name in known}


def confusion_table(comparison: Comparison) -> list[Row]:
    """The best method's confusion matrix, if it is small enough to read."""
    best = np.ravel(np.array(comparison.best))[0]
    if best is None or not 2 < comparison.question.model.n_classes <= _MOST_CLASSES_SHOWN:
        return []
    return [
        {"true \\ called": k} | {str(j): f"{share:.3f}" for j, share in enumerate(row, start=1)}
        for k, row in enumerate(comparison[best].confusion.squeeze(), start=1)
    ]


def answer(comparison: Comparison) -> Iterator[str]:
    """What to run at a single point, and whether the unlabelled data are worth having."""
    best = np.ravel(np.array(comparison.best))[0]
    if best is None:
        yield "No method is recommended: at this size some have only a limit, which is no guide."
        return
    (row,) = comparison[best].to_rows()
    lead = f"Best method: {best}," if len(comparison.predictions) > 1 else f"Method: {best},"
    where = "on average at this size" if "n_l" in row else "in the limit"
    if only_guesses(row):
        subject = "No method does" if len(comparison.predictions) > 1 else "It does no"
        share = row["largest_share"]
        yield f"{subject} better than always calling the largest class, which gives {share:.4f}."
        return
    yield f"{lead} with accuracy {row['accuracy']:.4f} {where}."
    if np.ptp(comparison.question.model.priors) > 0:
        yield f"Always calling the largest class gives {row['largest_share']:.4f}."
    if row["c_u"] and len(comparison.predictions) > 1 and not METHODS[best].is_bound:
        gain = 100 * np.asarray(comparison.unlabelled_gain).item()
        alone = np.ravel(np.array(comparison.labels_alone.best))[0] or "the best method"
        if gain >= (0.3 if "n_l" in row else 0.05):
            yield f"Unlabelled data add {gain:.1f} points to the best without them, {alone}."
        else:
            yield f"Unlabelled data do not help: {alone} does as well without them."
    if not METHODS[best].is_bound:
        yield from _ceiling(comparison, row["accuracy"])


def _ceiling(comparison: Comparison, accuracy: float) -> Iterator[str]:
    for name, at in comparison.predictions.items():
        if METHODS[name].is_bound:
            (row,) = at.to_rows()
            what = "The best possible" if row["is_optimum"] else "The ceiling"
            gap = 100 * (row["accuracy"] - accuracy)
            above = f", {abs(gap):.{1 + (gap < 0.1)}f} points higher"
            if gap < -0.005:
                above = ", the same to within the error of figures at a size"
            only_limit = "n_l" in row and row["basis"] == "limit"
            yield f"{what} is {row['accuracy']:.4f}{' in the limit' if only_limit else above}."


def bound_notes(found: Sweep) -> Iterator[str]:
    """Where the bound is not what a fast method reaches."""
    for name in (name for name in found.methods if METHODS[name].is_bound):
        if (found.of_method(name, lambda at: getattr(at, "is_optimum", True)) == 0).any():
            yield (
                f"{name} is a ceiling that may be out of reach: it assumes that the covariance is "
                "known, and the signal's size along each of its eigenvectors."
            )
        limit = found.of_method(name, lambda at: at.limit)
        reached = found.of_method(name, lambda at: getattr(at, "algorithmic_accuracy", at.limit))
        if (hard := reached < limit - 1e-6).any():
            where = (
                f"only {reached.item():.4f}" if hard.size == 1 else f"less at {hard.sum():,} points"
            )
            yield f"A hard phase: message passing reaches {where} (algorithmic_accuracy)."


def remarks(found: Sweep) -> Iterator[str]:
    """How to read the table."""
    for first in dict.fromkeys(found.repeats.values()):
        names = [name for name, same in found.repeats.items() if same == first]
        yield f"As accurate as {first}: {', '.join(names)}."
    question, single = found.parts[0].comparison.question, found.best.size == 1
    if found.best.size <= 100:
        yield from rule_notes(found.iter_rows(), is_lopsided(question.model) and single)
    if not question.sizes.counted:
        yield "Give --n-l and --n-u for the accuracy at a size, with settings that are safe there."
    elif single:
        yield "spread is the deviation of single runs, and limit the accuracy as p grows."


def missing(found: Sweep) -> list[str]:
    """Why a method has no row, or a dash."""
    absent = {name: why for name, why in found.missing.items() if name not in found.methods}
    partly = [name for name in found.methods if np.isnan(found[name]).any()]
    return missing_rows(absent) + [
        f"{name} is left out where its theory does not hold." for name in partly
    ]


def unsafe_settings(found: Sweep) -> Iterator[str]:
    for name in found.methods:
        if (found.of_method(name, lambda at: not at.at_size or at.at_size.is_safe) == 0).any():
            yield (
                f"More than 1% of samples refuse the setting given to {name}, and its accuracy is "
                "that of the others. Leave the setting out for the best safe one."
            )
