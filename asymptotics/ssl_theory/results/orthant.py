"""How often each entry of a Gaussian vector is the largest."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from scipy import special

from .._internal.arrays import Array, in_blocks

_BLOCK_FLOATS = 2**19
FEW_CLASSES = 20  # beyond this an integral for each kind of mistake is too slow
_STEP = 0.15
_LINE = _STEP * np.arange(-60, 61)


@lru_cache(maxsize=8)
def _points(dimension: int, count: int) -> Array:
    """Fixed Sobol points, so that the same call gives the same digits."""
    from scipy.stats import qmc

    return qmc.Sobol(max(dimension, 1), rng=0).random(count).T


def _log_orthant(means: Array, roots: Array, count: int) -> Array:
    """log P(y > 0) for a stack of y ~ N(mean, root rootᵀ), by Genz's separation of variables.

    The first variable is integrated exactly and in logarithms, so the result keeps its
    relative accuracy however rare that first event is.
    """
    dimension = means.shape[1]
    factors = np.asarray(np.linalg.qr(roots.mT, mode="r")).mT
    pivots = np.maximum(np.abs(np.diagonal(factors, axis1=1, axis2=2)), 1e-150)
    factors = factors * np.sign(np.diagonal(factors, axis1=1, axis2=2))[:, None, :]
    factors, limits = factors / pivots[:, :, None], means / pivots
    points = _points(dimension - 1, count)
    log_first = special.log_ndtr(limits[:, :1])
    draws = np.empty((len(means), dimension, count))
    draws[:, 0] = special.ndtri_exp(log_first + np.log(points[0]))
    product = np.ones((len(means), count))
    for i in range(1, dimension):
        chance = special.ndtr(limits[:, i, None] - (factors[:, i, None, :i] @ draws[:, :i])[:, 0])
        product *= chance
        if i < dimension - 1:
            draws[:, i] = special.ndtri(np.maximum(chance * points[i], 1e-300))
    return log_first[:, 0] + np.log(np.maximum(product.mean(axis=1), 1e-300))


def log_mistakes(means: Array, root: Array, count: int) -> Array:
    """Entry [n, k, j]: log P(score j is largest) under N(means[n, k], root[n] root[n]ᵀ), j ≠ k.

    Score j must beat every other. Beating k, the rare event, is taken first. The covariance
    comes as a root because near θ = 1 its eigenvalues span more digits than a float holds.
    """
    stack, classes = means.shape[:2]
    true, called = np.nonzero(~np.eye(classes, dtype=bool))
    everyone = np.broadcast_to(np.arange(classes), (len(true), classes))
    others = everyone[(everyone != true[:, None]) & (everyone != called[:, None])]
    rivals = np.column_stack([true, others.reshape(len(true), -1)])
    result = np.full((stack, classes, classes), -np.inf)
    result[:, true, called] = _log_wins(means, root, (true, called, rivals), count)
    return result


def _count(classes: int, work: float, least: int) -> int:
    """Quadrature points for a given amount of work, which grows as K³ a point."""
    return int(2 ** np.clip(np.floor(np.log2(work / classes**3)), np.log2(least), 14))


def _by_symmetry(general: Callable[[Array, Array], Array], means: Array, root: Array) -> Array:
    """`general`'s mistakes; but where all classes are alike, one integral gives them exactly."""
    classes, gram = means.shape[1], root @ root.mT
    apart, own = ~np.eye(classes, dtype=bool), np.diagonal(gram, axis1=1, axis2=2)
    leads = (np.diagonal(means, axis1=1, axis2=2)[..., None] - means)[:, apart]
    variances = (own[..., None] + own[:, None] - 2 * gram)[:, apart]
    deviation = np.sqrt(np.maximum(variances[:, 0], 1e-300) / 2)
    alike = np.ptp(variances, axis=1) < 1e-9 * variances[:, 0]
    alike &= np.ptp(leads, axis=1) < 1e-9 * (deviation + np.abs(leads[:, 0]))
    result, x = np.empty(means.shape), (leads[alike, 0] / deviation[alike])[:, None]
    z = _LINE - np.maximum(x, 0) / 2  # the own score, about where mistakes arise
    rare = special.log_ndtr(-z - x) + np.log(classes - 1)
    usual = np.log(-np.expm1((classes - 1) * special.log_ndtr(np.minimum(z + x, 10))))
    errors = np.logaddexp.reduce(np.where(z + x > 10, rare, usual) - z**2 / 2, axis=1)
    errors += np.log(_STEP / np.sqrt(2 * np.pi) / (classes - 1))
    result[alike] = np.where(apart, errors[:, None, None], -np.inf)
    if not alike.all():
        result[~alike] = general(means[~alike], root[~alike])
    return result


