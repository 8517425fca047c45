import numpy as np
import pandas as pd
import pytest

from pyeoc.export import onnx_inputs
from pyeoc.export.columns import encoded_table
from pyeoc.export.graph import Graph
from pyeoc.preprocessing import ColumnEncoder
from tests.export.runtime import run


def messy_table(n_rows, seed):
    rng = np.random.default_rng(seed)
    seconds = rng.integers(-4 * 10**9, 5 * 10**9, n_rows)
    moments = pd.Series(pd.to_datetime(seconds, unit="s"))
    X = pd.DataFrame(
        {
            "id": [f"row {seed} {i}" for i in range(n_rows)],
            "sold": moments,
            "children": rng.choice(["0", "1", "2", "3+"], n_rows),
            "price": [f"${price:,}" for price in rng.integers(5000, size=n_rows)],
            "shipped": moments.dt.tz_localize("UTC").dt.tz_convert("Asia/Kolkata"),
            "zip": rng.choice(["01234", "00777", "90210", "10001"][seed:], n_rows),
            "ratio": np.where(rng.random(n_rows) < 0.1, np.inf, rng.normal(size=n_rows)),
            "shop": pd.Categorical(rng.integers(4 + seed, size=n_rows)),
            "member": pd.array(rng.random(n_rows) < 0.5, "boolean"),
            "wait": pd.to_timedelta(rng.integers(10**5, size=n_rows), unit="s"),
        }
    )
    gaps = rng.random(X.shape) < 0.1
    return X.mask(gaps & (np.arange(X.shape[1]) % 2 > 0) if seed else gaps)


def exported_encoder(encoder, **options):
    graph = Graph(**options)
    table = encoded_table(graph, encoder)
    codes = graph.op("ArgMax", graph.fill_gaps(table, 0), axis=1, keepdims=0)
    return graph.finish(codes, table, np.arange(len(encoder.sources_)))


@pytest.mark.parametrize("form", [pd.DataFrame, pd.DataFrame.to_numpy])
@pytest.mark.parametrize(("train_seed", "new_seed"), [(0, 1), (1, 0)])
def test_the_graph_encodes_exactly_as_the_encoder_does(form, train_seed, new_seed):
    encoder = ColumnEncoder().fit(form(messy_table(300, train_seed)))
    exported = exported_encoder(encoder, times_as_seconds=True)
    new = form(messy_table(1500, new_seed))
    found = run(exported, onnx_inputs(exported, new))[1]
    np.testing.assert_array_equal(found, encoder.transform(new))


@pytest.mark.parametrize("column", ["sold", "wait"])
def test_times_need_consent(column):
    encoder = ColumnEncoder().fit(messy_table(100, 0)[["ratio", column]])
    with pytest.raises(ValueError, match=f"'{column}' holds dates.*times_as_seconds=True"):
        exported_encoder(encoder)


def test_inputs_have_the_types_of_training():
    cycle = np.arange(30) % 3
    X = pd.DataFrame(
        {
            "same number": 1.5,
            "empty": np.nan,
            "shop": pd.Categorical(cycle),
            "member": cycle == 0,
            "same text": "yes",
            "zone": pd.Categorical(cycle.astype(str)),
        }
    )
    encoder = ColumnEncoder(categorical=["member"]).fit(X)
    inputs = {
        name: X[[name]].to_numpy(object if name in ("same text", "zone") else float) for name in X
    }
    np.testing.assert_array_equal(run(exported_encoder(encoder), inputs)[1], encoder.transform(X))
