"""The Python that runs in the sandbox: a prelude, and the model's statements rewritten to call it."""

import ast

# Runs in the sandbox before the first step, to provide what smolagents' own interpreter provides.
PRELUDE = """
from math import acos, asin, atan, atan2, ceil, cos, degrees, exp, floor, log, radians, sin, sqrt, tan

def _record_output(value):
    if value is not None:
        _outputs[0] = value
    return value

def _get_item(value, index):
    try:
        return value[index]
    except (KeyError, IndexError, TypeError) as error:
        raise type(error)(f"Could not index {value} with '{index}': {type(error).__name__}: {error}")

# Monty evaluates a generator expression to a list.
def next(iterator, *default, _next=next):
    return _next(iter(iterator), *default)

# Monty cannot suspend for a tool call inside a built-in function, so these call their callbacks from Python.
def _precompute_keys(builtin):
    def call(*args, key=None, **kwargs):
        if key is None:
            return builtin(*args, **kwargs)
        items = list(args[0] if len(args) == 1 else args)
        if not items:
            return builtin(items, **kwargs)
        keys = [key(item) for item in items]
        result = builtin(range(len(items)), key=lambda index: keys[index], **kwargs)
        return [items[index] for index in result] if isinstance(result, list) else items[result]
    return call

max, min, sorted = _precompute_keys(max), _precompute_keys(min), _precompute_keys(sorted)

def map(function, *iterables):
    return iter([function(*args) for args in zip(*iterables)])

def filter(function, iterable):
    return iter([item for item in iterable if (function or bool)(item)])
"""


def instrument_statement(statement: ast.stmt, is_last: bool) -> str:
    """Return the statement's source, with calls to the prelude. It ends in `None`, so that no value is exported."""
    statement = _SubscriptRewriter().visit(statement)
    body = _add_output_capture(statement) if is_last else [statement]
    return ast.unparse(ast.Module(body)) + "\nNone"


class _SubscriptRewriter(ast.NodeTransformer):
    """Turns `value[index]` into `_get_item(value, index)`, whose error shows the model the value."""

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and not isinstance(node.slice, ast.Slice | ast.Tuple):
            return ast.Call(ast.Name("_get_item"), [node.value, node.slice])
        return node


def _add_output_capture(node: ast.stmt) -> list[ast.stmt]:
    """In smolagents, an assignment has a value too, and a `for` or an `if` has the last value of its body."""
    match node:
        case ast.Expr(value=value) | ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            node.value = ast.Call(ast.Name("_record_output"), [value])
        case ast.AugAssign(target=ast.Name(id=name)):
            return [node, *ast.parse(f"_record_output({name})").body]
        case ast.For() | ast.If():
            node.body = [
                new_statement for old_statement in node.body for new_statement in _add_output_capture(old_statement)
            ]
            node.orelse = [
                new_statement for old_statement in node.orelse for new_statement in _add_output_capture(old_statement)
            ]
    return [node]
