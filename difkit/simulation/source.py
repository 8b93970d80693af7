"""A function's source, without the comments, docstring and layout that change nothing."""

import ast
import inspect
from collections import Counter
from types import CodeType, FunctionType

type Definition = ast.FunctionDef | ast.Lambda


class Source:
    """What one of the user's functions says.

    Attributes:
        text: its code, written out in one standard way.
        logs: the names that it only ever adds to, as in `calls.append(...)`, and so never reads.
    """

    def __init__(self, function: FunctionType) -> None:
        definition = _definition(function)
        if definition is None:  # made by `exec`, say: only the bytecode can show a change then
            self.text, self.logs = repr(_bytecode(function.__code__)), set[str]()
            return
        if isinstance(definition, ast.FunctionDef) and ast.get_docstring(definition) is not None:
            del definition.body[0]
        self.text, self.logs = ast.unparse(definition), _logs(definition)


def _definition(function: FunctionType) -> Definition | None:
    """Its place in its file or notebook cell. A lambda may share a line with anything."""
    code = function.__code__
    try:
        lines, _ = inspect.findsource(function)
        tree = ast.parse("".join(lines))
    except OSError, SyntaxError:
        return None
    candidates = [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and getattr(node, "name", "<lambda>") == code.co_name
        and code.co_firstlineno in _first_lines(node)
    ]
    if len(candidates) > 1:
        candidates = [node for node in candidates if _spans(node, code)]
    return candidates[-1] if candidates else None  # of nested lambdas, the innermost


def _first_lines(node: Definition) -> list[int]:
    return [node.lineno, *(decorator.lineno for decorator in getattr(node, "decorator_list", []))]


def _spans(node: Definition, code: CodeType) -> bool:
    """Do all the code's steps lie inside this definition?"""
    start, end = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
    return all(
        start < (line, column) and (end_line, end_column) <= end
        for line, end_line, column, end_column in code.co_positions()
        if line and end_line and column is not None and end_column
    )


def _logs(definition: Definition) -> set[str]:
    uses, additions = Counter[str](), Counter[str]()
    for node in ast.walk(definition):
        match node:
            case ast.Name(name):
                uses[name] += 1
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "add"))):
                additions[name] += 1
    return {name for name in additions if additions[name] == uses[name]}


def _bytecode(code: CodeType) -> object:
    constants = [
        _bytecode(one) if isinstance(one, CodeType) else _in_order(one) for one in code.co_consts
    ]
    return code.co_code, code.co_names, constants


def _in_order(constant: object) -> object:
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant
