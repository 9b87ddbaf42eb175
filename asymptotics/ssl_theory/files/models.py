"""Saved models: JSON with a format version."""

import json
import re
from dataclasses import dataclass
from typing import Any

from numpy import asarray
from numpy.typing import ArrayLike

from ..errors import InputError
from ..model.mixture import Mixture
from .paths import PathLike, reading, replacing
from .sources import Source

FORMAT, VERSIONS = "ssl-theory model", (1, 2)  # the second adds an estimate's measured curves


@dataclass(frozen=True)
class Saved:
    """What a file holds. An estimate on a graph has no model."""

    model: Mixture | None
    classes: list[Any] | None
    curves: dict[str, Any] | None = None

    def write(self, path: PathLike) -> None:
        require_replaceable(path)
        content: dict[str, Any] = {
            "format": FORMAT,
            "version": 1 if self.curves is None else 2,
            "classes": self.classes,
        }
        if (model := self.model) is not None:
            content |= {"priors": model.priors.tolist(), "means": model.means.tolist()}
            content["covariances"] = [each.tolist() for each in model.distinct_covariances]
        content |= {} if self.curves is None else {"curves": self.curves}
        with replacing(path) as temporary:
            temporary.write_text(json.dumps(content) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, path: PathLike) -> "Saved":
        with reading(path):
            try:
                content = json.loads(Source.of(path).text())
            except (ValueError, RecursionError):
                content = None
            if not isinstance(content, dict) or content.get("format") != FORMAT:
                raise InputError("This is not a whole saved model; make one with estimate --save.")
            if str(content.get("version")) not in map(str, VERSIONS):
                raise InputError(
                    f"Its format version is {content.get('version')!r}, and this release reads up "
                    f"to {VERSIONS[-1]}. Upgrade ssl-theory."
                )
            names, curves = content.get("classes"), content.get("curves")
            model = _model(content) if curves is None or "means" in content else None
            return cls(model, names if isinstance(names, list) else None, curves)


def _model(content: dict[str, Any]) -> Mixture:
    for key in ("means", "covariances", "priors"):
        if not isinstance(content.get(key), list) or None in content[key]:
            raise InputError(f'Its key "{key}" must be a list of numbers.')
    spreads = content["covariances"]
    given = {"covariance": spreads[0]} if len(spreads) == 1 else {"covariances": spreads}
    try:
        return Mixture(content["means"], **given, priors=content["priors"])
    except InputError as error:  # name the file's keys, where the library names its arguments
        message = re.sub(r"`covariances?(\[\d+\])?`", r"`covariances\1`", str(error))
        raise type(error)(re.sub("`([^`]*)`", r'key "\1"', message)) from error


def require_replaceable(path: PathLike) -> None:
    """Refuse to write a model over a file that is something else."""
    file = Source.of(path).path
    if file.is_file() and file.stat().st_size:
        with reading(path), file.open("rb") as stream:
            if FORMAT.encode() not in stream.read():
                raise InputError("It exists and is not a saved model, so it is not replaced.")


def save_model(model: Mixture, path: PathLike, *, classes: ArrayLike | None = None) -> None:
    """Write a model at full precision, whole or not at all.

    Parameters
    ----------
    model : Mixture
    path : path
        If it exists, it must be a saved model.
    classes : array_like, optional
        Their names, for readers.
    """
    Saved(model, None if classes is None else asarray(classes).tolist()).write(path)


def load_model(path: PathLike) -> Mixture:
    """Read the Gaussian model that `save_model` or ``ssl-theory estimate --save`` wrote.

    Parameters
    ----------
    path : path

    Returns
    -------
    Mixture
    """
    return gaussian_part(Saved.read(path), path)


def gaussian_part(saved: Saved, path: PathLike) -> Mixture:
    if saved.model is None:
        raise InputError(f"{path}: It was measured on a graph, and holds no Gaussian model.")
    return saved.model
