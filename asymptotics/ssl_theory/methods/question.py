"""The question that a method answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Progress
from ..model.kernels import Kernel, KernelLike, as_kernel
from ..model.mixture import Mixture, require_model
from ..model.noise import checked_noise
from ..model.sizes import Counts, Sizes
from ..results.rules import RULES, RuleName


@dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    """What a method is asked to predict.

    Attributes
    ----------
    model : Mixture
    sizes : Sizes
        `sizes.c_l` and `sizes.c_u` are arrays of one shape.
    kernel : Kernel
    rule : {"best", "sign"}
        The decision rule to tune for.
    label_noise : float
    setting : mapping
        The hyperparameters that the user fixed. The method chooses the others.
    """

    model: Mixture
    sizes: Sizes
    kernel: Kernel
    rule: RuleName
    label_noise: float
    setting: Mapping[str, ArrayLike]
    progress: Progress = None
    may_simulate: bool = True

    @classmethod
    def of(
        cls,
        model: Mixture,
        *sizes: ArrayLike | None,
        kernel: KernelLike = None,
        rule: RuleName = "best",
        label_noise: float = 0.0,
        progress: Progress = None,
    ) -> "Question":
        """From a public function's arguments. `sizes` are c_l, c_u, n_l and n_u."""
        require_model(model)
        check.choice("rule", rule, RULES)
        return cls(
            model=model,
            sizes=Sizes.of(model.p, *sizes),
            kernel=as_kernel(kernel),
            rule=rule,
            label_noise=checked_noise(label_noise, model.n_classes),
            setting={},
            progress=progress,
        )

    def with_setting(self, **setting: ArrayLike | None) -> "Question":
        """The same question with those hyperparameters that are not None."""
        return replace(self, setting={key: v for key, v in setting.items() if v is not None})

    def at(self, n_l: ArrayLike, n_u: ArrayLike) -> "Question":
        """The same question at other counts."""
        return replace(self, sizes=Sizes.of(self.model.p, n_l=n_l, n_u=n_u))

    def in_the_limit(self, **setting: ArrayLike) -> "Question":
        """The same ratios as p grows, with these hyperparameters if any are given."""
        sizes = replace(self.sizes, counted=False)
        return replace(self, sizes=sizes, setting=setting or self.setting)

    def points(self) -> Iterator["Question"]:
        """The question at each single size and setting, in whole points."""
        values = {key: check.real_array(key, v, infinite=True) for key, v in self.setting.items()}
        arrays = check.broadcast(n_l=self.sizes.n_l, n_u=self.sizes.n_u, **values)
        for n_l, n_u, *own in zip(*(array.ravel().tolist() for array in arrays), strict=True):
            yield replace(self.at(n_l, n_u), setting=dict(zip(values, own, strict=True)))

    def value(self, name: str) -> float:
        """A hyperparameter of a single point."""
        return float(check.real_array(name, self.setting[name], infinite=True))

    @property
    def counts(self) -> Counts:
        """A single size, class by class."""
        return Counts.of(
            int(self.sizes.n_l), int(self.sizes.n_u), self.model.priors, self.label_noise
        )
