import gzip

import numpy as np
import pytest

from pyeoc.readers import Dialect, read_dataset

HEADER = ["width", "height", "depth", "kind"]
X = np.random.default_rng(0).integers(1, 400, (30, 3)) / 8
Y = ["oak", "fir", "épicéa"] * 10
ROWS = [[*map(str, row), label] for row, label in zip(X.tolist(), Y, strict=True)]


def text(rows=ROWS, header=HEADER, sep=",", end="\n"):
    return "".join(sep.join(row) + end for row in [*([header] if header else []), *rows])


def with_cell(row, column, value):
    rows = [list(cells) for cells in ROWS]
    rows[row][column] = value
    return text(rows)


@pytest.fixture
def read(tmp_path):
    def read_text(content, target="kind", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_dataset(path, target, **options)

    return read_text


SAME_TABLE = {
    "plain": text(),
    "byte_order_mark": "\ufeff" + text(),
    "windows": text(end="\r\n"),
    "old_mac": text(end="\r"),
    "no_last_line_end": text().rstrip(),
    "tabs": text(sep="\t"),
    "semicolons": text(sep=";"),
    "aligned": text(sep="   "),
    "padded": text(sep=" , "),
    "quoted": text([[f'"{cell}"' for cell in row] for row in ROWS]),
    "decimal_comma": text(sep=";").replace(".", ","),
    "titles": "Trees of 2020,,,\n\nby,me\n" + text(),
    "excel_hint": "sep=;\n" + text(sep=";"),
    "blank_lines": text(end="\n\n") + ",,,\n  \n",
    "trailing_delimiter": text(end=",\n"),
    "capitals": text(header=[name.upper() for name in HEADER]),
    "numbers_as_names": text(header=["0", "1", "2", "kind"]),
    "decomposed_accents": text().replace("é", "e\u0301", 2),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_ways_of_saving_a_table_give_the_same_data(read, name):
    data = read(SAME_TABLE[name])
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == Y


NUMBERED = [[str(i), *row] for i, row in enumerate(ROWS)]
SETTLED_BY_AN_OPTION = {
    "--no-header": (text(header=None), {"target": "last", "dialect": Dialect(header=False)}),
    "--encoding": (text().encode("cp1252"), {"dialect": Dialect(encoding="cp1252")}),
    "--drop 'n'": (text(NUMBERED, ["n", *HEADER]), {"drop": ["n"]}),
    "--drop 'column_1'": (text(NUMBERED), {"drop": [1]}),
    "--missing drop-rows": (text([*ROWS, ["1", "?", "2", "oak"]]), {"missing": "drop-rows"}),
    "--skip-lines": ("a,b,c,d,e,f\n" + text(), {"dialect": Dialect(skip_lines=1)}),
}


@pytest.mark.parametrize("option", SETTLED_BY_AN_OPTION)
def test_a_doubt_names_the_option_that_settles_it(read, option):
    content, options = SETTLED_BY_AN_OPTION[option]
    with pytest.raises(ValueError, match=option):
        read(content)
    data = read(content, **options)
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == Y


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (text([]), "no rows"),
        (with_cell(3, 1, "#DIV/0!"), "'#DIV/0!' is not a number .line 5, column 'height'"),
        (with_cell(3, 1, '"1,234"'), "--thousands"),
        (with_cell(3, 1, "inf"), "infinite .line 5"),
        (with_cell(3, 1, ""), "1 missing value .the first: line 5, column 'height'"),
        (with_cell(3, 3, "NA"), "label or group is missing .line 5"),
        (with_cell(3, 1, "1,2"), "Line 5 has 5"),
        (text(ROWS * 20) + "1,2,3,4,5\n", "line 602"),
        (with_cell(3, 1, "1_234").replace(",", ";").replace(".", ",").replace("_", "."), "1.234"),
        (text(header=["a", "a", "b", "kind"]), "More than one column is called 'a'"),
        (text([[*row[:3], "oak"] for row in ROWS]), "one class"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_their_cause_and_place(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_the_target_is_never_guessed(read):
    with pytest.raises(ValueError, match="--target"):
        read(text(), target=None)
    with pytest.raises(ValueError, match="not a class"):
        read(text(), target="width", drop=["kind"])


def test_a_measurement_in_whole_numbers_is_no_target(read):
    with pytest.raises(ValueError, match="25 different values in 40 rows"):
        read(text([["0.5", str(i % 25)] for i in range(40)], ["a", "kind"]))


@pytest.mark.parametrize(
    ("name", "values", "refused"),
    [
        ("weight", [(37 * i) % 900 + 200 for i in range(30)], False),
        ("sample", [(37 * i) % 900 + 61000 for i in range(30)], True),
        ("sample", [3 * i for i in range(30)], True),
        ("sample", [(7 * i) % 30 for i in range(30)], True),
        ("sample", [f"tree{i}" for i in range(30)], True),
        ("TreeId", [(37 * i) % 900 for i in range(30)], True),
    ],
)
def test_identifiers_are_told_from_counts(read, name, values, refused):
    content = text([[str(v), *row] for v, row in zip(values, ROWS, strict=True)], [name, *HEADER])
    if refused:
        with pytest.raises(ValueError, match=f"--keep '{name}'"):
            read(content)
    assert read(content, keep=[name] * refused, one_hot=True).X[name].tolist() == values


def test_a_label_keeps_its_spelling_through_a_long_file(read):
    # pandas decides each stretch's type alone, and a gap would turn 1 into 1.0 in the first.
    content = "a,kind\n0.5,\n" + "0.5,1\n" * 300_000 + "0.5,1\n0.5,other\n"
    assert set(read(content, missing="drop-rows").y) == {"1", "other"}


def test_a_label_column_without_a_name_comes_first(read):
    data = read(text([[row[3], *row[:3]] for row in ROWS], HEADER[:3]), target="first")
    assert data.X.columns.tolist() == HEADER[:3] and data.y.tolist() == Y


@pytest.mark.parametrize("labels", [["007", "7"], ["TRUE", "FALSE"], ["None", "some"]])
def test_labels_keep_their_spelling(read, labels):
    rows = [[*row[:3], labels[i % 2]] for i, row in enumerate(ROWS)]
    assert read(text(rows)).y.tolist() == labels * 15


def test_what_is_left_out_is_told(read):
    data = read("Title\n" + text([*ROWS, [""] * 4, ["1", "?", "2", "oak"]]), missing="drop-rows")
    assert data.describe() == (
        "30 rows, 3 features, target 'kind' with 3 classes: fir (10), oak (10), épicéa (10). "
        "Skipped 1 line above the header. Skipped 1 line without any value. "
        "Dropped 1 row with missing values."
    )


def test_text_features_need_consent(read):
    content = text([[row[3], *row] for row in ROWS], ["soil", *HEADER])
    with pytest.raises(ValueError, match=r"'soil'. Pass --one-hot"):
        read(content)
    assert read(content, one_hot=True).needs_encoding
    assert read(content, groups="soil").groups.tolist() == [0, 1, 2] * 10


def test_votes_take_the_type_of_the_labels(read):
    data = read("a,b,kind\n1,1,1\n2,x,x\n1,2,2\n", votes=True)
    assert data.X.to_numpy().tolist() == [["1", "1"], ["2", "x"], ["1", "2"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,kind\nx,y,x\nY,y,y\n", "'Y' .line 3, column 'a'. is spelled 'y'"),
        ("a,note,kind\nx,ok,x\ny,ok,y\n", "--drop 'note'"),
        ("x,y,x\ny,y,y\nx,x,x\n", "--no-header"),
    ],
)
def test_doubtful_votes_are_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, votes=True)


def test_gzip(tmp_path):
    path = tmp_path / "table.csv.gz"
    path.write_bytes(gzip.compress(text().encode()))
    assert read_dataset(path, "kind").y.tolist() == Y
