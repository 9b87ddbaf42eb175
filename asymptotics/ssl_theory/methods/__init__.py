"""One file a method, which pairs its theory with its solver; and the registry of them all."""

from .question import Question
from .record import Method
from .registry import METHODS, register, unregister

__all__ = ["METHODS", "Method", "Question", "register", "unregister"]
