"""Copies the core's docstrings into its stub, where editors look for them. Build the core first."""

import ast
import inspect
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from phutball import _native

STUB = Path(__file__).parents[1] / "python" / "phutball" / "_native.pyi"
END_OF_PUBLIC = "# What follows serves the package alone."


def public(body: list[ast.stmt], owner: object) -> Iterator[tuple[ast.stmt, bool, str]]:
    """For each public name: its first statement, whether that makes way, and its docstring."""
    for node in body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_"):
            first, thing = node.body[0], getattr(owner, node.name)
            yield first, isinstance(first, ast.Expr), inspect.getdoc(thing) or ""
            if isinstance(node, ast.ClassDef):
                yield from public(node.body, thing)


def main() -> None:
    text, mark, rest = STUB.read_text("utf-8").partition(END_OF_PUBLIC)
    lines = text.splitlines()
    for first, makes_way, words in reversed(list(public(ast.parse(text).body, _native))):
        assert makes_way, f"line {first.lineno} needs a docstring above it, to be replaced"
        before = lines[first.lineno - 1][: first.col_offset]
        indent = body_indent(before)
        ending = "\n" if "\n" in words else " " if words.endswith('"') else ""
        quoted = textwrap.indent(f'"""{words}{ending}"""', indent)
        lines[first.lineno - 1 : first.end_lineno] = [*filter(str.strip, [before.rstrip()]), quoted]
    STUB.write_text("\n".join(lines) + f"\n{mark}{rest}", "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", STUB], check=True)


def body_indent(before: str) -> str:
    """That of a body, from what stands before it on its line."""
    own = " " * (len(before) - len(before.lstrip()))
    return f"{own}    " if before.strip() else own


if __name__ == "__main__":
    main()
