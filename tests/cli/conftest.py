import pytest
from PIL import Image
from typer.testing import CliRunner

from frweb.cli.main import app


@pytest.fixture
def frweb(tmp_path, monkeypatch):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)


@pytest.fixture
def save(tmp_path):
    def write(name, picture):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(tmp_path / name)
        return name

    return write


@pytest.fixture
def head(portrait):
    return portrait[:240, 105:345]
