"""Where a file's bytes are, and which format they are in."""

import gzip
import io
import logging
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .._internal.checks import require_memory
from ..errors import InputError
from .paths import PathLike

ARRAYS = (".npy", ".npz", ".mat")
LIBSVM = (".libsvm", ".svm", ".svmlight")
_SILENT = logging.NullHandler()
_WITH_PARTS = (*ARRAYS, ".xlsx", ".xlsm")


@dataclass(frozen=True)
class Source:
    """A file, or "-" for standard input; `name` picks one of its arrays or sheets."""

    path: Path
    name: str | None

    @classmethod
    def of(cls, source: PathLike) -> "Source":
        file, _, name = str(source).rpartition(":")
        if Path(file).suffix.lower() in _WITH_PARTS and not Path(source).exists():
            return cls(Path(file), name)
        found = cls(Path(source), None)
        if found.suffix in (".pkl", ".pickle", ".xls", ".ods"):
            raise InputError(f"{found.suffix} files are not read. Save it as CSV, .xlsx or .npz.")
        return found

    @property
    def is_zipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def suffix(self) -> str:
        return (self.path.with_suffix("") if self.is_zipped else self.path).suffix.lower()

    def open(self) -> IO[bytes]:
        """A stream that can be read more than once."""
        if self.path.is_file() and not self.is_zipped:
            return self.path.open("rb")
        content = io.BytesIO()
        opener = gzip.open if self.is_zipped else open
        with sys.stdin.buffer if str(self.path) == "-" else opener(self.path, "rb") as stream:
            try:
                while block := stream.read(2**26):
                    content.write(block)
                    require_memory(content.tell() / 2, "Unpacking it", "Save fewer rows.")
            except (EOFError, zlib.error) as error:
                raise InputError(f"This is not a whole gzip file ({error}).") from error
        content.seek(0)
        return content

    def text(self) -> str:
        from bs4 import UnicodeDammit

        with self.open() as stream:
            require_memory(
                stream.seek(0, io.SEEK_END) / 2, "Reading it as text", "Save it as .npy."
            )
            stream.seek(0)
            if not (content := stream.read()):
                raise InputError("It is empty.")
        logging.getLogger("bs4.dammit").addHandler(_SILENT)  # the error below says it
        text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup
        if text is None or "\0" in text:
            raise InputError("This is not text, and its name has the ending of no other format.")
        return text
