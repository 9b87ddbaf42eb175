"""Imports run one way, and the theory and the solvers know nothing of each other."""

import ast
from pathlib import Path

import ssl_theory

ROOT = Path(ssl_theory.__file__).parent
LEVELS = {
    "theory": 1,
    "empirical": 1,
    "files": 1,
    "simulation": 2,
    "planning": 2,
    "continuum": 2,
    "estimation": 3,
    "figures": 4,
}


def test_no_part_imports_its_own_level_or_a_higher_one():
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        parts = path.relative_to(ROOT).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module] if node.module else [each.name for each in node.names]:
                    level = LEVELS.get(name.split(".")[0], 0)
                    assert level == 0 or level < LEVELS.get(parts[0], 0), f"{path} imports {name}"
