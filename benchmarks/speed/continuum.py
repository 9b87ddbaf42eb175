"""The p-Laplacian solvers."""

import multiprocessing
import resource
from functools import partial

import numpy as np
from scipy import optimize, sparse

from ssl_theory import continuum as co
from ssl_theory.continuum.game import equilibrium
from ssl_theory.continuum.geometry import Graph, LabelledGraph

from ..common import duration, race, seconds

ENDS = np.array([0, 1]), np.array([0.0, 1.0])


def _square(n):
    return co.standard_points(n, 2, 0), 0.058 if n == 1280 else co.connection_radius(n, 2, 0.999)


def _game(n):
    import graphlearning

    graph = Graph.of(*_square(n), None)
    matrix, problem = graph.matrix, LabelledGraph.of(graph, *ENDS)
    peer = partial(graphlearning.graph(sparse.csr_matrix(matrix)).plaplace, *ENDS, 2.5)
    f = peer()
    extremes = sum(
        op.reduceat(f[matrix.indices], matrix.indptr[:-1]) for op in (np.maximum, np.minimum)
    )
    residual = np.abs(2 / 3 * (matrix @ f) / matrix.sum(axis=1) + extremes / 6 - f)[2:].max()
    repeats = 20 if n < 5000 else 2
    ours = seconds(partial(equilibrium, problem, 4, residual, 500), repeats)
    return race(
        f"Game, exponent 4, n = {n:,}",
        ours,
        "GraphLearning, equal residual",
        seconds(peer, repeats),
        2,
    )


def _lbfgs(points, epsilon, answer):
    """From the same start, the linear solution, until within our tolerance of the answer."""
    start = co.solve_p_laplacian(points, *ENDS, exponent=2, epsilon=epsilon)
    graph, n = start.graph, len(points)

    def energy(free):
        f = np.concatenate([ENDS[1], free])
        slopes = f[graph.first] - f[graph.second]
        force = slopes * slopes * slopes / epsilon**4
        gradient = np.bincount(graph.first, force, n) - np.bincount(graph.second, force, n)
        return force @ slopes, 4 * gradient[2:]

    def stop(intermediate_result):
        if np.abs(intermediate_result.x - answer[2:]).max() < 1e-8:
            raise StopIteration

    limits = {"ftol": 0, "gtol": 0, "maxiter": 10**5, "maxfun": 10**5}
    optimize.minimize(
        energy, start.values[2:], jac=True, method="L-BFGS-B", callback=stop, options=limits
    )


def races():
    from threadpoolctl import threadpool_limits

    for n in (1280, 20_000):
        yield _game(n)
    for n in (1280, 20_000):
        points, epsilon = _square(n)
        ours, repeats = (
            partial(co.solve_p_laplacian, points, *ENDS, exponent=4, epsilon=epsilon),
            10 if n < 5000 else 1,
        )
        with threadpool_limits(1):  # threads only slow L-BFGS down
            theirs = seconds(partial(_lbfgs, points, epsilon, ours().values), repeats)
        yield race(
            f"Variational, exponent 4, n = {n:,}",
            seconds(ours, repeats),
            "L-BFGS to 10⁻⁸",
            theirs,
            5,
        )


def _alone(solve, n):
    """SuperLU allocates outside numpy, so memory is the growth of a fresh process."""
    points, epsilon = _square(n)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    time = seconds(partial(solve, points, *ENDS, exponent=4, epsilon=epsilon), 2)
    return time, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) // 1000


def scaling():
    for job, solve in (("Variational", co.solve_p_laplacian), ("Game", co.solve_game)):
        for n in (10**3, 10**4, 10**5):
            with multiprocessing.get_context("forkserver").Pool(1) as pool:
                time, memory = pool.apply(_alone, (solve, n))
            yield {
                "job": f"{job}, square, exponent 4",
                "size": f"n = {n:,}",
                "time": duration(time),
                "MB": memory,
            }
