"""The experiments' data, from a folder or from OpenML."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import fetch_openml

from pyeoc._errors import ParameterError
from pyeoc.readers import read_dataset
from pyeoc.readers.npz import read_arrays
from pyeoc.reproduce.digit_features import digit_features

Labelled = tuple[NDArray[Any], NDArray[Any]]

# OpenML's id, and the shape that its features must have.
OPENML = {
    "ionosphere": (59, (351, 34)),
    "liver": (8, (345, 6)),
    "pima": (37, (768, 8)),
    "wdbc": (1510, (569, 30)),
    "wine": (187, (178, 13)),
    "segmentation": (36, (2310, 19)),
    "letter": (6, (20_000, 16)),
    "mnist": (554, (70_000, 784)),
}
_USE_FOLDER = "Put the files in a folder, and pass {data_dir}."


def load_uci(name: str, data_dir: Path | None) -> Labelled:
    """From a folder, segmentation is its training file and then its test file."""
    if data_dir is None:
        return _fetch(name)
    folder = data_dir / "uci" if (data_dir / "uci").is_dir() else data_dir
    stems = [f"{name}-train", f"{name}-test"] if name == "segmentation" else [name]
    files = [read_dataset(folder / f"{stem}.csv", "class") for stem in stems]
    return np.vstack([file.X for file in files], dtype=float), np.hstack([file.y for file in files])


def load_digit_features(data_dir: Path | None) -> Labelled:
    """The 132 features of MNIST's training and then test images, or a folder's ready-made ones."""
    if data_dir is None:
        pixels, y = _fetch("mnist")
        return digit_features(pixels.reshape(-1, 28, 28)), y
    if (data_dir / "digits132.npz").exists() and not (data_dir / "mnist.npz").exists():
        data = read_dataset(data_dir / "digits132.npz")
        return data.X.to_numpy(), data.y
    arrays = read_arrays(
        (data_dir / "mnist.npz").read_bytes(), ["X_train", "X_test", "y_train", "y_test"]
    )
    images = np.concatenate([arrays["X_train"], arrays["X_test"]])
    return digit_features(images), np.concatenate([arrays["y_train"], arrays["y_test"]])


def _fetch(name: str) -> Labelled:
    data_id, shape = OPENML[name]
    try:
        X, y = _fetch_table(data_id, "selector" if name == "liver" else "default-target")
    except OSError as error:
        raise ParameterError(f"Cannot fetch {name} from OpenML ({error}).", _USE_FOLDER) from None
    if X.shape != shape:
        raise ParameterError(f"OpenML's {name} has shape {X.shape}, not {shape}.", _USE_FOLDER)
    return X, y


def _fetch_table(data_id: int, target: str) -> Labelled:
    with warnings.catch_warnings():
        # The paper's label for the liver set is a column that OpenML marks as one to ignore.
        warnings.filterwarnings("ignore", "target_column=.* has flag is_ignore")
        # Before scikit-learn 1.10, its pandas parser fails on numeric labels under pandas 3.1.
        return fetch_openml(
            data_id=data_id,
            target_column=target,
            return_X_y=True,
            as_frame=False,
            parser="liac-arff",
        )
