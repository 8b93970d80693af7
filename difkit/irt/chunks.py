"""Work on some rows at a time, so that working arrays do not grow with the number of people."""

from collections.abc import Iterator

NUMBERS_AT_ONCE = 500_000  # in one array


def chunks(n_rows: int, width: int) -> Iterator[slice]:
    """Slices of rows that keep an array of this width small."""
    step = max(NUMBERS_AT_ONCE // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, n_rows, step))
