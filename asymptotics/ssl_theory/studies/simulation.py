"""Theory beside simulation."""

from collections.abc import Iterator
from dataclasses import dataclass

from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from .._internal.floats import underflow_ignored
from ..empirical.sampling import DataSource, ModelSource
from ..empirical.trials import MAX_TRIALS, run_trials
from ..errors import InputError
from ..methods.question import Question
from ..methods.record import Method
from ..methods.registry import Names, for_each_method
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..model.sizes import BATCH
from ..results.rules import RuleName
from ..results.tables import Row, Tabular
from .agreement import Agreement, Run
from .experiment import Experiment
from .lookup import only_one

_HISTOGRAM_SCORES = 40_000


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Tabular):
    """Every method at every size. With one size, ``simulation["centered"]`` looks a method up.

    Attributes
    ----------
    agreements : list of Agreement
        Method by method, and within each size by size.
    missing : dict
        Why a method was left out.
    """

    agreements: list[Agreement]
    missing: dict[str, str]

    def __getitem__(self, method: str) -> Agreement:
        return only_one([each for each in self.agreements if each.method == method], method)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(each.method for each in self.agreements))

    def to_rows(self) -> list[Row]:
        return [row for agreement in self.agreements for row in agreement.to_rows()]


@underflow_ignored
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
    a: ArrayLike | None = None,
    b: ArrayLike | None = None,
    kernel: KernelLike = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
    methods: Names = None,
    oracle: bool = False,
    trials: ArrayLike = 50,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
    source: DataSource | None = None,
) -> Simulation:
    """Run each method on samples from the model, beside its prediction at that size.

    Each runs with the settings and the decision rule of that prediction.

    Parameters
    ----------
    model : Mixture
    n_l, n_u : array_like
        Counts of labelled and unlabelled points. With n_u = 0, a later batch is classed.
    c_l, c_u : array_like
        Or their ratios to p, which are rounded to counts.
    e, theta, alpha : array_like, optional
        At most one of them fixes the centered method's setting.
    a, b : array_like, optional
        The weights of ridge and of the quadratic family.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.
    methods : str or iterable of str, optional
        Names from `METHODS`. By default all that cover the model.
    oracle : bool, optional
        Tune on each trial's true classes, as the paper does. This flatters a method.
    trials : array_like, optional
    rng : int or Generator, optional
    workers : int, optional
        Processes; by default all cores for a long run. The result does not depend on it.
    progress : callable, optional
        Called with the steps done and their total, which is 0 if it is not known.
    source : DataSource, optional
        Labelled rows to draw from, in place of the model.

    Returns
    -------
    Simulation
    """
    whole = Question.of(
        model, c_l, c_u, n_l, n_u, kernel=kernel, rule=rule, label_noise=label_noise
    )
    whole = whole.with_setting(e=e, theta=theta, alpha=alpha, a=a, b=b)
    for name, value in whole.setting.items():
        check.at_most_one(**{name: value}, oracle=oracle or None)
    rule_for_labels = f"give a label a class in a simulation (p = {model.p})"
    enough = whole.sizes.n_l >= model.n_classes
    check.require(
        *(("c_l", whole.sizes.c_l) if n_l is None else ("n_l", whole.sizes.n_l)),
        enough,
        rule_for_labels,
    )
    points = _points(whole, check.counts("trials", trials, least=2, most=MAX_TRIALS))
    drawn_from = ModelSource(model, whole.label_noise) if source is None else source
    if (drawn_from.p, len(drawn_from.priors)) != (model.p, model.n_classes):
        raise InputError(
            f"`source` has {len(drawn_from.priors)} classes in {drawn_from.p} dimensions, and the "
            f"model {model.n_classes} in {model.p}."
        )
    if source is not None:
        check.require("label_noise", label_noise, not label_noise, "be 0 with a `source`")

    def runs(method: Method) -> list[Run]:
        return [Run.of(method, question, oracle) for question, _ in points]

    planned, missing = for_each_method(runs, methods)
    experiments = [
        Experiment(
            source=drawn_from,
            n_l=int(question.sizes.n_l),
            n_u=int(question.sizes.n_u) or BATCH,
            runs=[(each[i].method, each[i].arguments, each[i].rule) for each in planned.values()],
            kernel=whole.kernel,
            tau=model.tau,
            kept=max(_HISTOGRAM_SCORES // (repeats * len(points)), 1),
        )
        for i, (question, repeats) in enumerate(points)
    ]
    results = run_trials(
        experiments,
        [repeats for _, repeats in points],
        rng=rng,
        workers=workers,
        progress=progress,
        floats=max(experiment.floats for experiment in experiments),
    )
    agreements = [
        run.agreement([trial[j] for trial in outcomes])
        for j, each in enumerate(planned.values())
        for run, outcomes in zip(each, results, strict=True)
    ]
    return Simulation(agreements, missing)


def _points(whole: Question, trials: Array) -> list[tuple[Question, int]]:
    """The question at each single size, with its number of trials."""
    setting = {key: check.real_array(key, v, infinite=True) for key, v in whole.setting.items()}
    n_l, n_u, trials, *_ = check.broadcast(
        n_l=whole.sizes.n_l, n_u=whole.sizes.n_u, trials=trials, **setting
    )
    check.require_points(trials.size, 1000)
    return list(zip(whole.at(n_l, n_u).points(), trials.ravel().tolist(), strict=True))
