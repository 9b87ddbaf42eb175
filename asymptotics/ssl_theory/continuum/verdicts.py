"""Well-posed, degenerate or disconnected, for each of the four models."""

from .connectivity import transport_rate
from .findings import DERIVED, HEURISTIC, THEOREM, UNCONFIRMED, UNKNOWN, Case, Finding
from .profiles import kernel_mass, sigma_eta
from .survival import label_distance

_WELL, _DEGENERATE, _APART = "well-posed", "degenerate", "disconnected"
_FAR_BELOW, _FAR_ABOVE = 0.3, 10.0  # of the label rate's scale; checked by simulation
_BELOW_RATE = "exponent > dim, but epsilon is below the rate that the theorem needs"


def verdicts(case: Case, order: float) -> list[Finding]:
    """For the original model; and with two labels, the improved, game and higher-order ones."""
    found = [_by_label_rate(case)]
    if case.labels == 2:
        found = [_original(case), _improved(case), _game(case), _higher_order(case, order)]
    if case.connected >= 0.5:
        return found
    reason = "the graph is more likely than not to fall apart"
    return [Finding(each.quantity, _APART, case.chance_basis, reason) for each in found]


def _by_share(case: Case, if_degenerate: str) -> Finding:
    share, basis = case.share
    if share is None:
        return Finding(
            "verdict",
            UNKNOWN,
            UNKNOWN,
            "no checked formula covers it, and it is too large to solve quickly",
        )
    if share < 0.5:
        return Finding("verdict", _DEGENERATE, basis, if_degenerate)
    return Finding(
        "verdict", _WELL, basis, "the graph is connected, and the labels reach its other points"
    )


def _original(case: Case) -> Finding:
    if case.exponent <= case.dim:
        reason = "the exponent is at most the dimension, so as n grows the solution flattens"
        return Finding("verdict", _DEGENERATE, case.limit_basis, reason)
    return _by_share(case, "epsilon is so large that spikes at the labels take most of their gap")


def _by_label_rate(case: Case) -> Finding:
    """Calder, Slepčev and Thorpe: degenerate for a rate ≪ εᵖ, and at p = 2 well-posed for one ≫."""
    rate = f"the label rate is {float(f'{case.label_ratio:.2g}'):g} times epsilon^{case.exponent:g}"
    if case.share[0] is not None:
        return _by_share(case, f"{rate}, and spikes at the labels take most of their contrast")
    # A spike costs 1 for each edge of its label, and the bulk |cos|ᵖ εᵖ on average for every edge.
    stiffness = sigma_eta(case.dim, case.exponent) / kernel_mass(case.dim)
    if case.label_ratio < _FAR_BELOW * stiffness:
        return Finding("verdict", _DEGENERATE, THEOREM, f"{rate}, so the solution flattens")
    if case.exponent == 2 and case.label_ratio > _FAR_ABOVE:
        return Finding("verdict", _WELL, THEOREM, f"{rate}, which is ample")
    return Finding(
        "verdict",
        UNKNOWN,
        UNKNOWN,
        f"{rate}, where no theorem decides, and it is too large to solve quickly",
    )


def _improved(case: Case) -> Finding:
    if case.exponent <= case.dim:
        reason = "exponent <= dim: the label balls shrink to points, which have no capacity"
        return Finding("improved_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if 4 * case.epsilon > label_distance(case.dim):
        reason = "balls of radius 2 epsilon about the two labels overlap"
        return Finding("improved_verdict", _DEGENERATE, DERIVED, reason)
    reason = "converges with no upper window on epsilon, at a bias of order epsilon"
    if case.epsilon < transport_rate(case.n, case.dim):
        return Finding("improved_verdict", _WELL, UNCONFIRMED, _BELOW_RATE)
    return Finding("improved_verdict", _WELL, THEOREM, reason)


def _game(case: Case) -> Finding:
    if case.exponent < 2:
        return Finding("game_verdict", None, DERIVED, "the model needs exponent >= 2")
    if case.exponent <= case.dim:
        reason = "exponent <= dim: the limiting equation cannot hold point labels"
        return Finding("game_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if 2 * case.epsilon > label_distance(case.dim):
        reason = "epsilon is not small: the two labels share neighbours"
        return Finding("game_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if case.epsilon < case.game_rate(1.5 * case.dim):
        return Finding("game_verdict", _WELL, UNCONFIRMED, _BELOW_RATE)
    return Finding("game_verdict", _WELL, case.limit_basis, "exponent > dim: converges uniformly")


def _higher_order(case: Case, order: float) -> Finding:
    name, share = "higher_order_verdict", case.higher_order_share(order)
    if order <= case.dim / 2:
        return Finding(name, _DEGENERATE, THEOREM, f"order {order:g} <= dim/2: labels collapse")
    if share is not None and share < 0.5:
        return Finding(
            name, _DEGENERATE, HEURISTIC, f"order {order:g}: spikes take most of the gap"
        )
    if share is None and case.epsilon > case.n ** (-1 / (2 * order)):
        reason = f"order {order:g}: epsilon is above the rate at which labels collapse"
        return Finding(name, _DEGENERATE, UNCONFIRMED, reason)
    reason = f"order {order:g}: proved for labelled regions, conjectured for points"
    return Finding(name, _WELL, UNCONFIRMED, reason)
