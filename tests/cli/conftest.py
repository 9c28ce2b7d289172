from types import SimpleNamespace

import pytest

from spikingmot.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs `spikingmot` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main(command.split())
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    return run


@pytest.fixture
def boxes(tmp_path):
    """Writes a file in which two objects stand still, and returns its path."""

    def write(name, frames=range(1, 11), ids=(-1, -1), score=0.9):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        rows = [
            f"{frame},{identity},{left},100,50,100,{score},-1,-1,-1\n"
            for frame in frames
            for identity, left in zip(ids, (100, 400), strict=False)
        ]
        path.write_text("".join(rows))
        return path

    return write
