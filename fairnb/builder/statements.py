"""A cell's statements, and which of them some later code depends on."""

import ast
import symtable
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Statement:
    """One statement at the top of a cell, or several that share a line.

    Attributes:
        text: As written, with the comments above it.
        code: Without comments, and spaced in one standard way.
        binds: The notebook's names that it assigns, defines or imports.
        imports: Those of them that it imports.
        alters: Those that it may change in place, as `x[0] = 1` or `x.fit()`.
        effects: Those that a function which it defines may change in place.
        reads: Those that it uses, even inside a function.
        has_blank: Whether it holds a `...` to fill in.
    """

    text: str
    code: str
    binds: frozenset[str]
    imports: frozenset[str]
    alters: frozenset[str]
    effects: frozenset[str]
    reads: frozenset[str]
    has_blank: bool


def split(source: str) -> list[Statement]:
    """A cell's statements, with IPython's own syntax turned into Python.

    Raises:
        SyntaxError: It is neither.
    """
    # What Python thinks of someone's escapes is for their own run to say.
    with warnings.catch_warnings(action="ignore"):
        try:
            nodes = ast.parse(source).body
        except SyntaxError:
            from IPython.core.inputtransformer2 import TransformerManager

            source = TransformerManager().transform_cell(source)
            nodes = ast.parse(source).body
        lines = source.split("\n")
        found, start = [], 0
        for node, following in zip(nodes, [*nodes[1:], None], strict=False):
            end = node.end_lineno or node.lineno
            if following is None or following.lineno > end:
                found.append(_statement("\n".join(lines[start:end])))
                start = end
        return found


def join(statements: Iterable[Statement]) -> str:
    return "\n".join(statement.text for statement in statements).strip()


def bound(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.binds}


def read(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.reads}


def needed(
    statements: list[Statement],
    names: Iterable[str],
    modules: Collection[str] = (),
) -> list[Statement]:
    """Those that give `names` their values, at any remove, in their order.

    A call such as `sns.lineplot()` is not taken to alter what was imported,
    by these statements or as one of `modules`.
    """
    imported = {*modules, *(name for s in statements for name in s.imports)}
    acting = [statement for statement in statements if statement.effects]
    changes = {
        s: s.binds
        | s.alters.union(*(f.effects for f in acting if f.binds & s.reads))
        - imported
        for s in statements
    }
    wanted = set(names)
    kept: set[Statement] = set()
    while more := {s for s in statements if wanted & changes[s]}.difference(
        kept
    ):
        kept |= more
        wanted |= read(more)
    return [statement for statement in statements if statement in kept]


def _statement(text: str) -> Statement:
    tree, table = ast.parse(text), symtable.symtable(text, "cell", "exec")
    symbols = table.get_symbols()
    imports = {s.get_name() for s in symbols if s.is_imported()}
    assigned = {s.get_name() for s in symbols if s.is_assigned()}
    reads = frozenset(_globals_read(table))
    functions = [n for n in tree.body if isinstance(n, ast.FunctionDef)]
    inside = [name for f in functions for n in f.body for name in _altered(n)]
    return Statement(
        text,
        ast.unparse(tree),
        binds=frozenset(assigned | imports),
        imports=frozenset(imports),
        alters=frozenset(_altered(tree)),
        effects=reads.intersection(inside),
        reads=reads,
        has_blank=_has_blank(tree),
    )


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for inner in table.get_children():
        yield from _globals_read(inner)


def _altered(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return
        case ast.For(ast.expr() as each, many) if _fits(node, _names(each)):
            yield from _names(many)
        case (
            ast.Attribute(owner, _, ast.Store() | ast.Del())
            | ast.Subscript(owner, _, ast.Store() | ast.Del())
            | ast.Expr(ast.Call(ast.Attribute(owner)))
            | ast.Attribute(owner, "fit" | "fit_transform" | "set_params")
        ):
            while isinstance(owner, ast.Attribute | ast.Subscript):
                owner = owner.value
            if isinstance(owner, ast.Name):
                yield owner.id
    for child in ast.iter_child_nodes(node):
        yield from _altered(child)


def _fits(loop: ast.For, names: set[str]) -> bool:
    return any(f" {name}.fit(" in ast.unparse(loop) for name in names)


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _has_blank(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value):
            return value is ...
        case ast.Subscript(owner):  # As in x[..., 0].
            return _has_blank(owner)
    return any(map(_has_blank, ast.iter_child_nodes(node)))
