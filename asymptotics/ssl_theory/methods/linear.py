"""What ridge, whitening and the quadratic family share at a finite size."""

from dataclasses import replace

from ..empirical.linear import solve_quadratic
from ..results.samples import Measurement
from ..theory.finite.weights import WeightsAtSize
from ..theory.quadratic import Weighted
from .coverage import formulas_cover
from .measuring import Runs, can_simulate
from .question import Question


def linear_at_size(
    question: Question, weighted: Weighted, given: tuple[float, float] | None
) -> Measurement | None:
    """At the `given` a and b, or else at the best that at most 1% of samples refuse."""
    by_formula, affordable = formulas_cover(question, "none"), can_simulate(question, "none")
    if not (by_formula or affordable):
        return None
    weights, runs = (
        WeightsAtSize(question.model, question.counts),
        Runs(question, "none", solve_quadratic),
    )
    if given is None:
        at = (weights.best if by_formula else weights.candidates)(question.rule, weighted)
    else:
        at = weights.given(given[0], given[1] if question.sizes.n_u else 0.0)
    is_safe = bool(at.strain.max() <= 1)
    if affordable and not (by_formula and is_safe):
        return runs.measure(a=at.a, b=at.b)
    sample = weights.engine.sample(at.y_l.item(), at.y_u.item())
    found = sample.measure(question.counts, "formula", a=at.a.item(), b=at.b.item())
    return replace(found, is_reliable=is_safe)
