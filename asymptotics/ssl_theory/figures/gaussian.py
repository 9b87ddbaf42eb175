"""The numbers of the paper's figures on Gaussian mixtures: 1, 2, 6, 7 and 8."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from .._internal.floats import underflow_ignored
from ..empirical import kernel_graph, solve_centered, solve_eigenvector, solve_iterated_laplacian
from ..empirical.centered import PAPER_FACTORS
from ..empirical.sampling import ModelSource
from ..empirical.trials import run_trials
from ..methods.bayes import predict_bayes
from ..methods.centered import CENTERED, predict_centered
from ..methods.eigenvector import EIGENVECTOR
from ..methods.iterated import ITERATED
from ..methods.laplacian import LAPLACIAN
from ..methods.question import Question
from ..methods.record import Method
from ..methods.registry import METHODS, for_each_method
from ..methods.spectral import SPECTRAL
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..studies.simulation import simulate
from ..theory.bayes import is_lelarge_miolane, signal_to_noise, unlabelled_data_ratio
from .panels import C_U, Panel, Series, simulated
from .plot import Plot
from .views import agreement_series, theta_curve

_FIGURE_2 = (LAPLACIAN, CENTERED, SPECTRAL)


@underflow_ignored
def figure_1(*, model: Mixture | None = None, kernel: KernelLike = None) -> Plot:
    """Accuracy of the centered method against θ, with the optimum circled.

    Parameters
    ----------
    model : Mixture, optional
        In place of the paper's.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).

    Returns
    -------
    Plot
    """
    model = model or Mixture.toeplitz(0.1)

    def panel(title: str, sizes: dict[str, tuple[float, float]]) -> Panel:
        series = []
        for colour, (label, (c_l, c_u)) in enumerate(sizes.items()):
            curve = theta_curve(model, c_l, c_u, kernel)
            best = predict_centered(model, c_l=c_l, c_u=c_u, kernel=kernel, rule="sign")
            series.append(Series(label, curve.theta, curve.accuracy, colour))
            series.append(
                Series(
                    f"{label}, best", best.theta, best.accuracy, colour, "circle", in_legend=False
                )
            )
        return Panel(title, "θ", "Accuracy", series)

    left = panel("c_l = 1", {f"c_u = {c}": (1, c) for c in (2, 4, 8)})
    return Plot([left, panel("c_u = 8", {f"c_l = {c}": (c, 8) for c in (1, 2, 4)})])


@underflow_ignored
def figure_2(
    *,
    model: Mixture | None = None,
    kernel: KernelLike = None,
    c_l: float = 2,
    theory_only: bool = False,
    oracle: bool = False,
    trials: int | None = None,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Plot:
    """Three methods against c_u, in theory and simulated, by default 50000/n_u times a point.

    Parameters
    ----------
    model : Mixture, optional
        In place of the paper's.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    c_l : float, optional
        Labelled points per dimension.
    theory_only : bool, optional
    oracle : bool, optional
        Tune each run on its true classes, as the paper does, in place of the theory's best e.
    trials, rng, workers, progress
        As in `ssl_theory.simulate`.

    Returns
    -------
    Plot
    """
    check.at_most_one(theory_only=theory_only or None, oracle=oracle or None)
    models = (
        {"Your model": model}
        if model
        else {"C = I": Mixture.isotropic(), "Cᵢⱼ = 0.1^|i−j|": Mixture.toeplitz(0.1)}
    )
    c_l, fine, coarse = check.number("c_l", c_l), np.linspace(0, 10, 201), np.arange(1.0, 11)
    panels, generator = [], check.generator(rng)
    for title, each in models.items():
        question = Question.of(each, c_l, fine, kernel=kernel, rule="sign")
        theory = for_each_method(partial(Method.answer, question=question), None, _FIGURE_2)[0]
        methods = list(theory)
        series = [
            Series(METHODS[m].label, fine, theory[m].accuracy, METHODS[m].colour) for m in methods
        ]
        if not theory_only:
            repeats = (
                np.maximum(np.ceil(50000 / (coarse * each.p)), 5) if trials is None else trials
            )
            run = simulate(
                each,
                c_l=c_l,
                c_u=coarse,
                e=None
                if oracle
                else predict_centered(each, c_l=c_l, c_u=coarse, kernel=kernel, rule="sign").e,
                oracle=oracle,
                rule="sign",
                kernel=kernel,
                methods=methods,
                trials=repeats,
                rng=generator,
                workers=workers,
                progress=progress,
            )
            series += [agreement_series(run, method, coarse) for method in methods]
        panels.append(Panel(f"{title}, c_l = {c_l:g}", C_U, "Accuracy", series, y_group="all"))
    return Plot(panels)


@underflow_ignored
def figure_6(*, model: Mixture | None = None, c_l: float = 0.5) -> Plot:
    """The centered method beside the Bayes bound, and the gap between them.

    Parameters
    ----------
    model : Mixture, optional
        In place of the paper's.
    c_l : float, optional
        Labelled points per dimension.

    Returns
    -------
    Plot
    """
    signals = {f", ‖μ‖² = {s:g}": Mixture.isotropic(mu_norm=s**0.5) for s in (2, 1.5, 1)}
    c_l, c_u, series, gaps = check.number("c_l", c_l), np.linspace(0, 10, 201), [], []
    for (name, each), colours in zip(
        ({"": model} if model else signals).items(), ((1, 7), (4, 10), (5, 8)), strict=False
    ):
        own, bound = (f(each, c_l=c_l, c_u=c_u).accuracy for f in (predict_centered, predict_bayes))
        series.append(Series(f"Centered{name}", c_u, own, colours[0]))
        series.append(Series(f"Bayes{name}", c_u, bound, colours[1], "dashed"))
        gaps.append(Series(name[2:] or "Gap", c_u, 100 * (bound - own), colours[0]))
    title = f"c_l = {c_l:g}"
    return Plot(
        [
            Panel(title, C_U, "Accuracy", series),
            Panel(title, C_U, "Bayes less centered, points", gaps),
        ]
    )


_POWERS, _VECTORS = np.geomspace(1, 128, 15), np.arange(1, 21)
_SHARED_LUCK = 0.9  # any share leaves the mean as it is, and about this one leaves least noise


@dataclass(frozen=True, eq=False)
class _Hyperparameters:
    """One trial of Figure 7: three methods' accuracies along their grids.

    The luck of the unlabelled points moves every method alike. So each accuracy is corrected by
    the luck of the rule that knows the means, whose own mean accuracy is known.
    """

    source: ModelSource
    n_l: int
    tau: float
    informed: tuple[Array, Array, float] | None  # that rule's weights, offsets and mean accuracy

    def __call__(self, rng: np.random.Generator) -> list[Array]:
        sample = self.source.draw(self.n_l, 6 * self.source.p - self.n_l, rng)
        given = kernel_graph(sample.data, tau=self.tau), sample.labelled, sample.labels
        solutions = (
            solve_centered(*given, alpha_factor=PAPER_FACTORS[::2]),
            solve_iterated_laplacian(*given, m=_POWERS),
            solve_eigenvector(*given, s=_VECTORS),
        )
        luck = 0.0
        if self.informed:
            weights, offsets, expected = self.informed
            right = (sample.data @ weights + offsets).argmax(axis=1) == sample.classes
            luck = _SHARED_LUCK * (right[self.n_l :].mean() - expected)
        return [np.asarray(solution.accuracy(sample.classes)) - luck for solution in solutions]


def _informed(model: Mixture) -> tuple[Array, Array, float] | None:
    if not is_lelarge_miolane(model):
        return None
    accuracy = float(special.ndtr(signal_to_noise(model) ** 0.5))
    return model.means.T, -np.vecdot(model.means, model.means) / 2, accuracy


@underflow_ignored
def figure_7(
    *,
    model: Mixture | None = None,
    trials: int = 250,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Plot:
    """Three methods against their hyperparameters at n = 6p, with the Bayes bound where known.

    Parameters
    ----------
    model : Mixture, optional
        In place of the paper's.
    trials, rng, workers, progress
        As in `ssl_theory.simulate`.

    Returns
    -------
    Plot
    """
    models = [model] if model else [Mixture.isotropic(60, s**0.5) for s in (2, 1)]
    cases = [(each, c_l) for each in models for c_l in (1, 3)]
    tasks = [
        _Hyperparameters(ModelSource(each), c_l * each.p, each.tau, _informed(each))
        for each, c_l in cases
    ]
    results = run_trials(
        tasks,
        [check.count("trials", trials, least=2)] * len(tasks),
        rng=rng,
        workers=workers,
        progress=progress,
        floats=8.0 * (6 * models[0].p) ** 2,
    )
    grids: list[tuple[str, str, ArrayLike]] = [
        (CENTERED.label, "α/λ_max − 1", PAPER_FACTORS[::2] - 1),
        (ITERATED.label, "Power m", _POWERS),
        (EIGENVECTOR.label, "Eigenvectors s", _VECTORS),
    ]
    panels = []
    for row, each in enumerate(models):
        for column, (name, x_label, grid) in enumerate(grids):
            x, series = np.asarray(grid), []
            for colour, c_l in enumerate((1, 3)):
                accuracies = [trial[column] for trial in results[2 * row + colour]]
                curve = simulated(f"c_l = {c_l}", x, accuracies, colour)
                best = curve.y.argmax()
                series += [
                    curve,
                    Series(
                        f"{curve.label}, best",
                        x[best],
                        curve.y[best],
                        colour,
                        "circle",
                        in_legend=False,
                    ),
                ]
                if each.shared_covariance:
                    bound = predict_bayes(each, c_l=c_l, c_u=6 - c_l).accuracy
                    label, ends = f"{curve.label}, Bayes bound", x[[0, -1]]
                    series.append(Series(label, ends, [bound] * 2, colour, "dashed"))
            title = name if model else f"{name}, ‖μ‖² = {signal_to_noise(each):.3g}"
            panels.append(
                Panel(title, x_label, "Accuracy", series, log_x=column < 2, y_group=str(row))
            )
    return Plot(panels)


@underflow_ignored
def figure_8() -> Plot:
    """g(q), the extra unlabelled data that the centered method needs to match Bayes."""
    q = np.geomspace(1e-2, 1e3, 401)
    g = np.asarray(unlabelled_data_ratio(q))
    top = Series(f"Maximum {g.max():.3f}", q[g.argmax()], g.max(), 1, "circle")
    curve = Series("g(q)", q, g, 1, in_legend=False)
    return Plot(
        [
            Panel(
                "Unlabelled data needed, centered over Bayes", "q", "g(q)", [curve, top], log_x=True
            )
        ]
    )
