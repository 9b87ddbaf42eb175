"""Self-training: EM on soft pseudo-labels."""

import numpy as np
from numpy.typing import ArrayLike

from ..empirical.self_training import solve_self_training
from ..errors import OutsideTheoryError
from ..model.mixture import Mixture
from ..results.predictions import Prediction
from ..results.rules import RuleName
from ..results.samples import Measurement
from ..theory.bayes import is_equal_pair
from ..theory.self_training import CONDITIONS, self_training_limit
from .measuring import Runs, can_simulate
from .question import Question
from .record import Method


def _at_size(question: Question) -> Measurement | None:
    """The solver needs no setting, so it can be run even where the limit is refused."""
    return (
        Runs(question, "none", solve_self_training).measure()
        if can_simulate(question, "none")
        else None
    )


def _is_simulated(question: Question) -> bool:
    """Every size is, on the models that the theory does not refuse at once."""
    return question.sizes.counted and is_equal_pair(question.model) and not question.label_noise


SELF_TRAINING = Method(
    name="self-training",
    predict=lambda question: self_training_limit(question.model, question.sizes),
    at_size=_at_size,
    solve=solve_self_training,
    graph="none",
    label="Self-training",
    colour=11,
    is_extension=True,
    needs_unlabelled=True,
    takes_signals=True,
    is_slow=_is_simulated,
)


def predict_self_training(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    rule: RuleName = "best",
) -> Prediction:
    """Accuracy of EM with soft pseudo-labels and a fixed variance, an extension by this project.

    Parameters
    ----------
    model : Mixture
        Two equally likely classes with one covariance.
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size. It is simulated.
    rule : {"best", "sign"}, optional
        The two have one limit here.

    Returns
    -------
    Prediction

    Raises
    ------
    OutsideTheoryError
        If at some point the iteration has no stable fixed point.

    Examples
    --------
    >>> round(predict_self_training(Mixture.isotropic(), c_l=0.5, c_u=4).accuracy, 6)
    0.796024
    """
    found = SELF_TRAINING.answer(Question.of(model, c_l, c_u, n_l, n_u, rule=rule))
    if np.isnan(found.accuracy).any():
        raise OutsideTheoryError(CONDITIONS)
    return found
