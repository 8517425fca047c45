import numpy as np
import pytest
from sklearn.datasets import load_wine

from pyeoc.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder. Returns its output and its messages."""
    monkeypatch.chdir(tmp_path)

    def run_command(command, status=0):
        ended = main(command.split())
        printed = capsys.readouterr()
        assert ended == status, printed.err
        return printed

    return run_command


@pytest.fixture
def wine(run):
    frame, y = load_wine(return_X_y=True, as_frame=True)
    frame["grape"] = np.array(["barolo", "=cmd()", "grignolino"])[y]
    frame.to_csv("wine.csv", index=False)
    return frame
