"""Finding the data sets, Stan programs and lessons that ship with difkit."""

from pathlib import Path
from typing import Literal, get_args

type Folder = Literal["data", "notebooks", "stan"]
FOLDERS: tuple[Folder, ...] = get_args(Folder.__value__)


def resource(folder: Folder) -> Path:
    """A folder that ships with difkit, in a checkout and in an installed wheel alike.

    Arguments:
        folder: "data", "notebooks" or "stan".

    >>> resource("data").name
    'data'
    """
    if folder not in FOLDERS:
        raise ValueError(f"difkit ships no folder {folder!r}. Choose from {', '.join(FOLDERS)}.")
    package = Path(__file__).resolve().parent
    bundled = package / "bundled"  # only a wheel has it
    return (bundled if bundled.is_dir() else package.parent) / folder
