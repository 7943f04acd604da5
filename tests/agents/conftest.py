import textwrap

import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Work in an empty folder, and write users' files there, with cardsim imported."""
    monkeypatch.chdir(tmp_path)

    def write(name, code):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"import cardsim\n{textwrap.dedent(code)}", "utf-8")
        return name

    return write
