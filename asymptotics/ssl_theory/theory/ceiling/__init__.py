"""The Bayes optimum for any priors, one covariance, K classes and noisy labels.

It extends eq. 59 by the cavity method. `docs/theory.md` derives it.
"""

from .limit import bayes_limit, is_scalar

__all__ = ["bayes_limit", "is_scalar"]
