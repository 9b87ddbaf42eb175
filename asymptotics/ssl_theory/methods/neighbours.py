"""Three methods on a k-NN graph, or on a user's own. They have no theory, and are measured."""

from functools import partial
from typing import Any

from ..empirical.green import Diffusion
from ..empirical.laplacian import solve_laplacian
from ..empirical.machines import Machine
from ..empirical.space import Space
from ..empirical.sparse import CENTERED_ALPHA, LEAK, solve_normalised_centered, solve_poisson
from .record import Method


def _machines(space: Space, classes: int, **setting: Any) -> list[Machine]:
    return [Diffusion(space, **setting)]


KNN_LAPLACE = Method(  # Zhu, Ghahramani and Lafferty
    name="knn-laplace",
    predict=None,
    solve=partial(solve_laplacian, a=0),
    machines=partial(_machines, alpha=1 + LEAK),
    graph="knn",
    label="k-NN Laplace",
    colour=8,
)
KNN_POISSON = Method(  # Calder, Cook, Thorpe and Slepčev
    name="knn-poisson",
    predict=None,
    solve=solve_poisson,
    machines=partial(_machines, alpha=1 + LEAK, clamped=False),
    graph="knn",
    label="k-NN Poisson",
    colour=9,
    leads_on_graphs=True,
)
KNN_CENTERED = Method(
    name="knn-centered",
    predict=None,
    solve=solve_normalised_centered,
    machines=partial(_machines, alpha=CENTERED_ALPHA, is_centered=True),
    graph="knn",
    label="k-NN centered",
    colour=10,
)
