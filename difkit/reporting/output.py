"""Write a report or a table without ever replacing somebody else's file.

A file may be replaced unasked only if it shows that it is difkit's earlier output of the same kind:

    .html    its last line holds a digest of the rest, so an edited page no longer counts
    .xlsx    so does the comment of its zip archive, which Excel drops when it saves
    .docx    the same, with Word
    .csv     has no room for a digest, so it must start with the very header that difkit writes
"""

import csv
import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

from difkit.basics.saving import save

SEAL = b"<!-- difkit %s -->\n"
RESULT_COLUMNS = ("item", "statistic", "df", "p")  # how the table of every result starts


@dataclass(frozen=True)
class Output:
    """A file that is to be written. Making one checks its place, before time is spent on it."""

    path: Path
    overwrite: bool = False
    columns: Sequence[str] = ()  # of a table, which tell it from other tables

    def __post_init__(self) -> None:
        self._check()

    def write(self, content: bytes) -> Path:
        """Save the content, and say so if that replaces a file."""
        self._check()  # again, since an analysis takes time
        was_there = self.path.exists()
        save(self.path, self._sealed(content))
        if was_there:
            print(f"Replaced the earlier {self.path}.")
        return self.path

    def _check(self) -> None:
        if self.path.exists() and not (self.overwrite or self._is_earlier_output()):
            raise FileExistsError(
                f"{self.path} is already there, and is not an unchanged earlier output of this "
                "kind. It was kept. Give another name, or overwrite=True to replace it."
            )

    def _is_earlier_output(self) -> bool:
        with self.path.open("rb") as file:
            if self.path.suffix.lower() == ".csv":
                header = io.StringIO()
                csv.writer(header, quoting=csv.QUOTE_ALL, lineterminator="").writerow(self.columns)
                expected = header.getvalue().encode("utf-8-sig")
                # A result's further columns depend on its method. Any other table's must end here.
                ends = [b",", b"\r", b"\n"] if self.columns == RESULT_COLUMNS else [b"\r", b"\n"]
                return file.read(len(expected)) == expected and file.read(1) in ends
            if not is_zipfile(file):
                return _is_sealed(self.path.read_bytes())
            try:
                with ZipFile(file) as archive:
                    return archive.comment == self._comment(archive)
            except BadZipFile:
                return False

    def _sealed(self, content: bytes) -> bytes:
        """An archive gets its comment here. A page has its seal already, from `sealed_page`."""
        file = io.BytesIO(content)
        if is_zipfile(file):
            with ZipFile(file, "a") as archive:
                archive.comment = self._comment(archive)
        return file.getvalue()

    def _comment(self, archive: ZipFile) -> bytes:
        checksums = [member.CRC for member in archive.infolist()]
        return b"difkit " + _digest(repr([*self.columns, *checksums]).encode())


def sealed_page(page: str) -> str:
    """The page with its digest as a last line."""
    return page + (SEAL % _digest(page.encode())).decode()


def _is_sealed(content: bytes) -> bool:
    page = content[: -len(SEAL % _digest(b""))]
    return content == page + SEAL % _digest(page)


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest()[:16].encode()
