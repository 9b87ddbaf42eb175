"""The resolvent for a model, a kernel and a branch."""

from typing import TypeAlias

from ..model.kernels import Expansion, KernelLike, as_kernel
from ..model.mixture import Mixture, require_model
from . import binary, multiclass, tradeoff
from .resolvent import Branch, Resolvent


class BinaryResolvent(Resolvent):
    """The operations of `multiclass.MulticlassResolvent`, in closed form for two classes."""

    at_position = binary.at_position
    at_norm = binary.at_norm
    without_labels = binary.without_labels
    best_position = tradeoff.best_position


AnyResolvent: TypeAlias = BinaryResolvent | multiclass.MulticlassResolvent


def expand(model: Mixture, kernel: KernelLike) -> Expansion:
    """The kernel near the model's τ."""
    require_model(model)
    return as_kernel(kernel).expand(model.tau)


def resolvent_of(model: Mixture, kernel: KernelLike, branch: Branch = "positive") -> AnyResolvent:
    """The resolvent, which the model keeps for the next call."""
    expansion = expand(model, kernel)
    if model.n_classes == 2:
        return model.derived(BinaryResolvent, expansion, branch)
    return model.derived(multiclass.MulticlassResolvent, expansion, branch)
