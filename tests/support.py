"""Seeded inputs and checks that several test files use."""

import signal
import threading
import warnings

import numpy as np
import pytest
import sklearn
from sklearn.exceptions import SkipTestWarning
from sklearn.utils.estimator_checks import check_estimator

SKLEARN_VERSION = tuple(map(int, sklearn.__version__.split(".")[:2]))
LABEL_KINDS = {
    "from_one": lambda codes: codes + 1,
    "gaps": lambda codes: codes * 8 + 3,
    "negative": lambda codes: codes * 2 - 1,
    "strings": lambda codes: np.char.add("class ", np.char.zfill(codes.astype(str), 4)),
    "objects": lambda codes: np.char.zfill(codes.astype(str), 4).astype(object),
    "whole_floats": lambda codes: codes.astype(float),
}
# Why anything that reads votes fails these checks of older versions of scikit-learn.
OLDER_VOTE_CHECKS = {
    "check_dtype_object": "its X votes for classes that its y lacks",
    "check_sample_weight_equivalence_on_sparse_data": "it ignores that sparse X is not claimed",
}
if SKLEARN_VERSION >= (1, 9):
    OLDER_VOTE_CHECKS = {}


def random_votes(n_samples, n_members, n_classes, accuracy=0.7, seed=0):
    """Votes and labels. Members differ in skill and samples in difficulty."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_samples) % n_classes)
    chance = accuracy + rng.uniform(-0.1, 0.1, n_members) + rng.uniform(-0.2, 0.2, (n_samples, 1))
    wrong = (y[:, None] + rng.integers(1, n_classes, (n_samples, n_members))) % n_classes
    return np.where(rng.random((n_samples, n_members)) < chance, y[:, None], wrong), y


def random_probabilities(n_samples, n_members, n_classes, accuracy=0.7, seed=0):
    votes, y = random_votes(n_samples, n_members, n_classes, accuracy, seed)
    scores = np.random.default_rng(seed + 1).random((n_samples, n_members, n_classes))
    scores += 2 * (votes[:, :, None] == np.arange(n_classes))
    return scores / scores.sum(axis=2, keepdims=True), y


def misaligned(array):
    storage = np.empty(array.nbytes + 1, dtype=np.uint8)
    shifted = storage[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


def layouts(array, folder):
    """The same values in each memory layout that users bring."""
    read_only = array.copy()
    read_only.flags.writeable = False
    np.save(folder / "mapped.npy", array)
    return {
        "fortran": np.asfortranarray(array),
        "strided": np.repeat(array, 2, axis=1)[:, ::2],
        "reversed": array[::-1].copy()[::-1],
        "read_only": read_only,
        "misaligned": misaligned(array),
        "byte_swapped": array.astype(array.dtype.newbyteorder()),
        "memory_mapped": np.load(folder / "mapped.npy", mmap_mode="r"),
    }


def assert_sklearn_compliant(estimator, expected_failures=None):
    """Runs scikit-learn's checks. `expected_failures` maps a check's name to the reason."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SkipTestWarning)
        check_estimator(estimator, expected_failed_checks=expected_failures)


def assert_interruptible(endless_call):
    """`endless_call` would run for many minutes, so this returns only if Ctrl-C stops it."""
    timer = threading.Timer(0.3, signal.raise_signal, (signal.SIGINT,))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            endless_call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
