"""Describe designs and methods well enough to tell one study's folder from another's."""

import dis
import hashlib
import inspect
import json
import re
from collections.abc import Mapping
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from difkit.simulation.design import Design
from difkit.simulation.replication import Method

DRAWS = 20  # of the items, since two functions that draw them may agree now and then


def describe_design(design: Design, condition: Mapping[str, object], seed: int) -> dict[str, Any]:
    digest = hashlib.sha256()
    for number in range(DRAWS):
        for values in vars(design.truth((seed, number))).values():
            digest.update(" ".join(f"{value:.6f}" for value in np.ravel(values)).encode())
    if type(design) is not Design:  # a subclass draws more than `truth` shows
        digest.update(design.sample((seed, 0)).to_frame().to_csv(float_format="%.6f").encode())
    stated = ("sizes", "means", "sds", "groups", "item_names", "anchors", "model")
    described = {name: getattr(design, name) for name in stated}
    described |= {"seed": seed, "items": digest.hexdigest()[:16], "condition": dict(condition)}
    return json.loads(json.dumps(described, default=_plain))


def describe_method(method: Method) -> str:
    """Its name and set arguments and, unless it is difkit's, a digest of its code."""
    if isinstance(method, partial):
        given = [*map(_text, method.args)]
        given += [f"{name}={_text(value)}" for name, value in sorted(method.keywords.items())]
        return f"{describe_method(method.func)}({', '.join(given)})"
    method = inspect.unwrap(method)
    if not inspect.isfunction(method):
        return _text(method)
    if (method.__module__ or "").startswith("difkit."):
        return f"dk.{method.__name__}"
    outside = {name: method.__globals__.get(name) for name in _globals(method.__code__)}
    settings = {
        name: value
        for name, value in {**outside, **inspect.getclosurevars(method).nonlocals}.items()
        if isinstance(value, int | float | str | tuple | partial)
    }
    parts = [_code(method.__code__, method.__doc__), sorted(settings.items())]
    parts += [method.__defaults__, method.__kwdefaults__]
    return f"{method.__name__}#{hashlib.sha256(_text(parts).encode()).hexdigest()[:12]}"


def _globals(code: CodeType) -> set[str]:
    """The global names that it reads, in its lambdas and comprehensions too."""
    own = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return own.union(*(_globals(c) for c in code.co_consts if isinstance(c, CodeType)))


def _code(code: CodeType, docstring: str | None = None) -> Any:
    """What the code does, without the file and lines at which it stands."""
    constants = [
        _code(c) if isinstance(c, CodeType) else sorted(map(repr, c)) if type(c) is frozenset else c
        for c in code.co_consts
        if c != docstring
    ]
    return code.co_code, code.co_names, constants


def _text(value: object) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))  # addresses differ from run to run


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else _text(value)
