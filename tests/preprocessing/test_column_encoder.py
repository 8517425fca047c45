import datetime as dt
import sys
from decimal import Decimal
from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyeoc
from pyeoc.preprocessing import CategoryEncoding, ColumnEncoder
from tests.support import assert_sklearn_compliant

nan = np.nan


def mixed_columns(n=120, seed=0):
    """Lists of Python values, with None for gaps."""
    rng = np.random.default_rng(seed)
    start = dt.datetime(2021, 3, 1)
    minutes = rng.integers(10**6, size=n).tolist()
    columns = {
        "real": rng.normal(size=n).round(6).tolist(),
        "count": rng.integers(9, size=n).tolist(),
        "flag": (rng.random(n) < 0.4).tolist(),
        "city": rng.choice(["Oslo", "Rome", "São Paulo"], n).tolist(),
        "children": rng.choice(["0", "1", "2", "3+"], n).tolist(),
        "seen": [start + dt.timedelta(minutes=m) for m in minutes],
        "born": [(start - dt.timedelta(days=m % 9000)).date() for m in minutes],
        "woke": [dt.time(m % 24, m % 60) for m in minutes],
        "waited": [dt.timedelta(minutes=m % 5000) for m in minutes],
    }
    gaps = rng.random((len(columns), n)) < 0.1
    with_gaps = {
        name: [None if gap else value for value, gap in zip(values, row, strict=True)]
        for (name, values), row in zip(columns.items(), gaps, strict=True)
    }
    return with_gaps | {"id": [f"u{seed}-{i}" for i in range(n)], "blank": [None] * n}


def through_csv(columns, **options):
    return pd.read_csv(StringIO(pd.DataFrame(columns).to_csv(index=False)), **options)


FORMS = {
    "pandas": pd.DataFrame,
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "arrow": lambda columns: pl.DataFrame(columns).to_pandas(use_pyarrow_extension_array=True),
    "categories": lambda columns: pd.DataFrame(columns).astype(
        dict.fromkeys(["city", "children", "id", "real", "flag"], "category")
    ),
    "polars": pl.DataFrame,
    "polars_categories": lambda columns: pl.DataFrame(columns).cast({"city": pl.Categorical}),
    "array": lambda columns: pd.DataFrame(columns).to_numpy(object),
    "rows": lambda columns: [list(row) for row in zip(*columns.values(), strict=True)],
    "records": lambda columns: pl.DataFrame(columns).to_dicts(),
    "csv": through_csv,
    "csv_as_text": lambda columns: through_csv(columns, dtype=str, keep_default_na=False),
}


def column(values, name="x"):
    return pd.DataFrame({name: pd.Series(values, dtype=object)})


def encoded(values):
    return ColumnEncoder().fit_transform(column(values))[:, 0]


def beside_noise(values, name="x"):
    return pd.DataFrame({name: values, "noise": np.random.default_rng(0).normal(size=len(values))})


def test_estimator_checks():
    assert_sklearn_compliant(ColumnEncoder())


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_matrix(form):
    train, new = mixed_columns(), mixed_columns(40, seed=1)
    reference = ColumnEncoder().fit(pd.DataFrame(train))
    expected = reference.transform(pd.DataFrame(new))
    encoder = ColumnEncoder().fit(FORMS[form](train))
    assert encoder.kinds_ == [
        *["number"] * 3, *["category"] * 2, *["date"] * 2, *["number"] * 2, *["unused"] * 2
    ]  # fmt: skip
    assert_array_equal(encoder.n_levels_, reference.n_levels_)
    assert_array_equal(encoder.transform(FORMS[form](new)), expected)
    assert_array_equal(reference.transform(FORMS[form](new)), expected)


@pytest.mark.parametrize("form", ["pandas", "polars", "rows", "csv"])
@pytest.mark.parametrize("size", [1, 3])
def test_a_row_does_not_depend_on_its_batch(form, size):
    encoder, new = ColumnEncoder().fit(mixed_columns()), mixed_columns(30, seed=1)
    batches = [{name: new[name][i : i + size] for name in new} for i in range(0, 30, size)]
    found = np.vstack([encoder.transform(FORMS[form](batch)) for batch in batches])
    assert_array_equal(found, encoder.transform(new))


def test_polars_needs_no_pyarrow(monkeypatch):
    frame = pl.DataFrame(mixed_columns())
    expected = ColumnEncoder().fit_transform(frame)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for name in ("to_arrow", "to_pandas"):
        monkeypatch.delattr(pl.Series, name)
        monkeypatch.delattr(pl.DataFrame, name)
    assert_array_equal(ColumnEncoder().fit_transform(frame), expected)


