"""From noisy correlations and sample eigenvalues to a model without their biases.

The theory sees a model only through the eigenvalues of C and the class means' share in each,
so the model is built in C's own eigenbasis, with a diagonal covariance.
"""

import numpy as np
from scipy import optimize, special

from .._internal.arrays import Array
from ..model.mixture import Mixture
from .eigenvalues import unspread
from .regression import Correlations, Summary, class_codes, psd_power

_BAND = 0.1  # near the top, eigenvalues within this much in logarithm are treated as one
_FALSE_ALARM = 0.002  # the chance that some component of pure noise passes for a signal
_DEVIATIONS = 4  # by which the summed slopes must exceed their noise, likewise
_LARGER = 3  # times the signal's variance, from which a component's noise counts against it
_POWERS = -0.5, 3.0  # of the variances, between which the means may be tilted
_STRETCH = 1.25  # the most that the variances under them may then move


class Reconstruction:
    """Turns correlations with these components into a model."""

    def __init__(self, components: Summary, priors: Array) -> None:
        self.components, self.priors, self.codes = components, priors, class_codes(priors)
        self.starts = _bands(components.values)
        sizes = np.diff(self.starts, append=len(components.values))
        every = unspread(components.values, components.rows - 1, components.hidden)
        self.hidden, true = np.split(every, [components.hidden])
        self.sample, self.true = (
            np.repeat(np.add.reduceat(values, self.starts) / sizes, sizes)
            for values in (components.values, true)
        )

    def _slopes(self, fit: Correlations) -> Array:
        """Slopes whose squares are free of the labels' noise, and explain no more than all."""
        root = np.sqrt(self.sample)[:, None]
        slopes = (
            _denoised(root * fit.slopes, self.sample * fit.noise, fit.shape, self.starts) / root
        )
        explained, axes = np.linalg.eigh(slopes.T @ slopes)
        return slopes @ (axes / np.sqrt(np.maximum(explained, 1))) @ axes.T

    def model(self, fit: Correlations) -> Mixture:
        rows, p, slopes = self.components.rows, self.components.p, self._slopes(fit)
        means = np.sqrt(self.sample)[:, None] * slopes
        sample, variances, hidden = self.sample.copy(), self.true.copy(), self.hidden

        # The covariance within classes is that of all rows less that of the class means.
        used = means.any(axis=1)
        within, vectors = np.linalg.eigh(np.diag(sample[used]) - means[used] @ means[used].T)
        sample[used], means[used] = np.maximum(within, 0), vectors.T @ means[used]
        floor = hidden.mean() if len(hidden) else 0.0
        variances[used] = np.interp(within, [0, *self.sample], [floor, *self.true])
        order = np.argsort(variances)
        sample, variances, means = sample[order], variances[order], means[order]

        # Even with every row labelled, the class means would carry this much noise.
        identity = np.eye(means.shape[1])
        means = _denoised(means, sample / rows, identity, _bands(variances))

        # Last, meet the two moments that the data give without bias: MᵀM and tr MᵀCM.
        gram, along = fit.moment(self.components.values), fit.moment(self.components.values**2)
        squares = variances @ variances + hidden @ hidden
        along = np.trace(along - gram @ gram - identity * squares / rows)
        gram = gram - identity * sample.sum() / rows
        trust, own = self._trust(slopes, fit), means.T @ means
        if np.trace(gram) > 0 and means.any():
            means, variances = _matched(means, variances, along / np.trace(gram), trust)
        means = (
            means @ psd_power(means.T @ means, -0.5) @ psd_power(own + trust * (gram - own), 0.5)
        )

        variances = np.concatenate([variances[::-1], hidden])
        # Classes without any spread of their own are kept just inside what the theory takes.
        variances[0] = max(variances[0], 1e-12 * self.sample[-1])
        return Mixture(
            np.pad(self.codes @ means[::-1].T, ((0, 0), (0, p - len(means)))),
            np.pad(variances, (0, p - len(variances))),
            priors=self.priors,
        )

    def _trust(self, slopes: Array, fit: Correlations) -> float:
        """How far to follow the moments, from 0 to 1.

        They weigh each component by its variance, so a feature on a far larger scale than the
        signal's fills them with its own noise. That matters only if there is a signal to lose.
        """
        noise = fit.noise * np.mean(fit.shape.diagonal()) + 1 / self.components.rows
        squares, dof = (fit.slopes**2).sum(axis=1) / noise, fit.slopes.shape[1]
        stands_out = squares.max() > special.chdtri(dof, _FALSE_ALARM / len(noise))
        adds_up = np.sum(squares - dof) > _DEVIATIONS * np.sqrt(
            2 * dof * len(noise) * (1 + noise.sum())
        )
        if not (stands_out or adds_up):
            return 1.0
        shares = (slopes**2).sum(axis=1) ** 2 + 1e-300  # squared, to favour what stands out
        ratios = self.sample / np.exp(np.average(np.log(self.sample), weights=shares))
        return float(1 / (1 + np.sum((ratios**2 * noise)[ratios > _LARGER] ** 2) ** 2))


def _logs(values: Array) -> Array:
    return np.log(np.maximum(values / max(values[-1], 1e-300), 1e-16))


def _bands(values: Array) -> Array:
    """Where each band of ascending values starts. Bands widen down the spectrum's long tail."""
    return np.flatnonzero(
        np.diff(np.floor(3 * np.arcsinh(_logs(values) / 3) / _BAND), prepend=-1e9)
    )


def _denoised(rows: Array, noise: Array, shape: Array, starts: Array) -> Array:
    """Rows whose outer products, band by band, are those of `rows` less noise[i]·shape.

    A band left with less than nothing passes the debt upward, so that chance excesses and
    chance deficits cancel. Only a band's first few rows are non-zero.
    """
    stops, debt, clean = (
        np.append(starts[1:], len(rows)),
        np.zeros(shape.shape),
        np.zeros(rows.shape),
    )
    for start, stop, owed in zip(starts, stops, np.add.reduceat(noise, starts), strict=True):
        gram = rows[start:stop].T @ rows[start:stop] - owed * shape + debt
        sizes, axes = (gram[0], np.ones((1, 1))) if len(gram) == 1 else np.linalg.eigh(gram)
        count = min(np.count_nonzero(sizes > 0), stop - start)
        part = (axes.T * np.sqrt(np.abs(sizes))[:, None])[len(sizes) - count :]
        clean[start : start + count], debt = part, gram - part.T @ part
    return clean


def _matched(means: Array, variances: Array, target: float, trust: float) -> tuple[Array, Array]:
    """Make the variance along the means average to `target`, to the degree `trust`.

    The means are tilted by a power of the variances. Where the spectrum is too flat for that
    to be enough, the variances under them move, by a quarter at most.
    """
    logs, weights = _logs(variances), (means**2).sum(axis=1)

    def along(power: float) -> float:
        return float(np.average(variances, weights=weights * np.exp(power * logs)))

    low, high = _POWERS
    if along(low) < target < along(high):
        power = optimize.brentq(lambda power: along(power) - target, low, high, xtol=1e-6)
    else:
        power = low if target <= along(low) else high
    stretch = np.clip(target / max(along(power), 1e-300), 1 / _STRETCH, _STRETCH)
    tilted = means * np.exp(trust * power * logs / 2)[:, None]
    return tilted, np.where(weights > 0, stretch**trust, 1) * variances
