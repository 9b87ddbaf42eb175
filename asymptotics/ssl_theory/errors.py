"""What the library raises. Messages put argument names in backticks."""


class SslTheoryError(Exception):
    """Base of every error that the library raises on purpose."""


class InputError(SslTheoryError, ValueError):
    """An argument or a file is malformed or out of range."""


class OutsideTheoryError(InputError):
    """The input is well formed, but the result asked for does not cover it."""


class NoLabelsError(OutsideTheoryError):
    """Without labels the method is clustering, which has no theory for this model."""


class TooLargeError(InputError):
    """The job would pass a size limit, or not fit in memory."""


class RefusedSettingError(InputError):
    """A hyperparameter lies inside the spectrum of the sample at hand."""


class DisconnectedError(InputError):
    """Part of a graph has no label, so the values there are not determined."""


class ConvergenceError(SslTheoryError, RuntimeError):
    """An iteration stopped before it reached its tolerance."""


class DoubtfulWarning(UserWarning):
    """A solver's input or its answer looks like a mistake."""


class UnreachedWarning(UserWarning):
    """Some nodes have no path to a label, so their predictions mean nothing."""