def test_codes_go_by_frequency_and_unseen_levels_are_missing():
    train = pd.DataFrame({"gaps": ["b", "b", "b", None, None, "a"], "full": list("zzyyxw")})
    encoder = ColumnEncoder().fit(train)
    assert encoder.encodings_[1].levels == ["y", "z", "w", "x"]
    new = pd.DataFrame({"gaps": ["a", "", "new"], "full": ["z", None, "new"]})
    assert_array_equal(encoder.transform(new), [[2, 1], [1, nan], [nan, nan]])


@pytest.mark.parametrize("spell", [str.upper, "{} ".format])
def test_a_column_that_is_spelled_anew_is_not_lost_quietly(spell):
    encoder = ColumnEncoder().fit(column(["oak", "fir"] * 10))
    with pytest.warns(UserWarning, match=f"'x' holds '{spell('oak')}' where training had 'oak'"):
        encoder.transform(column([spell("oak"), spell("fir")] * 10))
    assert np.isnan(encoder.transform(column([spell("oak")] + ["yew"] * 19))).all()


def test_a_level_is_found_whatever_type_its_batch_was_read_as():
    encoder = ColumnEncoder().fit(column(["250.00", "1", "V45", "E87", "true"] * 9))
    levels = encoder.encodings_[0].levels
    for level, spellings in {"250.00": [250, 250.0, "250"], "1": [1, 1.0, "1.0"]}.items():
        for value in spellings:
            assert encoder.transform(pd.DataFrame({"x": [value] * 20}))[0] == levels.index(level)


def test_a_categorical_of_integers_is_a_category_unless_it_is_ordered():
    values = [30, 10, 30, 20]
    frame = pd.DataFrame({"a": pd.Categorical(values), "b": pd.Categorical(values, ordered=True)})
    encoder = ColumnEncoder(categorical=["c"]).fit(frame.assign(c=values, d=values))
    assert encoder.n_levels_.tolist() == [3, 0, 3, 0]
    assert encoder.transform([[20.0] * 4]).tolist() == [[2, 20, 2, 20]]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1.5", "#DIV/0!", " 2 ", "N/A", "?"], [1.5, nan, 2, nan, nan]),
        ([1.5, "2", Decimal("0.25"), True, pd.NA], [1.5, 2, 0.25, 1, nan]),
        (["1,234,567.5", "950", "1,200"], [1234567.5, 950, 1200]),
        (["1.234,5", "0,25", "2.000"], [1234.5, 0.25, 2000]),
        (["1 200", "1'300", "12,34,567"], [1200, 1300, 1234567]),
        (["$1,200", "-$3.50", "($40)", "7"], [1200, -3.5, -40, 7]),
        (["0.1257-", "\uff11\uff0e\uff15"], [-0.1257, 1.5]),
        ([f"{hour:02}" for hour in range(24)], range(24)),
        (["SEK 12.50", "SEK 3.25-"], [12.5, -3.25]),
        (["$1,200/month", "$950/month"], [1200, 950]),
        (["6.5 l/100km", "11 l/100km"], [6.5, 11]),
        (["85 square metres", "1 square metre"], [85, 1]),
        (["12 %", "7.5%"], [12, 7.5]),
        (["70 kg", "81.5kg", "64 KG"], [70, 81.5, 64]),
        (["1 day", "2 days", "0 days 06:00:00", dt.timedelta(3)], [1, 2, 0.25, 3]),
        (["2:30 PM", "12:00 AM", "07:00:30"], np.array([52200, 0, 25230]) / 86400),
        ([1.0, np.inf, -np.inf, 2.0], [1, nan, nan, 2]),
        ([*map(str, range(30)), "30+", "see note"], [*range(31), nan]),
    ],
)
def test_written_numbers_are_numbers(cells, numbers):
    assert_array_equal(encoded(cells), numbers)


@pytest.mark.parametrize(
    "levels",
    [
        ["0", "1", "2", "3+"],
        ["2", "3", "4", "5more"],
        ["2PM", "6PM", "10PM"],
        ["1d", "2h"],
        ["02134", "10001", "94110"],
        ["01", "22", "33"],
        ["1", "2-", "2", "3-"],
        ["1.2.10", "1.3.11"],
        [f"c{i}" for i in range(3000)],
        [f"{row}{seat}" for row in range(1, 30) for seat in "ABCDEF"],
    ],
    ids=lambda levels: levels[-1],
)
def test_scales_and_codes_are_categories(levels):
    assert ColumnEncoder().fit(column(levels * 3)).n_levels_.tolist() == [len(levels)]


