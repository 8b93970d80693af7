"""Digest a function or a value, together with all that it reads, to notice when it changes.

A digest is the same on every platform and Python version. The user's own functions count by their
source, and are followed into the variables, functions, classes and modules that they use. What
belongs to a library counts by its name.
"""

import dis
import hashlib
import inspect
import json
import re
import sys
from argparse import Namespace
from collections import deque
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from difkit.simulation.source import Source


def digest(value: object) -> str:
    """Sixteen characters that change when the value does.

    >>> digest({"b", "a"}) == digest({"a", "b"}), digest([1, 2]) == digest([2, 1])
    (True, False)
    """
    return _hash(json.dumps(_Describer().describe(value)).encode())


def parts_of(function: object) -> dict[str, object]:
    """What a function consists of, under names that its author knows."""
    if isinstance(function, partial):
        arguments = [function.args, sorted(function.keywords.items())]
        return parts_of(function.func) | {"its arguments": arguments}
    if isinstance(function, FunctionType) and _is_own(function):
        return _own_parts(function)
    return {"its code": function}


def text_of(value: object) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))  # addresses differ from run to run


class _Describer:
    """Turns any value into what JSON can hold."""

    def __init__(self) -> None:
        self._inside: list[int] = []  # the values being described, since one may contain itself

    def describe(self, value: Any) -> Any:
        if id(value) in self._inside:
            return ["itself", self._inside.index(id(value))]
        self._inside.append(id(value))
        described = self._described(value)
        self._inside.pop()
        return described

    def _described(self, value: Any) -> Any:
        match value:
            case None | bool() | int() | float() | str():
                return value
            case np.generic():
                return self.describe(value.item())
            case np.ndarray() if value.dtype.kind in "biufc":
                return [value.dtype.name, value.shape, _hash(value.tobytes())]
            case np.ndarray() | pd.Index() | pd.Categorical():
                return self.describe(value.tolist())
            case pd.DataFrame() | pd.Series():
                return _hash(value.to_csv(lineterminator="\n").encode())
            case PurePath():
                return value.as_posix()
            case list() | tuple() | deque():
                return [self.describe(part) for part in value]
            case Set():
                return sorted(json.dumps(self.describe(part)) for part in value)
            case Mapping():
                return [[self.describe(key), self.describe(part)] for key, part in value.items()]
            case ModuleType():
                return value.__name__
        parts = _parts(value)
        return text_of(value) if parts is None else self.describe(parts)


def _parts(value: Any) -> object:
    """What a function, a class or an object is made of. None if only its library knows."""
    match value:
        case partial():
            return parts_of(value)
        case MethodType():
            return [value.__func__, value.__self__]
        case property():
            return [value.fget]
        case FunctionType() if _is_own(value):
            return _own_parts(value)
        case type() if _is_own(value):
            written = {
                name: part
                for name, part in vars(value).items()
                if not name.startswith(("__", "_abc_")) or name in ("__init__", "__call__")
            }
            return [value.__name__, written, value.__bases__]
        case _ if hasattr(value, "__wrapped__"):  # a library's decorator, such as functools.cache
            return [value.__wrapped__]
        case type() | FunctionType():
            return [value.__module__.partition(".")[0], value.__name__]
        case _ if is_dataclass(value):  # its fields, and not what it has cached since
            return [type(value), {one.name: getattr(value, one.name) for one in fields(value)}]
        case _ if isinstance(value, SimpleNamespace | Namespace) or _is_own(type(value)):
            return [type(value), object.__getstate__(value)]  # its attributes
    return None


def _own_parts(function: FunctionType) -> dict[str, object]:
    source, code = Source(function), function.__code__
    # A name that is not defined yet is left out, so defining it later mends the same method.
    used = {name: function.__globals__[name] for name in _globals(code) & set(function.__globals__)}
    used |= inspect.getclosurevars(function).nonlocals
    parts: dict[str, object] = {
        "its code": source.text,
        "its defaults": [function.__defaults__, function.__kwdefaults__],
    }
    for name in sorted(used.keys() - source.logs):
        parts[name] = used[name]
        if isinstance(used[name], ModuleType) and _is_own(used[name]):
            attributes = sorted(_names(code) & set(vars(used[name])))
            parts |= {f"{name}.{one}": getattr(used[name], one) for one in attributes}
    return parts


def _globals(code: CodeType) -> set[str]:
    """The global names that it reads, in its inner functions too."""
    own = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    return own.union(*(_globals(one) for one in code.co_consts if isinstance(one, CodeType)))


def _names(code: CodeType) -> set[str]:
    """The global names and the attributes that it uses."""
    inner = (_names(one) for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names).union(*inner)


def _is_own(thing: FunctionType | type | ModuleType) -> bool:
    """Is it the user's, and not part of Python, of difkit or of an installed library?"""
    if isinstance(thing, FunctionType):  # `functools.wraps` overwrites a function's `__module__`
        module = thing.__globals__.get("__name__", "")
    else:
        module = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__
    if module.partition(".")[0] in {"difkit", *sys.stdlib_module_names}:
        return False
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module == "__main__" or not {"site-packages", "dist-packages"} & {*PurePath(file).parts}


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
