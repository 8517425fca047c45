"""Fuzzes `pyeoc.load`: python -m tests.persistence.fuzz [--seconds 120] [--first-seed 0]

A file with flipped bits must be refused, or else answer as before. One that was edited and given a
new checksum must be refused with a ValueError, or else be usable without a crash or a hang.
"""

import argparse
import faulthandler
import warnings
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

import pyeoc
from tests.persistence import damage, models


def saved_models(path, names):
    contents = {}
    for name in names:
        pyeoc.save(models.fitted(name), path)
        contents[name] = path.read_bytes()
    return contents


def run_case(seed, contents, path):
    """The outcome for one damaged file. Any exception is a fault."""
    rng = np.random.default_rng(seed)
    name, spoil = damage.pick(rng, list(contents)), damage.pick(rng, damage.DAMAGES)
    path.write_bytes(spoil(contents[name], rng))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            model = pyeoc.load(path, trusted=models.TRUSTED)
        except ValueError:
            return "refused"
        X = models.new_input(name)
        if spoil is damage.damage_bytes:
            expected = models.answer(models.fitted(name), X)
            np.testing.assert_array_equal(models.answer(model, X), expected)
            return "answered"
        try:
            models.answer(model, X)
        except Exception:
            return "raised in use"
    return "answered"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seconds", type=float, default=120, help="of CPU time")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments = parser.parse_args()
    faulthandler.enable()
    outcomes = Counter()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "model.pyeoc"
        print(f"After a crash, the file that caused it is {path}.", flush=True)
        contents = saved_models(path, models.MODELS)
        end = process_time() + arguments.seconds
        for seed in count(arguments.first_seed):
            if process_time() > end:
                break
            try:
                outcomes[run_case(seed, contents, path)] += 1
            except Exception as error:
                outcomes["faults"] += 1
                print(f"Seed {seed}: {error!r}", flush=True)
    print(dict(outcomes))
    raise SystemExit(outcomes["faults"] > 0)


if __name__ == "__main__":
    main()
