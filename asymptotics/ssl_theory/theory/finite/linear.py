"""Ridge, whitening and the quadratic family at a finite size.

Each point i sends the residual r_i = t_i + y·f_i, where t is its target, f its score, and y is
y_l = z_l/c_l or y_u = z_u/c_u. The solution is w = Γ(Σ_k μ_k l_k t_k/p + η). Γ is the resolvent of
the covariance of all the data, and η is noise with the covariance C ⊗ Σ r_i r_iᵀ/p². The limit
drops η's part along the means, which with few labels can even swap the classes. Here it is drawn.
"""

import numpy as np

from ..._internal.arrays import Array, matrix_root
from ...model.mixture import Mixture
from ...model.sizes import Counts
from ...results.samples import Moments, ScoreSample
from ...results.scores import covariance_layers
from .edge import safe_top
from .randomness import Resolution, normals, shuffled_normals
from .reduction import reduce


class LinearAtSize:
    """The family on one model at one size. Weights are in units of the mean variance."""

    def __init__(self, model: Mixture, counts: Counts) -> None:
        self.reduced = reduced = model.derived(reduce)
        self.counts, self.p, classes = counts, model.p, model.n_classes
        self.resolution = Resolution.of(classes)
        everyone = counts.labels + counts.judged
        self.means = reduced.means - everyone @ reduced.means / everyone.sum()
        # Classes with one covariance send their noise together, as one layer.
        self.merge = np.ones((1, classes)) if model.shared_covariance else np.eye(classes)
        self.variances = reduced.variances[: len(self.merge)]
        self.group_variances = reduced.group_variances[: len(self.merge)]
        self.targets = counts.targets

    def safe_weight(self, members: Array) -> float:
        """The largest weight on these points that at most 1% of samples refuse."""
        variances, groups = self.reduced.variances, self.reduced.group_variances
        top = self._safe_top(members, variances.max(axis=0), groups.max(axis=0))
        if len(self.merge) > 1:  # the wider covariance bounds it, and so do the classes' own tops
            alone = np.diag(members)[members > 0], variances[members > 0], groups[members > 0]
            top = min(top, sum(map(self._safe_top, *alone)))
        return self.p / top

    def _safe_top(self, members: Array, variances: Array, groups: Array) -> float:
        """A bound on the top eigenvalue of XᵀX, for points with one covariance."""
        n, sizes = members.sum(), self.reduced.group_sizes
        between = self.means.T * (members / n) @ self.means
        nu, axes = np.linalg.eigh(np.diag(variances) + between)
        noise = variances @ axes**2
        loads = np.concatenate([noise * (2 * nu - noise), sizes * groups**2, [0]]) / n
        top = safe_top(np.concatenate([nu, groups, [0]]), loads, n, len(nu))
        return variances.sum() + sizes @ groups + n * top

    def moments(self, y_l: Array, y_u: Array, draws: int) -> Moments:
        """The law of the scores in each draw, for each pair of weights."""
        counts, p, means, merge = self.counts, self.p, self.means, self.merge
        (classes, features), contrasts = means.shape, len(means) - 1
        pull = (np.outer(y_l, counts.labels) + np.outer(y_u, counts.points)) / p
        load = (np.outer(y_l**2, counts.labels) + np.outer(y_u**2, counts.points)) / p
        within = 1 - pull @ self.reduced.variances
        gamma = np.linalg.inv(
            within[..., None] * np.eye(features) - means.T * pull[:, None] @ means
        )
        gains = 1 / (1 - pull @ self.reduced.group_variances)
        groups = gains[:, None] ** 2 * self.reduced.group_sizes * self.group_variances
        bulk = groups @ self.group_variances.T / p  # tr(QC_aQC_b)/p over the groups, by layer

        def residuals(centers: Array, spreads: Array) -> tuple[Array, Array]:
            """Σ rrᵀ/p by layer: the labels' part at the class means, and all the rest."""
            own = self.targets + y_l[:, None, None, None] * centers
            labels = _by_layer(merge * counts.labels / p, own)
            labels += np.tensordot(merge, counts.flips, 1) / p
            weights = merge * (np.outer(y_u**2, counts.points) / p)[:, None, None]
            rest = _by_layer(weights, centers) + (load @ merge.T)[:, None, :, None, None] * spreads
            return labels, rest

        def law(w: Array) -> tuple[Array, Array]:
            """The class means of the scores, and their covariances with the groups' noise."""
            centers, explicit = means @ w, _by_layer(self.variances, w)
            sent = sum(residuals(centers, explicit))
            feedback = np.eye(len(merge)) - bulk * (load @ merge.T)[:, None]
            return centers, explicit + np.einsum(
                "sab,sdbij->sdaij", np.linalg.solve(feedback, bulk), sent
            )

        size = len(merge) * features
        random = normals(draws, 2 * (size + classes) * contrasts)
        by_labels, by_others = random[:, 0::2], random[:, 1::2]

        def noise(random: Array, covariances: Array) -> Array:
            shaped = random[:, : size * contrasts].reshape(draws, features, -1, contrasts)
            shaped = np.sqrt(self.variances / p)[..., None] * shaped.swapaxes(1, 2)
            return (shaped @ matrix_root(covariances).mT).sum(axis=2)

        def by_class(random: Array) -> Array:
            return random[:, size * contrasts :].reshape(draws, classes, contrasts)

        # First the labels' noise, on which w depends linearly; then the echo of that w's scores.
        gamma = gamma[:, None]
        w = gamma @ (means.T * counts.labels @ self.targets / p)
        flipped = (matrix_root(counts.flips) @ by_class(by_labels)[..., None])[..., 0]
        w = w + gamma @ (noise(by_labels, residuals(*law(w))[0]) + means.T @ flipped / p)
        centers, spreads = law(w)
        total = (self.variances[:, None, None] * gamma[:, 0] ** 2).mean(
            axis=0
        ) @ self.variances.mean(axis=0)
        feedback = load.sum(axis=1) * (total.sum(axis=1) + p * bulk.mean(axis=(1, 2))) / p
        boost = (1 - load.sum(axis=1) * bulk.mean(axis=(1, 2))) / np.maximum(1 - feedback, 0.05)
        boost = boost[:, None, None, None, None]
        drift = np.sqrt(load / p)[:, None, :, None] * by_class(by_others)
        drift = drift @ matrix_root(spreads.mean(axis=2)).mT
        w = w + gamma @ (noise(by_others, boost * residuals(centers, spreads)[1]) + means.T @ drift)
        centers, spreads = law(w)
        # A test point has one classmate fewer to pull it.
        own = y_u[:, None] * np.vecdot(means @ gamma[:, 0], means) / p * counts.points.any()
        layers = len(covariance_layers(counts.shares))
        spreads = np.broadcast_to(spreads, (*spreads.shape[:2], layers, contrasts, contrasts))
        return Moments(centers * (1 - np.minimum(own, 1))[:, None, :, None], spreads)

    def sample(self, y_l: float, y_u: float) -> ScoreSample:
        """The scores at one pair of weights. Within a draw they are exactly normal."""
        draws, tests = self.resolution.draws, self.resolution.tests
        found = self.moments(np.array([y_l]), np.array([y_u]), draws)
        found = Moments(found.means[0], found.covariances[0])
        centers, classes = found.means, len(self.means)
        scores = matrix_root(found.covariances) @ shuffled_normals(draws, classes, tests)
        scores = (scores + centers[..., None]).swapaxes(1, 2).reshape(1, draws, classes - 1, -1)
        return ScoreSample(scores, np.full(classes, tests), found)


def _by_layer(weights: Array, rows: Array) -> Array:
    """Σ_i weights[..., layer, i] rows[..., i]ᵀ rows[..., i]."""
    return (rows.mT[..., None, :, :] * weights[..., None, :]) @ rows[..., None, :, :]
