"""Finding the data sets, Stan programs and lessons that ship with difkit."""

from pathlib import Path

FOLDERS = ("data", "notebooks", "stan")


def resource(folder: str) -> Path:
    """The folder `data`, `notebooks` or `stan`, in a checkout and in an installed wheel alike.

    >>> resource("data").name
    'data'
    """
    if folder not in FOLDERS:
        raise ValueError(f"difkit ships no folder {folder!r}. Choose from {', '.join(FOLDERS)}.")
    package = Path(__file__).resolve().parent
    bundled = package / "bundled"  # only a wheel has it
    return (bundled if bundled.is_dir() else package.parent) / folder
