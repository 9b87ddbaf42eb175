"""The resolvent for a model, a kernel and a branch."""

from typing import TypeAlias

from ..model.kernels import Expansion, KernelLike, as_kernel
from ..model.mixture import Mixture, require_model
from .binary import BinaryResolvent
from .multiclass import MulticlassResolvent
from .resolvent import Branch
from .signals import SignalResolvent

AnyResolvent: TypeAlias = BinaryResolvent | MulticlassResolvent


def expand(model: Mixture, kernel: KernelLike) -> Expansion:
    """The kernel near the model's τ."""
    require_model(model)
    return as_kernel(kernel).expand(model.tau)


def resolvent_of(
    model: Mixture,
    kernel: KernelLike,
    branch: Branch = "positive",
    label_noise: float = 0.0,
    signals: tuple[float, ...] = (),
) -> AnyResolvent:
    """The resolvent, which the model keeps for the next call."""
    arguments = expand(model, kernel), branch, label_noise
    if signals:
        return model.derived(SignalResolvent, *arguments, signals)
    if model.n_classes == 2:
        return model.derived(BinaryResolvent, *arguments)
    return model.derived(MulticlassResolvent, *arguments)
