"""Describe all that a study's results depend on: its designs, its methods and difkit itself."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import fields
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from difkit.resources import resource
from difkit.simulation.design import Design
from difkit.simulation.digests import digest, parts_of, text_of
from difkit.simulation.replication import Method

STATED = ("sizes", "means", "sds", "groups", "item_names", "anchors", "model")
# These parts of the package show results, and compute none.
PRESENTATION = {"charts", "cli.py", "exercises", "explore", "reporting", "teaching", "bundled"}


def describe_design(design: Design, condition: Mapping[str, object], seed: int) -> dict[str, Any]:
    described = {name: getattr(design, name) for name in STATED}
    described |= {"seed": seed, "condition": dict(condition)}
    for name in (one.name for one in fields(design)):  # the items, and what a subclass adds
        described.setdefault(name, digest(getattr(design, name)))
    described["kind"] = digest(type(design))
    described["first_data_set"] = digest(design.sample((seed, 0)).answers)  # NumPy's stream
    return json.loads(json.dumps(described, default=_plain))


def describe_method(method: Method) -> dict[str, Any]:
    """How it is called, for people to read, and a digest of each part that decides its results."""
    parts = {name: digest(part) for name, part in parts_of(method).items()}
    return {"call": _call(method), "parts": parts}


@cache
def describe_difkit() -> str:
    """A digest of all the code that computes. Reading it as text evens out the line endings."""
    package = Path(__file__).parents[1]
    python = [
        path
        for path in package.rglob("*.py")
        if path.relative_to(package).parts[0] not in PRESENTATION
    ]
    stan = resource("stan").rglob("*.stan")
    texts = sorted(path.read_text(encoding="utf-8") for path in [*python, *stan])
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]


def _call(method: Method) -> str:
    if isinstance(method, partial):
        given = [*map(text_of, method.args)]
        given += [f"{name}={text_of(value)}" for name, value in sorted(method.keywords.items())]
        return f"{_call(method.func)}({', '.join(given)})"
    name = getattr(method, "__name__", type(method).__name__)
    return f"dk.{name}" if (getattr(method, "__module__", "") or "").startswith("difkit.") else name


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else text_of(value)
