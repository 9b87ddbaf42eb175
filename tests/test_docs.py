"""The manual's examples run, and what it names exists."""

import ast
import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import ssl_theory as st

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli):
    names, printed = {}, ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text(page), re.S):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            printed += "".join(
                cli(line).stdout for line in re.findall(r"ssl-theory ([^#\n]*)", code)
            )
        elif language == "text":
            assert code in printed
    for link in re.findall(r"\]\(([^)#:]+)[)#]", text(page)):
        assert (page.parent / link).exists()


def test_docstring_examples():
    modules = [
        importlib.import_module(m.name) for m in pkgutil.walk_packages(st.__path__, "ssl_theory.")
    ]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)


def test_the_manual_covers_every_public_name_and_cites_real_tests():
    manual = "".join(map(text, PAGES))
    for module in (st, st.empirical, st.figures, st.continuum):
        assert [
            name for name in module.__all__ if name not in manual or not hasattr(module, name)
        ] == []
    tests = "".join(map(text, (ROOT / "tests").glob("test_*.py")))
    assert [
        name for name in re.findall(r"`(test_\w+)`", manual) if f"def {name}(" not in tests
    ] == []


def test_each_row_of_the_map_cites_a_test_that_calls_its_function():
    sources = {
        node.name: ast.unparse(node)
        for path in (ROOT / "tests").glob("test_*.py")
        for node in ast.parse(text(path)).body
        if isinstance(node, ast.FunctionDef)
    }
    rows = re.findall(r"\| `([\w.]+)` \| `(test_\w+)` \|", text(ROOT / "docs" / "theory.md"))
    assert len(rows) > 10
    assert [(name, test) for name, test in rows if name.split(".")[-1] not in sources[test]] == []


def public_functions():
    for module in (st, st.empirical, st.figures, st.continuum, st.estimators):
        for item in (getattr(module, name) for name in module.__all__):
            if inspect.isfunction(item):
                yield item
    yield from (getattr(each, "func", each) for each in st.figures.FIGURES.values())
    yield from (st.Mixture, st.Mixture.isotropic, st.Mixture.toeplitz, st.CenteredTheory)
    yield from (st.empirical.DataSource, st.figures.Plot.draw, st.figures.Plot.save)
    yield from (st.Kernel.gaussian, st.Kernel.from_callable, st.Kernel.from_derivatives)


def test_every_public_function_documents_its_arguments():
    lacking = {
        (item.__name__, name)
        for item in public_functions()
        for name in inspect.signature(item).parameters.keys() - {"self"}
        if not re.search(rf"Parameters\n.*\n(.*\n)*?([\w*]+, )*\**{name}\b", inspect.getdoc(item))
    }
    assert not lacking
