"""How version_1.pyeoc was made: python -m tests.persistence.make_version_1

Once the format is released, a failing test of that file means that users' files have broken too.
Mend the reader or raise the version; do not make the file again.
"""

from pathlib import Path

import pyeoc
from tests.persistence import models

PATH = Path(__file__).with_name("version_1.pyeoc")


def case(name):
    model, X = models.fitted(name), models.new_input(name)[:6]
    columns = {name: X[name].to_numpy() for name in X} if hasattr(X, "columns") else X
    return {"model": model, "X": columns, "answer": models.answer(model, X)}


if __name__ == "__main__":
    pyeoc.save({name: case(name) for name in models.OWN}, PATH)
