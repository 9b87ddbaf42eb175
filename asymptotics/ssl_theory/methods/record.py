"""What the rest of the library knows about a method, and the question that it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from ..empirical.problem import Solution
from ..errors import OutsideTheoryError
from ..model.kernels import Kernel, KernelLike, as_kernel
from ..model.mixture import Mixture, require_model
from ..model.sizes import Sizes
from ..results.predictions import Prediction


@dataclass(frozen=True, eq=False, kw_only=True)
class Question:
    """What a method is asked to predict.

    Attributes
    ----------
    model : Mixture
    sizes : Sizes
        `sizes.c_l` and `sizes.c_u` are arrays of one shape.
    kernel : Kernel
    setting : mapping
        The hyperparameters that the user fixed. The method chooses the others.
    """

    model: Mixture
    sizes: Sizes
    kernel: Kernel
    setting: Mapping[str, ArrayLike]

    @classmethod
    def of(
        cls,
        model: Mixture,
        *sizes: ArrayLike | None,
        kernel: KernelLike = None,
        **setting: ArrayLike | None,
    ) -> "Question":
        """From a public function's arguments. `sizes` are c_l, c_u, n_l and n_u."""
        require_model(model)
        return cls(
            model=model,
            sizes=Sizes.of(model.p, *sizes),
            kernel=as_kernel(kernel),
            setting={name: value for name, value in setting.items() if value is not None},
        )


Predictor: TypeAlias = Callable[[Question], Prediction]
Solver: TypeAlias = Callable[..., Solution]
Arguments: TypeAlias = dict[str, Any]


def _no_arguments(question: Question, prediction: Prediction | None) -> Arguments:
    return {}


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """A solver, with its theory if it has one. `register` makes it known everywhere.

    Parameters
    ----------
    name : str
        What users call it.
    predict : callable or None
        From a `Question` to a `Prediction`. None if the method can only be measured.
    solve : callable
        ``solve(weights or data, labelled, labels, **arguments)`` returns a `Solution`.
    graph : {"none", "dense", "knn"}
        What the solver takes: the data, the kernel's weights, or a k-NN graph.
    arguments : callable, optional
        From the question and the prediction at one size to the solver's keyword arguments.
    settings : tuple of str, optional
        Which of a comparison's hyperparameters, such as "alpha", are meant for this method.
    oracle_grid : mapping, optional
        Solver arguments that hold a grid, for tuning on the true classes.
    score_scale : callable, optional
        From the question to the factor that turns the solver's scores into the predicted ones.
        Without it they are matched by their mean square.
    label, solver_label : str, optional
        Its name in figures, and that of its solver if this differs.
    colour : int, optional
        An index into the figures' palette.
    is_bound : bool, optional
        Whether it is a ceiling, and so never the method to recommend.
    is_extension : bool, optional
        Whether its theory is not a published theorem.
    uses_unlabelled : bool, optional
        Whether unlabelled points change its accuracy.
    """

    name: str
    predict: Predictor | None
    solve: Solver
    graph: Literal["none", "dense", "knn"]
    arguments: Callable[[Question, Any], Arguments] = _no_arguments
    settings: tuple[str, ...] = ()
    oracle_grid: Mapping[str, ArrayLike] = field(default_factory=dict)
    score_scale: Callable[[Question], float | None] | None = None
    label: str = ""
    solver_label: str = ""
    colour: int = 6
    is_bound: bool = False
    is_extension: bool = False
    uses_unlabelled: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", self.label or self.name)
        object.__setattr__(self, "solver_label", self.solver_label or self.label)

    def own(self, question: Question) -> Question:
        """The question without the hyperparameters that are meant for other methods."""
        setting = {key: value for key, value in question.setting.items() if key in self.settings}
        return replace(question, setting=setting)

    def answer(self, question: Question) -> Any:
        """The prediction, under this method's name."""
        if self.predict is None:
            raise OutsideTheoryError(f"The {self.name} method has no theory; simulate it.")
        found = self.predict(question)
        extension = self.is_extension or found.scores.is_extension
        return replace(found, method=self.name, is_extension=extension)
