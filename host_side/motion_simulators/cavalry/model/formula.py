"""The arithmetic subset of ExprTk, for attribute expressions and custom easing."""

import ast
import math
import operator
from collections.abc import Callable
from functools import lru_cache
from typing import Any

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: math.fmod,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{n: getattr(math, n) for n in ("sin", "cos", "tan", "exp", "log", "sqrt", "floor", "ceil")},
    "abs": abs,
    "clamp": lambda low, value, high: max(low, min(value, high)),
    "max": max,
    "min": min,
    "pow": math.pow,
    "round": lambda value: math.floor(value + 0.5),
}


@lru_cache(maxsize=1024)
def _parse(text: str) -> ast.expr:
    return ast.parse(text.strip().replace("^", "**"), mode="eval").body


def _value(term: ast.expr, names: dict[str, float]) -> float:
    match term:
        case ast.Constant(value=int(number) | float(number)):
            return float(number)
        case ast.Name(id=name):
            return names[name]
        case ast.UnaryOp(op=op, operand=operand):
            return float(_OPERATORS[type(op)](_value(operand, names)))
        case ast.BinOp(left=left, op=op, right=right):
            return float(_OPERATORS[type(op)](_value(left, names), _value(right, names)))
        case ast.Call(func=ast.Name(id=name), args=args):
            return float(_FUNCTIONS[name](*(_value(arg, names) for arg in args)))
    raise SyntaxError


def calculate(text: str, fallback: float, **names: float) -> float:
    """A formula that cannot be worked out has no effect, and raises nothing."""
    try:
        result = _value(_parse(text), {"pi": math.pi, **names})
    except (SyntaxError, LookupError, ArithmeticError, ValueError, TypeError):
        return fallback
    return result if math.isfinite(result) else fallback


def apply_expression(text: str, value: float) -> float:
    """An expression that opens with an operator, such as `*2`, acts on the incoming value."""
    if text.lstrip().startswith(tuple("+-*/%^")):
        text = f"value {text}"
    return calculate(text, value, value=value)
