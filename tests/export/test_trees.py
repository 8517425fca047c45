import numpy as np
import pytest

from pyeoc.export.graph import Graph
from pyeoc.export.trees import raw_scores
from pyeoc.trees import AdditiveTrees
from tests.export.runtime import run
from tests.trees.boosters import awkward_rows, train


@pytest.mark.parametrize(
    "parameters", [{}, {"zero_as_missing": True}, {"min_gain_to_split": 1e9}], ids=str
)
def test_sums_agree_at_thresholds_gaps_and_odd_levels(parameters):
    trees = AdditiveTrees.from_lightgbm(train(3, **parameters))
    graph = Graph()
    sums = raw_scores(graph, trees, graph.input("X", False, trees.n_features))
    exported = graph.finish(graph.op("ArgMax", sums, axis=1, keepdims=0), sums, np.arange(3))
    X = awkward_rows(trees)
    np.testing.assert_allclose(run(exported, {"X": X})[1], trees.raw_scores(X), atol=1e-6)
