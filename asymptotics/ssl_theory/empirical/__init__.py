"""Samples, graphs and small solvers that check the theory. They never import it."""

from .centered import solve_centered
from .graphs import block_model, kernel_graph, knn_graph
from .laplacian import solve_eigenvector, solve_iterated_laplacian, solve_laplacian
from .linear import solve_quadratic, solve_ridge, solve_whitened
from .passing import solve_message_passing
from .problem import Solution
from .propagation import solve_belief_propagation
from .sampling import DataSource, Sample, sample_mixture
from .self_training import solve_self_training
from .sparse import solve_poisson
from .spectral import solve_spectral

__all__ = [
    "DataSource",
    "Sample",
    "Solution",
    "block_model",
    "kernel_graph",
    "knn_graph",
    "sample_mixture",
    "solve_belief_propagation",
    "solve_centered",
    "solve_eigenvector",
    "solve_iterated_laplacian",
    "solve_laplacian",
    "solve_message_passing",
    "solve_poisson",
    "solve_quadratic",
    "solve_ridge",
    "solve_self_training",
    "solve_spectral",
    "solve_whitened",
]
