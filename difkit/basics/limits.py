"""The largest input that `read` accepts. Each limit is checked before the memory is spent."""

LIMITS = {
    "people": 2_000_000,
    "items": 1_000,
    "groups": 200,
    "columns": 5_000,
    "cells": 200_000_000,  # rows x columns
    "bytes": 1_000_000_000,
}
MAX_CATEGORIES = 25


class LimitError(ValueError):
    """The input is larger than difkit takes."""


def check_limit(what: str, count: int, where: str = "The data") -> None:
    if count > LIMITS[what]:
        remedy = {
            "items": "Name the items of one test with items=.",
            "groups": "Is it an ID or a continuous variable? Merge its values into fewer groups.",
        }.get(what, "Read a sample of the people, or only the columns that you need.")
        raise LimitError(f"{where}: {count:,} {what}, past the limit of {LIMITS[what]:,}. {remedy}")


def check_shape(rows: int, columns: int, long: bool = False, where: str = "The data") -> None:
    if not long:  # a long table has many rows for each person
        check_limit("people", rows, where)
    check_limit("columns", columns, where)
    check_limit("cells", rows * columns, where)
