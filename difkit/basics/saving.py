"""Writing a file so that a failure leaves the earlier one whole."""

import os
import secrets
import shutil
from pathlib import Path

type AnyPath = str | os.PathLike[str]


def destination(path: AnyPath, *suffixes: str) -> Path:
    """Check where a file is to go, before any time is spent on its content."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"The name {path.name!r} must end in {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {str(path.parent)!r}. Make it first.")
    return path


def save(path: Path, content: bytes, *, private: bool = False) -> None:
    """Write beside the file and then rename, which either happens in full or not at all.

    A new `private` file can be read by its owner alone.
    """
    target = path.resolve()  # a link keeps pointing at the file
    draft = target.with_name(f".difkit-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            elif private:
                draft.chmod(0o600)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        reason = (
            f"Could not write {path} ({error.strerror or error}). Any earlier file is unchanged."
        )
        raise type(error)(reason) from error
    finally:
        if draft.exists():
            draft.unlink()
