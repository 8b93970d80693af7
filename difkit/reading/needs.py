"""What a source still needs before it can be read, and the call that would supply it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from difkit.basics.cells import as_list, tidy, whole_number

ADDED_TO = ("ignore", "skip")  # a suggestion for these joins what the argument already has


class Need(ValueError):
    """A problem that arguments can settle. `fix` holds their likeliest values."""

    def __init__(self, message: str, **fix: Any) -> None:
        super().__init__(message)
        self.fix = fix


@dataclass(frozen=True, repr=False)
class ToFillIn:
    """A value that only the user knows. The stand-in lets the search for further needs go on."""

    stand_in: Any

    def __repr__(self) -> str:
        return "..."


class ReadError(ValueError):
    """Everything that a source still needs. The message ends with a call to paste.

    Arguments:
        problems: a few sentences on each problem.
        arguments: the arguments that would settle them, with `...` where only you know the value.
        call: the whole call with those arguments, as text.

    >>> import pandas as pd, difkit as dk
    >>> try:
    ...     dk.read(pd.DataFrame({"id": [1, 2, 3], "q1": [0, 1, 9]}))
    ... except ReadError as error:
    ...     print(error.arguments)
    {'ignore': ['id'], 'missing': 9}
    """

    def __init__(self, problems: Sequence[str], arguments: Mapping[str, Any], call: str) -> None:
        super().__init__(problems, arguments, call)
        self.problems, self.arguments, self.call = list(problems), dict(arguments), call

    def __str__(self) -> str:
        lines = self.problems
        if len(lines) > 1:
            numbered = (f"{k}. {problem}" for k, problem in enumerate(lines, start=1))
            lines = [f"The data need {len(lines)} things.", *numbered]
        to_fill_in = [f"{name}=" for name, value in self.arguments.items() if value is ...]
        advice = "If these guesses are right, use"
        if to_fill_in:
            advice = f"Check these guesses, fill in {' and '.join(to_fill_in)}, and use"
        return "\n".join([*lines, f"{advice}:", f"    {self.call}"])


def with_fix(arguments: Mapping[str, Any], fix: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments after following a suggestion.

    >>> with_fix({"ignore": "id", "blank": None}, {"ignore": ["age"], "blank": "wrong"})
    {'ignore': ['id', 'age'], 'blank': 'wrong'}
    """
    fixed = {**arguments, **fix}
    for name in ADDED_TO:
        if name in fix:
            fixed[name] = list(dict.fromkeys([*as_list(arguments.get(name)), *fix[name]]))
    return fixed


def as_code(value: Any, stand_in: str) -> str:
    """An argument as one would type it. For a table or an open file, that is only a name."""
    if value is ... or isinstance(value, ToFillIn):
        return "..."
    if isinstance(value, Mapping):
        pairs = (f"{as_code(k, stand_in)}: {as_code(v, stand_in)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if hasattr(value, "columns") or hasattr(value, "read"):
        return stand_in
    if hasattr(value, "__fspath__"):
        return repr(str(value))
    if hasattr(value, "to_dict"):
        return as_code(value.to_dict(), stand_in)
    return repr(value.tolist() if hasattr(value, "tolist") else value)


def as_typed(code: object) -> int | str:
    """A cell's value as it looks best in a call: 9 and not '9'."""
    text = tidy(code)
    value = whole_number(text)
    return value if value is not None and str(value) == text else text  # "007" stays as it is