def quick_log_error(means: Array, root: Array, priors: Array) -> Array:
    """The logarithm of the error rate, to enough digits to compare nearby settings."""
    mistakes = _by_symmetry(
        partial(log_mistakes, count=_count(len(priors), 3.3e4, 16)), means, root
    )
    return special.logsumexp(mistakes, axis=(1, 2), b=priors[:, None])


def refined_log_mistakes(means: Array, root: Array) -> Array:
    """`log_mistakes`, as finely as the number of classes allows."""
    return _by_symmetry(_refined, means, root)


def _refined(means: Array, root: Array) -> Array:
    """Mistakes share their points, so their errors add up; a finer rule sets each class's total."""
    if means.shape[1] > FEW_CLASSES:
        return np.array([_sampled(*law) for law in zip(means, root, strict=True)])
    count = _count(means.shape[1], 1.1e6, 128)
    mistakes = log_mistakes(means, root, count)
    if count >= 1024:
        return mistakes
    totals = special.logsumexp(mistakes, axis=-1)
    errors = 1 - chance_right(means, root, 2**13)
    change = np.where(errors > 0.01, np.log(np.maximum(errors, 0.01)) - totals, 0.0)
    return mistakes + change[..., None]


@lru_cache(maxsize=2)
def _normals(dimension: int) -> Array:
    return special.ndtri(_points(dimension, 2**14).T + 2.0**-31)


def _sampled(means: Array, root: Array) -> Array:
    """For many classes, by counting. Rare mistakes are drawn given that some rival wins."""
    classes, gram, noise = len(means), root @ root.T, _normals(root.shape[1]) @ root.T
    result, (pick, depth), rng = np.empty(means.shape), _points(2, 2**11), np.random.default_rng(0)
    for k, own in enumerate(means):
        deviations = np.sqrt(np.maximum(gram[k, k] + gram.diagonal() - 2 * gram[k], 1e-300))
        logs = np.maximum(special.log_ndtr((own - own[k]) / deviations), -1e200)
        logs[k] = -np.inf
        if (total := np.logaddexp.reduce(logs)) > np.log(0.25):
            total, shares = (
                0.0,
                np.bincount((own + noise).argmax(axis=1), None, classes) / len(noise),
            )
        else:
            j, rows = (
                np.searchsorted(np.exp(logs - total).cumsum()[:-1], pick),
                np.arange(len(pick)),
            )
            values = noise[rng.choice(len(noise), len(pick), replace=False)]
            lead = -special.ndtri_exp(logs[j] + np.log(depth)) * deviations[j]
            pull = (lead - values[rows, j] + values[:, k]) / deviations[j] ** 2
            values += own + pull[:, None] * (gram[j] - gram[k])
            winners = np.maximum((values > values[:, k, None]).sum(axis=1), 1)
            values[:, k] = -np.inf
            shares = np.bincount(values.argmax(axis=1), 1 / winners, classes) / len(pick)
        result[k] = total + np.log(np.maximum(shares, 1e-300))
    return np.where(np.eye(classes, dtype=bool), -np.inf, result)


def chance_right(means: Array, root: Array, count: int) -> Array:
    """Entry [n, k]: P(score k is largest). K times cheaper, but with no digits in the tail."""
    classes = np.arange(means.shape[1])
    rivals = np.nonzero(classes != classes[:, None])[1].reshape(len(classes), -1)
    return np.exp(_log_wins(means, root, (classes, classes, rivals), count))


def _log_wins(means: Array, root: Array, contests: tuple[Array, ...], count: int) -> Array:
    """For each true class, called class and ordered rivals: log P(the called one beats them)."""
    (stack, classes), (true, called, rivals) = means.shape[:2], contests

    def block(index: Array) -> Array:
        n, pair = np.divmod(index[:, None], len(true))
        k, j, rest = true[pair], called[pair], rivals[pair[:, 0]]
        return _log_orthant(means[n, k, j] - means[n, k, rest], root[n, j] - root[n, rest], count)

    rows = _BLOCK_FLOATS // (classes * max(count, classes))
    return in_blocks(block, rows, np.arange(stack * len(true))).reshape(stack, len(true))
