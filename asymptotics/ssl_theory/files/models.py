"""Saved models: JSON with a format version."""

import json
from pathlib import Path
from typing import Any

from numpy import asarray
from numpy.typing import ArrayLike

from ..errors import InputError
from ..model.mixture import Mixture
from .paths import PathLike, reading, replacing

FORMAT, VERSION = "ssl-theory model", 1


def save_model(model: Mixture, path: PathLike, *, classes: ArrayLike | None = None) -> None:
    """Write the model at full precision, atomically. `classes` records their names for readers."""
    content = {
        "format": FORMAT,
        "version": VERSION,
        "classes": None if classes is None else asarray(classes).tolist(),
        "priors": model.priors.tolist(),
        "means": model.means.tolist(),
        "covariances": [covariance.tolist() for covariance in model.distinct_covariances],
    }
    with replacing(path) as temporary:
        temporary.write_text(json.dumps(content) + "\n", encoding="utf-8")


def load_model(path: PathLike) -> Mixture:
    """Read a model that `save_model` or `ssl-theory estimate --save` wrote."""
    return load_model_and_classes(path)[0]


def load_model_and_classes(path: PathLike) -> tuple[Mixture, list[Any]]:
    """The model, and the names of its classes if they were recorded."""
    with reading(path):
        try:
            content = json.loads(Path(path).read_bytes())
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise InputError("This is not a whole saved model; make one with estimate --save.")
        if str(content.get("version")) != str(VERSION):
            raise InputError(
                f"Its format version is {content.get('version')!r}, and this release reads "
                f"version {VERSION}. Upgrade ssl-theory."
            )
        for key in ("means", "covariances", "priors"):
            if not isinstance(content.get(key), list):
                raise InputError(f"The saved model has no list of {key}.")
        spreads, priors = content["covariances"], content["priors"]
        given = {"covariance": spreads[0]} if len(spreads) == 1 else {"covariances": spreads}
        names = content.get("classes")
        model = Mixture(content["means"], **given, priors=priors)
        return model, names if isinstance(names, list) else []
