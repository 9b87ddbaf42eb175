"""Theorems 2 and 8 as printed, in mpmath: slow, plain, and sharing no code with the library."""

import mpmath
import numpy as np

from ssl_theory import Kernel, Mixture

mp = mpmath.mp.clone()
mp.dps = 90


def block_model(blocks, rho1, rotation=None):
    """Blocks are [coordinates, variance in class 1, variance in class 2, part of ‖δ‖²]."""
    sizes = [block[0] for block in blocks]
    first, second = (np.repeat([float(block[k]) for block in blocks], sizes) for k in (1, 2))
    delta = np.repeat([np.sqrt(block[3] / block[0]) for block in blocks], sizes)
    if rotation is not None:
        first, second = ((rotation * c) @ rotation.T for c in (first, second))
        delta = rotation @ delta
    return Mixture([-delta / 2, delta / 2], covariances=[first, second], priors=[rho1, 1 - rho1])


def kernel_of(beta):
    return None if beta is None else Kernel.gaussian(beta)


def bisect(function, low, high, steps=220):
    for _ in range(steps):
        middle = (low + high) / 2
        low, high = (low, middle) if function(middle) > 0 else (middle, high)
    return low


class Oracle:
    def __init__(self, blocks, rho1, beta=None):
        self.blocks = [[mp.mpf(value) for value in block] for block in blocks]
        self.priors = [mp.mpf(rho1), 1 - mp.mpf(rho1)]
        self.rho = self.priors[0] * self.priors[1]
        self.p = sum(block[0] for block in self.blocks)
        traces = [sum(block[0] * block[k] for block in self.blocks) for k in (1, 2)]
        self.tau, self.t = sum(traces) / self.p, (traces[0] - traces[1]) / mp.sqrt(self.p)
        self.beta = 2 / self.tau if beta is None else mp.mpf(beta)
        norm = [0, *(self.beta * self.product(k, k) for k in (1, 2)), self.beta * self.t**2 / 2]
        self.atoms = [
            (n, self.priors[0] * a + self.priors[1] * b, (a, b), w)
            for n, a, b, w in [*self.blocks, norm]
        ]
        self.pole = 1 / max(atom[1] for atom in self.atoms)

    def product(self, a, b):
        return sum(block[0] * block[a] * block[b] for block in self.blocks) / self.p

    def error(self, m, variances):
        return sum(
            prior * mp.ncdf(-(1 - prior) * m / mp.sqrt(variance))
            for prior, variance in zip(self.priors, variances, strict=True)
        )

    def laplacian(self, c_l):
        variances = [
            sum(block[3] * block[k] for block in self.blocks)
            + sum(self.product(a, k) / self.priors[a - 1] for a in (1, 2)) / c_l
            for k in (1, 2)
        ]
        return self.error(sum(block[3] for block in self.blocks), variances)

    def sums(self, xi):
        theta = self.rho * xi * sum(w / (1 - xi * lam) for _, lam, _, w in self.atoms)
        q = sum(n * (xi * lam / (1 - xi * lam)) ** 2 for n, lam, _, _ in self.atoms) / self.p
        s = [
            self.rho * xi**2 * sum(w * c[k] / (1 - xi * lam) ** 2 for _, lam, c, w in self.atoms)
            for k in (0, 1)
        ]
        return theta, q, s

    def scores(self, xi, c_l, c_u):
        """m, σ² and σ_k², or None past ξ_sup."""
        c_l, c_u = mp.mpf(c_l), mp.mpf(c_u)
        theta, q, s = self.sums(xi)
        if theta >= 1 or q >= c_u:
            return None
        m = 2 * c_l * theta / (c_u * (1 - theta))
        gain, load = self.rho * (2 * c_l + m * c_u) ** 2, self.rho * (4 * c_l + m**2 * c_u)
        pooled = (gain * mp.fdot(self.priors, s) + load * q) / (c_u * (c_u - q))
        return m, pooled, [(gain * s_k + (load + c_u * pooled) * q) / c_u**2 for s_k in s]

    def error_at(self, xi, c_l, c_u):
        m, _, variances = self.scores(xi, c_l, c_u)
        return self.error(abs(m), variances)

    def xi_e(self, e, c_l, c_u):
        def excess(xi):
            found = self.scores(xi, c_l, c_u)
            return 1 if found is None else self.rho * found[0] ** 2 + found[1] - mp.mpf(e) ** 2

        return bisect(excess, mp.zero, self.pole, 280)

    def alpha(self, xi, c_u):
        h = mp.exp(-self.beta * self.tau)
        trace = sum(n * lam / (1 - xi * lam) for n, lam, _, _ in self.atoms) / self.p
        return 1 - h - self.tau * self.beta * h + 2 * self.beta * h * (c_u / xi + trace)

    def best_error(self, c_l, c_u):
        """A scan in logit(ξ/ξ_sup), then golden section about every local minimum."""
        end = bisect(lambda xi: self.scores(xi, c_l, c_u) is None, mp.zero, self.pole)

        def at(x):
            return self.error_at(end / (1 + mp.exp(-x)), c_l, c_u)

        grid = [
            mp.mpf(x) for x in [-80, *range(-50, -8, 3), *np.arange(-8, 12, 0.5), *range(12, 70, 3)]
        ]
        values = [at(x) for x in grid]
        best = min(values)
        for i in range(1, len(grid) - 1):
            if values[i - 1] > values[i] <= values[i + 1]:
                low, high = grid[i - 1], grid[i + 1]
                for _ in range(45):
                    a, b = high - (high - low) / mp.phi, low + (high - low) / mp.phi
                    low, high = (low, b) if at(a) < at(b) else (a, high)
                best = min(best, at(low))
        return best

    def spectral(self, c):
        """The limit of large e with few labels."""
        return self.error_at(self.xi_e(1, mp.mpf(c) * 1e-25, c), mp.mpf(c) * 1e-25, c)


def bayes_error(snr, c_l, c_u):
    def excess(q):
        tanh = mpmath.quad(
            lambda z: mpmath.tanh(q + mpmath.sqrt(q) * z) * mpmath.npdf(z), [-12, -4, -1, 2, 12]
        )
        c = c_l + c_u * tanh
        return snr**2 * c / (1 + snr * c) / q - 1

    with mpmath.workdps(max(mpmath.mp.dps, 25)):
        high = mpmath.mpf(snr) ** 2 * (c_l + c_u) / (1 + snr * (c_l + c_u))
        low = mpmath.mpf(snr) ** 2 * c_l / (1 + snr * c_l)
        return mpmath.ncdf(-mpmath.sqrt(mpmath.findroot(excess, (low, high), solver="anderson")))
