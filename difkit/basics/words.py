"""Small helpers for messages."""

from collections.abc import Iterable


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few values.

    >>> listed("abcde", most=3)
    'a, b, c and 2 more'
    """
    texts = [str(value) for value in values]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(text[:60] for text in texts[:most]) + more


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "person")
    ('1 row', '1,200 people')
    """
    plural = "people" if noun == "person" else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
