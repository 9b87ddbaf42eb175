"""Theory beside simulation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks as check
from ._arrays import Array, Seed
from .empirical.experiment import ORACLE_GRIDS, Experiment, Outcome
from .empirical.sampling import DataSource, ModelSource
from .empirical.trials import MAX_TRIALS, Progress, run_trials, summarise
from .errors import InputError
from .kernels import KernelLike
from .mixture import Mixture
from .results import CenteredPrediction, Prediction
from .tables import Row, Tabular
from .theory.bayes import signal_to_noise
from .theory.branches import require_model
from .theory.methods import compare_methods

_HISTOGRAM_SCORES = 40_000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Agreement(Tabular):
    """One method at one size. Arrays have one entry a class.

    For more than two classes the score of a point is the one for its own class.
    """

    method: str
    n_l: int
    n_u: int
    prediction: Prediction
    tuning: str  # "theory", "given", "oracle" or "none"
    accuracies: Array  # one a trial
    class_accuracy: Array
    alpha: float | None  # the mean over trials
    score_means: Array
    score_deviations: Array
    predicted_means: Array
    predicted_deviations: Array
    scores: list[Array]  # a sample of each class's scores

    @property
    def theory(self) -> float:
        return self.prediction.accuracy

    @property
    def simulated(self) -> float:
        return float(self.accuracies.mean())

    @property
    def standard_error(self) -> float:
        return float(summarise(self.accuracies)[1])

    @property
    def spread(self) -> float:
        """The standard deviation of single runs."""
        return float(summarise(self.accuracies)[2])

    def to_rows(self) -> list[Row]:
        row: Row = {"method": self.method, "n_l": self.n_l, "n_u": self.n_u}
        row |= {name: float(ratio) for name, ratio in self.prediction.sizes.items()}
        for name in ("theory", "simulated", "standard_error", "spread", "tuning"):
            row[name] = getattr(self, name)
        row |= {"trials": len(self.accuracies), "extension": self.prediction.is_extension}
        row["alpha_theory"] = getattr(self.prediction, "alpha", None)
        row["alpha_simulated"] = self.alpha
        pairs = {
            "accuracy": (self.prediction.class_accuracy, self.class_accuracy),
            "mean": (self.predicted_means, self.score_means),
            "variance": (self.predicted_deviations**2, self.score_deviations**2),
        }
        for name, sides in pairs.items():
            # Scores from a tuned grid, or from no point at all, have nothing to be set beside.
            comparable = name == "accuracy" or self.tuning != "oracle"
            for k, (theory, found) in enumerate(zip(*sides, strict=True), start=1):
                row[f"{name}_{k}_theory"] = float(theory) if comparable else None
                row[f"{name}_{k}_simulated"] = (
                    float(found) if comparable and found == found else None
                )
        return [row]


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Tabular):
    """Every method at every size. With one size, `simulation["centered"]` looks a method up."""

    agreements: list[Agreement]
    missing: dict[str, str]  # why a method was left out

    def __getitem__(self, method: str) -> Agreement:
        found = [each for each in self.agreements if each.method == method]
        if len(found) != 1:
            raise KeyError(f"{len(found)} results are for {method!r}; see `.agreements`.")
        return found[0]

    def to_rows(self) -> list[Row]:
        return [row for agreement in self.agreements for row in agreement.to_rows()]


def simulate(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    kernel: KernelLike = None,
    methods: Iterable[str] | None = None,
    oracle: bool = False,
    trials: ArrayLike = 50,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
    source: DataSource | None = None,
) -> Simulation:
    """Run each method on samples from the model, and set the result beside its prediction.

    Sizes are ratios or counts; ratios are rounded to whole points, and the theory is taken
    there. The centered method runs at the theory's e, or at `alpha` if that is given.
    `oracle` instead tunes it and the Laplacian on each trial's true classes, as the paper does,
    which flatters both. `source` draws from labelled data in place of the model.
    """
    require_model(model)
    given = {"e": e, "theta": theta, "alpha": alpha}
    name = check.at_most_one(**given)
    check.at_most_one(**given, oracle=oracle or None)
    arrays = {
        "n_l": _count("l", c_l, n_l, model.p, model.n_classes),
        "n_u": _count("u", c_u, n_u, model.p, 1),
        "trials": check.counts("trials", trials, least=2, most=MAX_TRIALS),
    } | ({name: check.real_array(name, given[name], infinite=True)} if name else {})
    points = np.stack([a.ravel() for a in check.broadcast(**arrays)], axis=1)
    check.require_points(len(points), 1000)

    source_used, experiments, comparisons = source or ModelSource(model), [], []
    methods = None if methods is None else [methods] if isinstance(methods, str) else list(methods)
    for labels, unlabelled, repeats, *value in points:
        ratios = {"c_l": labels / model.p, "c_u": unlabelled / model.p}
        setting = {name: value[0]} if name else {}
        comparison = compare_methods(model, **ratios, **setting, kernel=kernel, methods=methods)
        settings = {
            method: (oracle and ORACLE_GRIDS.get(method)) or _setting(model, prediction, name)
            for method, prediction in comparison.predictions.items()
        }
        comparisons.append(comparison)
        experiments.append(
            Experiment(
                source=source_used,
                n_l=int(labels),
                n_u=int(unlabelled),
                settings=settings,
                kernel=kernel,
                tau=model.tau,
                kept=int(_HISTOGRAM_SCORES / (repeats * len(points))),
            )
        )
    floats = max(experiment.floats for experiment in experiments)
    results = run_trials(
        experiments,
        points[:, 2].astype(int),
        rng=rng,
        workers=workers,
        progress=progress,
        floats=floats,
    )
    agreements = [
        _agreement(
            model,
            comparison[method],
            experiment,
            [outcome[method] for outcome in outcomes],
            _tuning(method, oracle, name),
        )
        for method in comparisons[0].predictions
        for comparison, experiment, outcomes in zip(comparisons, experiments, results, strict=True)
    ]
    return Simulation(agreements, comparisons[0].missing)


def _count(kind: str, ratio: Any, count: Any, p: int, least: int) -> Array:
    name = check.at_most_one(**{f"c_{kind}": ratio, f"n_{kind}": count})
    if name is None:
        raise InputError(f"Give `c_{kind}` or `n_{kind}`.")
    if count is not None:
        return check.counts(name, count, least=least)
    ratios = check.size(name, ratio)
    counts = np.round(ratios * p)
    rule = f"give at least {least} of these points in a simulation (p = {p})"
    check.require(name, ratios, counts >= least, rule)
    return counts


def _tuning(method: str, oracle: bool, given: str | None) -> str:
    if oracle and method in ORACLE_GRIDS:
        return "oracle"
    return {"centered": "given" if given else "theory", "whitened": "theory"}.get(method, "none")


def _setting(model: Mixture, prediction: Prediction, given: str | None) -> dict[str, Any]:
    """The solver's arguments. A sample's λ_max may exceed the predicted α, but e always works."""
    if isinstance(prediction, CenteredPrediction):
        name = "alpha" if given == "alpha" or prediction.method == "whitened" else "e"
        return {name: getattr(prediction, name)}
    if prediction.method == "bayes":
        return {"snr": signal_to_noise(model), "center": model.means.mean(axis=0)}
    return {}


def _agreement(
    model: Mixture,
    prediction: Prediction,
    experiment: Experiment,
    outcomes: list[Outcome],
    tuning: str,
) -> Agreement:
    points, right, first, second = np.sum([outcome.moments for outcome in outcomes], axis=0)
    points[points == 0] = np.nan  # a class too rare to have an unlabelled point
    means, deviations = prediction.score_means, prediction.score_deviations
    scale = 1.0
    if prediction.method == "laplacian":
        ratio = 1 + experiment.n_u / experiment.n_l
        scale = model.p * ratio / (2 * model.priors.prod())
    if model.n_classes > 2:
        means = means.diagonal()
    if getattr(prediction, "e", 1) == 0 or (
        prediction.method == "laplacian" and model.n_classes > 2
    ):
        # In the limit e → 0 only the shape of the scores is predicted, so match their power.
        means, deviations = prediction.scores.means, prediction.scores.deviations
        means = means.diagonal() if model.n_classes > 2 else means
        power = (means**2 + deviations**2) @ model.priors
        scale = np.sqrt(power * np.nansum(points) / max(second.sum(), 1e-300))
    alphas = [outcome.alpha for outcome in outcomes if outcome.alpha is not None]
    return Agreement(
        method=prediction.method,
        n_l=experiment.n_l,
        n_u=experiment.n_u,
        prediction=prediction,
        tuning=tuning,
        accuracies=np.array([outcome.accuracy for outcome in outcomes]),
        class_accuracy=right / points,
        alpha=float(np.mean(alphas)) if alphas else None,
        score_means=scale * first / points,
        score_deviations=scale * np.sqrt(np.maximum(second / points - (first / points) ** 2, 0)),
        predicted_means=means,
        predicted_deviations=deviations,
        scores=[scale * np.concatenate(c) for c in zip(*(o.scores for o in outcomes), strict=True)],
    )
