"""Work out an arithmetic expression by walking its syntax tree. Nothing is ever passed to `eval`."""

import ast
import decimal
import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

MAX_LENGTH = 500
# Decimals keep 0.1 + 0.2 exact, and refuse a power past Emax before they compute it.
_CONTEXT = decimal.Context(
    prec=120,
    Emax=9999,
    Emin=-9999,
    rounding=decimal.ROUND_HALF_UP,
    traps=[decimal.Overflow, decimal.Underflow, decimal.DivisionByZero, decimal.InvalidOperation],
)
_COMPARED = decimal.Context(prec=100)  # so that 1 / 3 * 3 equals 1
_SHOWN = decimal.Context(prec=12)
_LARGEST_FACTORIAL = 3000


def _divide(left: Decimal, right: Decimal) -> Decimal:
    if not right:
        raise ZeroDivisionError
    return left / right


def _power(base: Decimal, exponent: Decimal) -> Decimal:
    if not exponent:
        return Decimal(1)
    return base**exponent if base or exponent > 0 else _divide(Decimal(1), base)


def _whole(number: Decimal) -> int:
    if number != int(number):
        raise decimal.InvalidOperation
    return int(number)


def _factorial(number: Decimal) -> int:
    if number > _LARGEST_FACTORIAL:
        raise decimal.Overflow
    return math.factorial(_whole(number))


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
    ast.FloorDiv: lambda left, right: math.floor(_divide(left, right)),
    ast.Mod: lambda left, right: left - right * math.floor(_divide(left, right)),
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COMPARISONS: dict[type, Callable[..., bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": Decimal.sqrt,
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda number, places=0: number.quantize(Decimal(10) ** -_whole(places)),
    "floor": math.floor,
    "ceil": math.ceil,
    "exp": Decimal.exp,
    "log": lambda number, base=None: number.ln() if base is None else _divide(number.ln(), base.ln()),
    "log10": Decimal.log10,
    "factorial": _factorial,
    "gcd": lambda *numbers: math.gcd(*map(_whole, numbers)),
    "lcm": lambda *numbers: math.lcm(*map(_whole, numbers)),
}
_CONSTANTS = {"pi": Decimal(math.pi), "e": Decimal(math.e)}
_SYMBOLS = str.maketrans({"^": "**", "×": "*", "÷": "/", "−": "-"})
_HELP = f"Use numbers, + - * / // % **, comparisons, and {', '.join(_FUNCTIONS)}."


def calculate(expression: str) -> str:
    """The result as text, such as "248,171", "0.00001" or, for a comparison, "True".

    Raises ValueError, saying why, for whatever it cannot work out.
    """
    if len(expression) > MAX_LENGTH:
        raise ValueError(f"The expression is longer than {MAX_LENGTH} characters. Work it out in parts.")
    source = " ".join(expression.translate(_SYMBOLS).split())
    if not re.search(r"[a-z]\d*\(", source):  # Between a function's parentheses, commas separate arguments.
        source = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", source)
    try:
        with decimal.localcontext(_CONTEXT):
            return _result(ast.parse(source, mode="eval").body, source)
    except (SyntaxError, TypeError, RecursionError):
        raise ValueError(f"That is not an arithmetic expression. {_HELP}") from None
    except ZeroDivisionError:
        raise ValueError("Division by zero has no result.") from None
    except (decimal.Overflow, decimal.Underflow):
        raise ValueError("Too large or too small: the limit is 10,000 digits.") from None
    except (decimal.InvalidOperation, ValueError):
        raise ValueError("That has no result among the real numbers.") from None


def _result(node: ast.expr, source: str) -> str:
    if not isinstance(node, ast.Compare):
        return _show(_value(node, source))
    sides = [_COMPARED.plus(_value(side, source)) for side in [node.left, *node.comparators]]
    if any(type(op) not in _COMPARISONS for op in node.ops):
        raise SyntaxError
    return str(all(_COMPARISONS[type(op)](*sides[i : i + 2]) for i, op in enumerate(node.ops)))


def _value(node: ast.expr, source: str) -> Decimal:
    match node:
        case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
            # The digits as written: a float would already have rounded them.
            result = Decimal(
                node.value if isinstance(node.value, int) else str(ast.get_source_segment(source, node))
            )
        case ast.Name(id=name) if name in _CONSTANTS:
            result = _CONSTANTS[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(operand, source))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            result = _OPERATORS[type(op)](_value(left, source), _value(right, source))
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(ast.Name(id="math"), name), keywords=[]) if (
            name in _FUNCTIONS
        ):
            result = _FUNCTIONS[name](*(_value(argument, source) for argument in node.args))
        case _:
            raise SyntaxError
    if not Decimal(result).is_finite():
        raise decimal.InvalidOperation
    return +Decimal(result)


def _show(number: Decimal) -> str:
    """Whole numbers in full, others to 12 significant digits, and the extremes with an exponent."""
    number = _COMPARED.plus(number)
    if not number:
        return "0"
    if not -20 < number.adjusted() < 100:
        return f"{_SHOWN.normalize(number):e}"
    if number != number.to_integral_value():
        number = decimal.Context(prec=max(_SHOWN.prec, number.adjusted() + 3)).plus(number)
    return f"{number.normalize():,f}"
