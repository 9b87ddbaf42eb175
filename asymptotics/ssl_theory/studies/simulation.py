"""Theory beside simulation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Seed
from ..empirical.sampling import DataSource, ModelSource
from ..empirical.trials import MAX_TRIALS, Progress, run_trials
from ..methods.record import Method, Question
from ..methods.registry import Names, for_each_method
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..model.sizes import Sizes, as_count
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
    methods: Names = None,
    oracle: bool = False,
    trials: ArrayLike = 50,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
    source: DataSource | None = None,
) -> Simulation:
    """Run each method on samples from the model, and set the result beside its prediction."""
    whole = Question.of(model, c_l, c_u, n_l, n_u, kernel=kernel, e=e, theta=theta, alpha=alpha)
    check.at_most_one(**whole.setting, oracle=oracle or None)
    names = ("c_l" if n_l is None else "n_l", "c_u" if n_u is None else "n_u")
    points = list(_points(whole, names, check.counts("trials", trials, least=2, most=MAX_TRIALS)))

    def runs(method: Method) -> list[Run]:
        return [Run.of(method, question, oracle) for question, _ in points]

    planned, missing = for_each_method(runs, methods)
    drawn_from = source or ModelSource(model)
    experiments = [
        Experiment(
            source=drawn_from,
            n_l=int(question.sizes.n_l),
            n_u=int(question.sizes.n_u),
            runs=[(each[i].method, each[i].arguments) for each in planned.values()],
            kernel=whole.kernel,
            tau=model.tau,
            kept=int(_HISTOGRAM_SCORES / (repeats * len(points))),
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


def _points(
    whole: Question, names: tuple[str, str], trials: Array
) -> Iterator[tuple[Question, int]]:
    """The question at each single size, in whole points, with its number of trials."""
    p, counts = whole.model.p, {}
    for name, ratio, least in zip(
        names, whole.sizes.ratios.values(), (whole.model.n_classes, 1), strict=True
    ):
        counts[name] = as_count(name, ratio, p)
        rule = f"give at least {least} of these points in a simulation (p = {p})"
        check.require(name, ratio if name[0] == "c" else counts[name], counts[name] >= least, rule)
    setting = {key: check.real_array(key, v, infinite=True) for key, v in whole.setting.items()}
    arrays = check.broadcast(**counts, trials=trials, **setting)
    check.require_points(arrays[0].size, 1000)
    for n_l, n_u, repeats, *values in zip(*(array.flat for array in arrays), strict=True):
        sizes, own = Sizes.of(p, n_l=n_l, n_u=n_u), dict(zip(setting, values, strict=True))
        yield replace(whole, sizes=sizes, setting=own), int(repeats)
