"""The other regime: fixed dimension and growing n, after Slepčev's continuum limits."""

from .connectivity import connection_probability, connection_radius, transport_rate
from .findings import Assessment
from .game import solve_game
from .geometry import GraphSolution, standard_points
from .higher_order import solve_higher_order
from .limit import Minimiser, continuum_energy, continuum_minimiser, limit_energy, region_minimiser
from .profiles import kernel_mass, sigma_eta
from .regimes import assess
from .simulation import simulate
from .survival import higher_order_share, surviving_share
from .transport import infinity_distance, tlp_distance
from .variational import discrete_energy, solve_p_laplacian

__all__ = [
    "Assessment",
    "GraphSolution",
    "Minimiser",
    "assess",
    "connection_probability",
    "connection_radius",
    "continuum_energy",
    "continuum_minimiser",
    "discrete_energy",
    "higher_order_share",
    "infinity_distance",
    "kernel_mass",
    "limit_energy",
    "region_minimiser",
    "sigma_eta",
    "simulate",
    "solve_game",
    "solve_higher_order",
    "solve_p_laplacian",
    "standard_points",
    "surviving_share",
    "tlp_distance",
    "transport_rate",
]