def test_numbers_in_an_unknown_notation_do_not_become_categories_quietly():
    (note,) = ColumnEncoder().fit(column([f"about {i}.5" for i in range(40)] * 3)).notes_
    assert "is no known kind of number" in note


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"{i} kg" for i in range(30)] + [f"{i} lb" for i in range(30)], "mixes units"),
        ([f"{i}k" for i in range(30)] + ["950", "800"], "mixes units"),
        ([f"{i}.5" for i in range(30)] + [f"{i},5" for i in range(30)], "decimal commas"),
        (["01/02/2020", "03/04/2020"], "whether the day or the month"),
        (["13/02/2020", "02/13/2020"], "day first.*month first"),
        ([[1], [2]], "type list"),
        (["a", (1, 2)], "type tuple"),
        ([1.0, {"a": 1}], "type dict"),
        ([1j, 2j], "type complex"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(cells, message):
    with pytest.raises(ValueError, match=f"Column 'load' .*{message}"):
        ColumnEncoder().fit(column(cells, "load"))


def test_a_polars_list_is_refused_by_name():
    with pytest.raises(ValueError, match=r"Column 'tags' .*List"):
        ColumnEncoder().fit(pl.DataFrame({"a": [1, 2], "tags": [[1], [2, 3]]}))


def test_new_text_among_numbers_is_a_gap_only_if_it_plainly_is_one():
    encoder = ColumnEncoder().fit(column(["1 kg", "2 kg"]))
    assert_array_equal(encoder.transform(column(["#REF!", 3, "4kg"]))[:, 0], [nan, 3, 4])
    with pytest.raises(ValueError, match=r"Column 'x' held numbers .* '5 lb'"):
        encoder.transform(column(["5 lb"]))


def test_repairs_and_omissions_are_noted():
    X = pd.DataFrame({"row": range(60), "one": 1, "none": None, "ratio": [np.inf, *[1, 2] * 29, 1]})
    assert ColumnEncoder().fit(X.assign(pay=["$1,200", "#N/A", "$5"] * 20)).notes_ == [
        "Left out as identifiers (integers that hardly ever repeat): 'row'.",
        "Left out as constant: 'one'.",
        "Left out as empty: 'none'.",
        "Column 'pay' is read as numbers, with commas between thousands, without the '$', with "
        "'#N/A' as missing.",
        "Infinite values count as missing in 'ratio'.",
    ]


def test_dates_agree_with_pandas():
    seconds = np.random.default_rng(0).integers(-(10**9), 10**9, 200)
    times = pd.to_datetime(seconds, unit="s")
    encoder = ColumnEncoder().fit(pd.DataFrame({"t": times}))
    elapsed = (times - times.min().normalize()) / pd.Timedelta(days=1)
    expected = [elapsed, times.month, times.day, times.day_of_week, seconds % 86400 / 3600]
    assert_allclose(encoder.transform(pd.DataFrame({"t": times})), np.transpose(expected))
    assert encoder.get_feature_names_out().tolist() == [
        f"t.{part}" for part in ("elapsed", "month", "day", "weekday", "hour")
    ]


@pytest.mark.parametrize(
    "style",
    ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%Y/%m/%d", "%b %d, %Y", "%d-%b-%y", "%A %d %B %Y"],
)
def test_dates_as_text_are_read_in_one_order(style):
    times = pd.date_range("2020-01-02", periods=40, freq="5D")
    encoder = ColumnEncoder().fit(column(times.strftime(style)))
    expected = ColumnEncoder().fit_transform(pd.DataFrame({"x": times}))
    assert_array_equal(encoder.transform(column(times.strftime(style))), expected)
    assert_array_equal(encoder.transform(column(times[:1].strftime(style))), expected[:1])


@pytest.mark.parametrize("odd", [None, "2021-02-31 10:00:00", "2021-02-03T10:00+02:00", "#N/A"])
def test_many_times_are_read_as_each_is_alone(odd):
    times = pd.date_range("1969-12-01", periods=1500, freq="4000001ms").astype(str)
    X = column([odd, *times])
    encoder = ColumnEncoder().fit(X)
    batches = [encoder.transform(X[start : start + 500]) for start in range(0, len(X), 500)]
    assert encoder.kinds_ == ["date"]
    assert_array_equal(encoder.transform(X), np.vstack(batches))


def test_a_date_in_the_other_order_is_refused():
    encoder = ColumnEncoder().fit(column(["25/12/2020", "01/02/2021"]))
    with pytest.raises(ValueError, match="day first in training, and now holds '12/25/2020'"):
        encoder.transform(column(["12/25/2020"]))


@pytest.mark.parametrize("n_rows", [1, 40])
def test_an_instant_is_read_on_the_training_zones_clock(n_rows):
    times = pd.date_range("2021-03-20 09:00", periods=40, freq="7h", tz="Europe/Paris")
    encoder = ColumnEncoder().fit(pd.DataFrame({"x": times}))
    times = times[:n_rows]
    expected = encoder.transform(pd.DataFrame({"x": times}))
    assert_array_equal(expected[:, -1], times.hour)
    tokyo = pd.DataFrame({"x": times.tz_convert("Asia/Tokyo")})
    naive = pd.DataFrame({"x": times.tz_localize(None)})
    for same in (tokyo, pl.from_pandas(tokyo), tokyo.astype(str), naive):
        assert_array_equal(encoder.transform(same), expected)


def test_identifiers_are_left_out_and_features_are_not():
    rng = np.random.default_rng(0)
    large = rng.choice(10**9, 300, replace=False)
    identifiers = {
        "position": np.arange(300),
        "after a split": rng.permutation(500)[:300].astype(float),
        "stepped": 1000 + 10 * np.arange(300),
        "customer_id": large,
        "email": [f"{i}@example.org" for i in large],
    }
    features = {
        "income": large,
        "sorted": np.sort(large),
        "real": np.linspace(0, 1, 300),
        "shop_id": large % 40,
        "day": pd.date_range("2020", periods=300),
        "delay": pd.to_timedelta(np.arange(300), "D"),
        "only when set": np.where(large % 2, 1, nan),
    }
    X = pd.DataFrame(identifiers | features)
    encoder = ColumnEncoder().fit(X)
    assert X.columns[list(encoder.left_out_)].tolist() == list(identifiers)
    assert_array_equal(encoder.transform(X[list(features)]), encoder.transform(X))
    assert list(ColumnEncoder(keep=["position", 4]).fit(X).left_out_) == [1, 2, 3]


def test_a_first_column_of_ascending_integers_numbers_the_records():
    records = np.cumsum(np.random.default_rng(0).integers(1, 5000, 60))
    assert ColumnEncoder().fit(beside_noise(records)).kinds_ == ["unused", "number"]


def test_an_encoder_can_be_told_how_to_read():
    encodings, left_out = {2: CategoryEncoding(["z", "y"])}, {0: "unused"}
    encoder = ColumnEncoder.from_encodings(3, list("abc"), encodings, left_out, keeps_infinity=True)
    assert encoder.transform({"c": ["y"], "b": [-np.inf]}).tolist() == [[-np.inf, 1]]


def test_something_always_remains():
    assert ColumnEncoder().fit(np.c_[np.arange(99), np.ones(99)]).sources_.tolist() == [0]
    assert ColumnEncoder().fit(beside_noise(np.arange(30))).sources_.tolist() == [0, 1]
    assert ColumnEncoder().fit(np.ones((5, 2))).sources_.tolist() == [0, 1]
    with pytest.raises(ValueError, match="no column to learn from"):
        ColumnEncoder().fit(np.full((5, 2), nan))


@pytest.mark.parametrize("names", [["a", "b"], [7, "b"], [0, 1], [("a", 1), ("a", 2)]])
def test_columns_are_found_by_name(names):
    X = pd.DataFrame([[1, "u"], [2, "v"]], columns=pd.Index(names, tupleize_cols=False))
    encoder = ColumnEncoder().fit(X)
    for same in (X.iloc[:, ::-1].assign(extra=[[1], [2]]), X.to_numpy()):
        assert encoder.transform(same).tolist() == [[1, 0], [2, 1]]
    with pytest.raises(ValueError, match="lacks columns"):
        encoder.transform(X.iloc[:, 1:])
    with pytest.raises(ValueError, match="more than one column named"):
        encoder.transform(X.iloc[:, [0, 1, 1]])


def test_the_input_is_left_alone():
    for X in (np.array([[np.inf, 1], [2, 3], [4, 5]]), pd.DataFrame({"a": [np.inf, 1, 2]})):
        ColumnEncoder().fit_transform(X)
        assert np.isinf(np.asarray(X)[0, 0])


def test_a_saved_encoder_reads_the_same(tmp_path):
    X = pd.DataFrame(mixed_columns())
    X["seen"] = X["seen"].dt.tz_localize("UTC").dt.tz_convert("America/Lima")
    encoder = ColumnEncoder().fit(X)
    pyeoc.save(encoder, tmp_path / "encoder")
    assert_array_equal(pyeoc.load(tmp_path / "encoder").transform(X), encoder.transform(X))


def test_the_columns_that_held_text_are_recorded():
    X = pd.DataFrame({"code": ["0", "1", "3+"], "flat": 1.5, "word": "a", "size": [1, 2, 3]})
    assert ColumnEncoder().fit(X).text_columns_ == [0, 2]
