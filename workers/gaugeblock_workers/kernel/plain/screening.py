"""Reading a program to see whether it can be plain, and adding the guard's checks if so."""

import __future__

import ast
from types import CodeType
from typing import cast

from gaugeblock_workers.kernel.failures import FILENAME
from gaugeblock_workers.kernel.plain import vocabulary

# No program can spell these names.
READ, SHOWN, CAUGHT = "<read>", "<shown>", "<caught>"
_MOST_CHARACTERS = 1 << 16
# Absent on purpose: class, with, match and set; and yield, whose `finally` would run during a later answer.
_NODES = (
    *(ast.Module, ast.Expr, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete, ast.Pass, ast.Assert),
    *(ast.If, ast.For, ast.While, ast.Break, ast.Continue, ast.Try, ast.ExceptHandler, ast.Raise),
    *(ast.FunctionDef, ast.Lambda, ast.Return, ast.Global, ast.Nonlocal, ast.arguments, ast.arg),
    *(ast.Import, ast.ImportFrom, ast.alias, ast.Name, ast.Attribute, ast.Call, ast.keyword, ast.Constant),
    *(ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.NamedExpr, ast.Subscript, ast.Slice),
    *(ast.List, ast.Tuple, ast.Dict, ast.Starred, ast.ListComp, ast.DictComp, ast.GeneratorExp),
    *(ast.comprehension, ast.JoinedStr, ast.FormattedValue),
    *(ast.operator, ast.boolop, ast.unaryop, ast.cmpop, ast.expr_context),
)


class NotPlain(BaseException):
    """The program must run in a fresh fork."""


def guarded(code: str) -> CodeType:
    """Raises NotPlain, also for what does not compile, so that a fresh fork words the error."""
    _require(len(code) <= _MOST_CHARACTERS)
    try:
        nodes = list(ast.walk(tree := ast.parse(code, FILENAME)))
        _screen(nodes)
        for node in nodes:
            _add_check(node)
        flags = __future__.annotations.compiler_flag
        return cast(CodeType, compile(tree, FILENAME, "exec", flags, dont_inherit=True))
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
        raise NotPlain from None


def _screen(nodes: list[ast.AST]) -> None:
    """Declining here costs next to nothing, where declining part way through wastes the work so far."""
    looped_over = {
        getattr(each.iter, "func", None) for each in nodes if isinstance(each, ast.For | ast.comprehension)
    }
    imported = {each.asname or each.name for each in nodes if isinstance(each, ast.alias)}
    for node in nodes:
        _require(isinstance(node, _NODES))
        match node:
            case ast.Attribute(value, name, context):
                _require(isinstance(context, ast.Load) and name in vocabulary.EVERY_ATTRIBUTE)
                _require(name not in vocabulary.ONLY_TO_LOOP_OVER or node in looped_over)
                # Python gives such a call another line number once a check is in its way.
                _require(getattr(value, "id", None) not in imported or node.lineno == node.end_lineno)
            case (
                ast.Name(name)
                | ast.FunctionDef(name)
                | ast.ExceptHandler(_, str(name))
                | ast.alias(_, str(name))
            ):
                _require(name not in vocabulary.OTHER_BUILTINS and (name == "__name__" or "__" not in name))
            case ast.Compare(left, operators, others):
                # Which equal values are one object depends on the compiler, and on stand-ins.
                for operator, *sides in zip(operators, [left, *others], others, strict=False):
                    _require(not isinstance(operator, ast.Is | ast.IsNot) or any(map(_is_singleton, sides)))
            case ast.FormattedValue(format_spec=ast.AST() as spec):
                # It is worked out after the value's check, so it must not be able to change the value.
                _require(_is_made_of(spec, ast.JoinedStr, ast.FormattedValue, ast.Name, ast.Load))
            case ast.While(ast.Constant()):  # most endless loops, which would otherwise be tried twice
                raise NotPlain
            case ast.Import(names):
                _require(all(each.name in vocabulary.MODULES for each in names))
            case ast.ImportFrom(module, names, level):
                _require(module in vocabulary.MODULES and not level)
                known = vocabulary.MEMBERS[vocabulary.MODULES[str(module)]] | (
                    {"*"} if module == "math" else set()
                )
                _require(all(each.name in known for each in names))


def _add_check(node: ast.AST) -> None:
    """Each returns what it was given, so the program's own operations stay as they were."""
    match node:
        case ast.Attribute():
            node.value = _call(READ, node, node.value, ast.copy_location(ast.Constant(node.attr), node))
        case ast.FormattedValue() | ast.AugAssign(op=ast.Mod()):
            node.value = _call(SHOWN, node, node.value)
        # A constant shows nothing, and a check would keep the compiler from folding it.
        case ast.BinOp(op=ast.Mod()) if not _is_constant(node.right):
            node.right = _call(SHOWN, node, node.right)
        case ast.ExceptHandler():
            node.body.insert(0, ast.copy_location(ast.Expr(_call(CAUGHT, node)), node))
        case ast.Try(finalbody=[_, *_]):
            node.finalbody.insert(0, ast.copy_location(ast.Expr(_call(CAUGHT, node)), node))


def _is_singleton(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and (node.value is None or isinstance(node.value, bool))


def _is_constant(node: ast.AST) -> bool:
    return _is_made_of(
        node, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.Subscript, ast.operator, ast.unaryop, ast.Load
    )


def _is_made_of(node: ast.AST, *kinds: type[ast.AST]) -> bool:
    return all(isinstance(each, (ast.Constant, *kinds)) for each in ast.walk(node))


def _call(name: str, where: ast.AST, *arguments: ast.expr) -> ast.Call:
    function = ast.copy_location(ast.Name(name, ast.Load()), where)
    return ast.copy_location(ast.Call(function, list(arguments), []), where)


def _require(condition: bool) -> None:
    if not condition:
        raise NotPlain
