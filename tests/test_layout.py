"""The package's layers, and what starting it loads."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import exactmdp as em

PACKAGE = Path(em.__file__).parent
LAYERS = ["cli", "display", "checking", "catalog", "formats", "analysis", "model", "algebra"]


def imported_layers(path):
    package = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level > len(package) and node.module:
            yield node.module.split(".")[0]


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_down(layer):
    above = set(LAYERS[: LAYERS.index(layer)])
    upward = {path.name for path in (PACKAGE / layer).rglob("*.py") if above.intersection(imported_layers(path))}
    assert upward == ({"displayed.py"} if layer == "model" else set())


def test_no_text_is_evaluated():
    for path in PACKAGE.rglob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        called = {getattr(n.func, "id", getattr(n.func, "attr", "")) for n in nodes if isinstance(n, ast.Call)}
        assert not called & {"eval", "exec", "sympify", "parse_expr", "lambdify"}, path


def loaded_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "exactmdp", *arguments], capture_output=True, check=True
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}


def test_help_loads_no_mathematics_and_a_small_model_no_scipy():
    assert not loaded_by("--help") & {"sympy", "numpy", "flint"}
    assert loaded_by("solve", "dice") & {"sympy", "scipy", "matplotlib", "yaml"} == {"sympy"}


def test_every_public_name_exists():
    assert all(getattr(em, name) is not None for name in em.__all__)
    assert not hasattr(em, "missing")
