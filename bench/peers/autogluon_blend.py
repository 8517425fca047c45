"""Saves the weights of AutoGluon's weighted ensemble beside each cached pool that is named."""

import sys
from pathlib import Path

import numpy as np
from autogluon.core.metrics import get_metric
from autogluon.core.models.greedy_ensemble.ensemble_selection import EnsembleSelection

# The default of AutoGluon's GreedyWeightedEnsembleModel.
_ENSEMBLE_SIZE = 25

for path in map(Path, sys.argv[1:]):
    pool = np.load(path)
    members = pool["oof"].swapaxes(0, 1)
    problem = "binary" if members.shape[2] == 2 else "multiclass"
    for scoring in ["log_loss", "roc_auc"] if problem == "binary" else ["log_loss"]:
        selection = EnsembleSelection(_ENSEMBLE_SIZE, problem, get_metric(scoring, problem))
        selection.fit(list(members[:, :, 1] if problem == "binary" else members), pool["y"])
        np.save(path.with_suffix(f".{scoring}.npy"), selection.weights_)
