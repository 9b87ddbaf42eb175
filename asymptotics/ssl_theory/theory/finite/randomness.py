"""Fixed random numbers, so that a prediction is repeatable and smooth in its sizes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from ..._internal.arrays import Array, frozen

_SOBOL_COLUMNS = 64  # further columns matter too little to repay Sobol's set-up


class Resolution(NamedTuple):
    """How finely the formulas are sampled. Raising any of these only refines them."""

    cloud: int  # points a class
    draws: int
    tests: int  # points a class on which a draw is judged
    tuning_draws: int

    @classmethod
    def of(cls, classes: int) -> "Resolution":
        """More classes average over more mistakes, and so need fewer draws."""
        if classes == 2:
            return cls(4096, 512, 64, 64)
        if classes <= 6:
            return cls(2048, 256, 32 * (1 + (classes == 3)), 32)
        return cls(1024, 128, 32, 16)


@lru_cache(maxsize=4)
def _sobol(seed: int) -> Array:
    from scipy.stats import qmc

    return frozen(qmc.Sobol(_SOBOL_COLUMNS, rng=seed).random(4096) + 2.0**-31)


@lru_cache(maxsize=16)
def uniforms(count: int, columns: int, seed: int = 1) -> Array:
    """One row a draw. Put what matters most in the first columns, which fill space best."""
    first = _sobol(seed)[:count, :columns]
    return frozen(np.hstack([first, _stratified((columns - first.shape[1], count), seed).T]))


@lru_cache(maxsize=16)
def normals(count: int, columns: int, seed: int = 1) -> Array:
    return frozen(special.ndtri(uniforms(count, columns, seed)))


def _stratified(shape: tuple[int, ...], seed: int) -> Array:
    """Uniform numbers, with one in each equal part of [0, 1] along the last axis."""
    rng = np.random.default_rng(seed)
    parts = rng.permuted(np.broadcast_to(np.arange(shape[-1]), shape), axis=-1)
    return (parts + rng.uniform(1e-9, 1 - 1e-9, shape)) / shape[-1]


@lru_cache(maxsize=8)
def point_noise(shape: tuple[int, ...], seed: int) -> Array:
    """Normal numbers for the test points, stratified over the draws (axis 1) that share them."""
    noise = special.ndtri(_stratified((shape[0], *shape[2:], shape[1]), seed))
    return frozen(np.ascontiguousarray(np.moveaxis(noise, -1, 1)))


@lru_cache(maxsize=4)
def shuffled_normals(draws: int, classes: int, tests: int) -> Array:
    """Shape (draws, classes, K − 1, tests). A class's points fill space, in a random order."""
    from scipy.stats import qmc

    rng = np.random.default_rng(4)
    points = special.ndtri(qmc.Sobol(classes - 1, rng=rng).random(draws * tests) + 2.0**-31)
    dealt = [rng.permutation(points).reshape(draws, tests, -1).mT for _ in range(classes)]
    return frozen(np.stack(dealt, axis=1))
