"""Every snippet of the README and the docs, the examples and the notebook."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import nbformat
import pytest
from click.testing import CliRunner
from nbclient import NotebookClient

import exactmdp as em
from exactmdp.cli.main import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?```(\w*)\n(.*?)```", re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
matplotlib.use("agg")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    names = {}
    if "import stormpy" in page.read_text(encoding="utf-8"):
        pytest.importorskip("stormpy")
    for file, language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            for line, shown in re.findall(r"^\$ exactmdp (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                printed = CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False).output
                assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"{line}\n{printed}"
        else:
            assert language in ("sh", "text"), f"a {language!r} block would not be run"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_reference_pages_name_everything():
    commands, reference = (
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("commands.md", "reference.md")
    )
    options = {max(p.opts, key=len) for command in cli.commands.values() for p in command.params if p.opts[0][0] == "-"}
    assert [word for word in [*cli.commands, *options] if word not in commands] == []
    assert [name for name in em.__all__ if name not in reference] == []


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("homework.py", "V(good) = 2020/91"),
        ("explore_gamma.py", "state 0: left → right"),
        ("check_a_solver.py", "iterate 4"),
    ],
)
def test_example_scripts(script, shown, tmp_path):
    done = subprocess.run(
        [sys.executable, "-X", "utf8", ROOT / "examples" / script], cwd=tmp_path, capture_output=True, check=True
    )
    assert shown in done.stdout.decode()


@pytest.mark.parametrize(
    ("name", "discount", "state", "value"),
    [
        ("dice.yaml", 1, "in", 12),
        ("toymaker.csv", "0.9", "good", 2020 / 91),
        ("maze.yaml", 1, "1,1", 4119 / 5840),
        ("weather.json", "0.5", "sun", 12 / 7),
    ],
)
def test_example_models(name, discount, state, value):
    assert float(em.solve(em.load(ROOT / "examples" / name), discount=discount).values[state]) == pytest.approx(value)


def test_the_notebook_runs(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "lectures.ipynb", as_version=4)
    NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) >= 3
    assert any(r"\frac{12}{3 - 2 \gamma}" in data.get("text/html", "") for data in shown)
