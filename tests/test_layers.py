"""Imports run one way, and only `methods/` knows the methods by name."""

import ast
from pathlib import Path

import ssl_theory
import ssl_theory_cli

ROOT, CLI = (Path(package.__file__).parent for package in (ssl_theory, ssl_theory_cli))
# A room imports only earlier ones. Those that share a string never import each other.
ORDER = [
    "errors",
    "_internal",
    "model",
    "results",
    "files",
    "theory empirical",
    "methods",
    "studies",
    "estimation",
    "estimators",
    "continuum",
    "figures",
]
LEVELS = {room: level for level, rooms in enumerate(ORDER) for room in rooms.split()}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def test_a_room_imports_only_earlier_rooms():
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in nodes(path):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module] if node.module else [each.name for each in node.names]:
                    assert LEVELS[name.split(".")[0]] < LEVELS[parts[0]], f"{path} imports {name}"


def test_the_command_line_imports_nothing_private():
    for path in CLI.rglob("*.py"):
        for node in nodes(path):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("ssl_theory"):
                names = [*node.module.split("."), *(each.name for each in node.names)]
                assert not [name for name in names if name.startswith("_")], path


def test_no_file_compares_method_names():
    for path in [*ROOT.rglob("*.py"), *CLI.rglob("*.py")]:
        for node in nodes(path):
            if isinstance(node, ast.Compare | ast.MatchValue):
                texts = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
                assert not texts & ssl_theory.METHODS.keys(), f"{path}:{node.lineno}"
