"""Writes the syntax trees of some texts to a file, without running them. It needs Python 3.8 or later.

usage: print_tree.py TEXTS TREES. The texts are separated by null bytes, and so are their trees.
Each node is a line: depth, kind, field, first byte, end, 1 for a target or 2 for a statement, and name.
"""

import ast
import itertools
import sys

DEEPEST = 200


def name_of(node: ast.AST) -> str:
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.alias):
        return node.name + " " + (node.asname or "")
    if isinstance(node, (ast.Global, ast.Nonlocal)):
        return " ".join(node.names)
    names = (getattr(node, key, None) for key in ("id", "attr", "arg", "name", "module"))
    return next((name for name in names if isinstance(name, str)), "")


def add(
    node: ast.AST, field: str, depth: int, span: "tuple[int, int]", starts: "list[int]", lines: "list[str]"
) -> None:
    if depth > DEEPEST:
        raise ValueError("it is nested too deeply")
    place = vars(node)
    if starts and "end_lineno" in place:
        span = (
            starts[place["lineno"] - 1] + place["col_offset"],
            starts[place["end_lineno"] - 1] + place["end_col_offset"],
        )
    role = 2 if isinstance(node, ast.stmt) else int(isinstance(place.get("ctx"), (ast.Store, ast.Del)))
    # Python 3.8 wraps an index in a node of its own.
    is_wrapper = type(node).__name__ == "Index"
    if not is_wrapper:
        lines.append("\t".join(map(str, (depth, type(node).__name__, field, *span, role, name_of(node)))))
    # Before 3.12, the positions within an f-string are not those of the file.
    starts = [] if isinstance(node, ast.JoinedStr) else starts
    for key, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and key != "ctx":
                add(child, field if is_wrapper else key, depth + (not is_wrapper), span, starts, lines)


def tree_of(data: bytes) -> "list[str]":
    # With a letter for each byte beyond ASCII, columns count bytes whatever the encoding.
    data = b"\f\f\f" + data[3:] if data.startswith(b"\xef\xbb\xbf") else data
    data = data.translate(bytes(byte if byte < 128 else 97 + byte % 26 for byte in range(256)))
    starts = [0, *itertools.accumulate(map(len, data.splitlines(True)))]
    lines: list[str] = []
    try:
        add(ast.parse(data.decode()), "", 0, (0, len(data)), starts, lines)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return ["!" + str(error).replace("<unknown>, ", "")]
    return lines


if "end_lineno" not in vars(ast.parse("x").body[0]):
    sys.exit("it is older than 3.8")
with open(sys.argv[1], "rb") as texts, open(sys.argv[2], "w") as trees:
    trees.write("\0".join("\n".join(tree_of(text)) for text in texts.read().split(b"\0")))
