"""Arithmetic on named values: the form of table entries, measures and regime rules.

Text is parsed with `ast` and walked here. It never reaches `eval`.
"""

import ast
import functools
import itertools
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from aif_jax.errors import InputError, unknown

MAX_LENGTH = 1000
MAX_DEPTH = 100

# The array function behind each operator, by its name in both numpy and jax.numpy.
_ARITHMETIC = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
    ast.Mod: "mod",
    ast.FloorDiv: "floor_divide",
}
_COMPARISONS = {
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}
_CONNECTIVES = {ast.And: "logical_and", ast.Or: "logical_or"}
_FUNCTIONS = {
    "log": ("log", 1),
    "exp": ("exp", 1),
    "sqrt": ("sqrt", 1),
    "abs": ("abs", 1),
    "arccos": ("arccos", 1),
    "min": ("minimum", 2),
    "max": ("maximum", 2),
}


@functools.lru_cache(maxsize=4096)
def parse(text: str) -> ast.expr:
    """Return the syntax tree of an expression."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression has {len(text)} characters; the limit is {MAX_LENGTH}.")
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(f"cannot read the expression '{text}': {error.args[0]}.") from None
    nodes: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        if not (nodes := [child for node in nodes for child in ast.iter_child_nodes(node)]):
            return tree
    raise InputError(f"an expression is nested too deeply; the limit is {MAX_DEPTH} operations.")


def canonical(name: Any) -> Any:
    """Spell a name as the parser does, so that an accent typed in either way is the same."""
    return unicodedata.normalize("NFKC", name) if isinstance(name, str) else name


def dotted_name(node: ast.expr) -> str | None:
    """Return 'belief.attention.0' for `belief.attention[0]`, or None if `node` is not a name."""
    match node:
        case ast.Name(id=name):
            return name
        case (
            ast.Attribute(value=owner, attr=part)
            | ast.Subscript(value=owner, slice=ast.Constant(value=part))
        ):
            prefix = dotted_name(owner)
            return prefix and f"{prefix}.{part}"
    return None


def evaluate(expression: str | float | ast.expr, values: Mapping[str, Any], xp: Any = np) -> Any:
    """Evaluate elementwise with the array module `xp`. In arithmetic, true is 1 and false is 0."""
    if isinstance(expression, int | float):
        return float(expression)

    def look_up(name: str) -> Any:
        if name not in values:
            raise unknown("name", name, values)
        return values[name]

    with np.errstate(all="ignore"):
        return _walk(parse(expression) if isinstance(expression, str) else expression, look_up, xp)


def names(expression: str | float | ast.expr) -> frozenset[str]:
    """Return the names that an expression reads. Raises if it holds anything but arithmetic."""
    if isinstance(expression, int | float):
        return frozenset()
    found: set[str] = set()
    with np.errstate(all="ignore"):
        node = parse(expression) if isinstance(expression, str) else expression
        _walk(node, lambda name: found.add(name) or 1.0, np)
    return frozenset(found)


def _walk(node: ast.expr, look_up: Callable[[str], Any], xp: Any) -> Any:
    def value(child: ast.expr) -> Any:
        return _walk(child, look_up, xp)

    def number(child: ast.expr) -> Any:
        return value(child) * 1.0

    if name := dotted_name(node):
        return look_up(name)
    match node:
        case ast.Constant(value=int() | float() as constant) if abs(constant) < 1e300:
            return float(constant)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -number(operand)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return number(operand)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return xp.logical_not(value(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return getattr(xp, _ARITHMETIC[type(op)])(number(left), number(right))
        case ast.BoolOp(op=op, values=operands):
            return functools.reduce(getattr(xp, _CONNECTIVES[type(op)]), map(value, operands))
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(
            type(op) in _COMPARISONS for op in ops
        ):
            pairs = itertools.pairwise(map(value, [left, *rest]))
            tests = [
                getattr(xp, _COMPARISONS[type(op)])(*pair)
                for op, pair in zip(ops, pairs, strict=True)
            ]
            return functools.reduce(xp.logical_and, tests)
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return xp.where(value(test), number(body), number(otherwise))
        case ast.Call(func=ast.Name(id=function), args=arguments, keywords=[]):
            if function not in _FUNCTIONS:
                raise unknown("function", function, _FUNCTIONS)
            implementation, arity = _FUNCTIONS[function]
            if len(arguments) != arity:
                raise InputError(f"{function}() takes {arity} argument(s), not {len(arguments)}.")
            return getattr(xp, implementation)(*map(number, arguments))
        case ast.BinOp(op=ast.BitXor()):
            raise InputError(f"'{ast.unparse(node)}' is not allowed. For a power, write **.")
        case ast.Tuple():
            raise InputError("found a comma. Use a decimal point, and [ ] around a list.")
    raise InputError(
        f"'{ast.unparse(node)}' is not allowed in an expression. Use numbers, names, "
        f"+ - * / ** % //, comparisons, and, or, not, 'a if test else b' and "
        f"{', '.join(_FUNCTIONS)}."
    )
