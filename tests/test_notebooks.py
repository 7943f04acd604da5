"""The notebooks: as they are saved, and run afresh at a small size."""

import ast
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import cardsim

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def charts(notebook):
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    return sum("image/png" in output.get("data", {}) for output in outputs)


@each_notebook
def test_it_runs(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    saved = charts(notebook)
    for cell in code_cells(notebook):  # Large numbers are written as 20_000.
        cell.source = re.sub(r"\b\d+(_000)+\b", lambda n: str(int(n[0]) // 100), cell.source)
    NotebookClient(notebook, timeout=600).execute(cwd=str(tmp_path))
    assert charts(notebook) == saved >= 3


@each_notebook
def test_it_is_saved_from_one_clean_run(path):
    cells = code_cells(nbformat.read(path, as_version=4))
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        assert "\r" not in output.get("text", "")


@each_notebook
def test_it_needs_only_the_public_api_and_the_base_install(path):
    code = "\n".join(cell.source for cell in code_cells(nbformat.read(path, as_version=4)))
    allowed = {"cardsim", "collections", "matplotlib.pyplot", "pandas"}
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            assert {alias.name for alias in node.names} <= allowed
        elif isinstance(node, ast.ImportFrom):
            assert node.module in allowed
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_")
    assert set(re.findall(r"\bcardsim\.(\w+)", code)) <= set(cardsim.__all__)
