"""Which models the finite-size formulas cover, and which sizes support the bare limit."""

from ..model.kernels import Gaussian
from ..theory.concentration import effective_dimension
from ..theory.finite.cloud import Cloud
from ..theory.finite.reduction import reduce
from .measuring import Graph, can_simulate
from .question import Question

_MOST_CLASSES = 20  # the formulas' cost grows as K⁴
# Past the next four they can be 3 points off, or unsafe, and serve only where trials cannot.
_LEAST_DIMENSION = 8  # effective; with under 8 labels a class, for each of the first four contrasts
_WIDEST_RATIO = 1.4  # of two classes' mean variances, for the linear methods
_FEWEST_UNEQUAL = 25  # unlabelled points in a class whose variance differs, for the kernel's
_FEWEST_NOISY = 4  # labels a class, below which a run may flip all of one class
_WIDTHS = (1e-3, 3.0)  # of βτ, which is 2 for the default kernel


def formulas_cover(question: Question, graph: Graph) -> bool:
    model = question.model
    if model.n_classes > _MOST_CLASSES or not model.derived(reduce).is_exact:
        return False
    ratio = model.variances.max() / max(model.variances.min(), 1e-300)
    if graph == "none":
        strained = ratio > _WIDEST_RATIO
    else:
        strained = ratio > 1.1 and question.counts.judged.min() < _FEWEST_UNEQUAL
    strained |= question.label_noise > 0 and question.sizes.n_l < _FEWEST_NOISY * model.n_classes
    contrasts = min(model.n_classes - 1, 4) if question.sizes.n_l < 8 * model.n_classes else 1
    strained |= effective_dimension(model) < _LEAST_DIMENSION * contrasts
    return not (strained and can_simulate(question, graph))


def cloud_for(question: Question) -> Cloud | None:
    """The kernel's features, if the formulas cover it."""
    model, kernel = question.model, question.kernel
    if not isinstance(kernel, Gaussian):
        return None
    beta = kernel.rate(model.tau)
    if _WIDTHS[0] <= beta * model.tau <= _WIDTHS[1] and formulas_cover(question, "dense"):
        return model.derived(Cloud, beta)
    return None


def supports_limit(question: Question) -> bool:
    """Whether the size is so large that the limit is within about a point."""
    model, counts = question.model, question.counts
    enough = 100 * (model.n_classes - 1) * (1 if model.shared_covariance else 20)
    return bool(counts.labels.min() >= 30 and effective_dimension(model) >= enough)
