"""One resolvent for each model, kernel and branch, kept for as long as the model lives."""

from weakref import WeakKeyDictionary

from ..errors import InputError
from ..kernels import Expansion, KernelLike, as_kernel
from ..mixture import Mixture
from .multiclass import MulticlassResolvent
from .resolvent import Branch, Resolvent

_latest: WeakKeyDictionary[Mixture, dict[Branch, Resolvent]] = WeakKeyDictionary()


def require_model(model: object) -> None:
    """Refuse anything but a Mixture."""
    if not isinstance(model, Mixture):
        raise InputError(
            f"The model must be a Mixture, such as Mixture.isotropic(); got {type(model).__name__}."
        )


def expand(model: Mixture, kernel: KernelLike) -> Expansion:
    """The kernel near the model's τ."""
    require_model(model)
    return as_kernel(kernel).expand(model.tau)


def resolvent_of(model: Mixture, kernel: KernelLike, branch: Branch = "centered") -> Resolvent:
    """The resolvent, reused when the kernel is the one last asked for."""
    expansion = expand(model, kernel)
    known = _latest.setdefault(model, {})
    resolvent = known.get(branch)
    if resolvent is None or resolvent.kernel != expansion:
        kind = Resolvent if model.n_classes == 2 else MulticlassResolvent
        resolvent = known[branch] = kind(model, expansion, branch)
    return resolvent
