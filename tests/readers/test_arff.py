import numpy as np
import pandas as pd
import pytest

from pyeoc.readers import read_dataset, read_table

TREES = """% A comment
@RELATION trees
@attribute 'trunk width' NUMERIC % another
@attribute soil {clay, 'wet, sand',
                 '?'}
@attribute "common string" string
@attribute 'planting date' date "dd/MM/yyyy HH:mm"
@attribute kind {oak, 'épicéa bleu', unused}

@DATA % the rows
1.5,clay,a,'31/01/2020 10:30',oak
% with 'one quote
?,'wet, sand',"said, \\"50%\\"\\n",?,"épicéa bleu", {2.5}
.25\t'?'\t'it\\'s,\\t'\t"01/02/2020 00:00"\t'épicéa bleu' % and, a comment
"""
KEEL = """@relation r\r
@attribute age integer[1, 9]\r
@attribute kind{red oak, fir}\r
@inputs age\r
@outputs kind\r
@data\r
3, red oak\r
4, fir\r
"""
HEAD = "@relation r\n@attribute a real\n@attribute kind {x,y}\n@data\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.arff"):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return save


def test_quotes_escapes_comments_dates_and_weights(saved):
    with pytest.raises(ValueError, match=r"2 missing values .the first: line 13, column 'trunk"):
        read_dataset(saved(TREES), "kind")
    data = read_dataset(saved(TREES), "kind", missing="impute")
    assert data.y.tolist() == ["oak", "épicéa bleu", "épicéa bleu"]
    assert data.weights.tolist() == [1, 2.5, 1]
    np.testing.assert_array_equal(data.X["trunk width"], [1.5, np.nan, 0.25])
    assert data.X["soil"].tolist() == ["clay", "wet, sand", "?"]
    assert data.X["common string"].tolist() == ["a", 'said, "50%"\n', "it's,\t"]
    dates = [pd.Timestamp("2020-01-31 10:30"), pd.NaT, pd.Timestamp("2020-02-01")]
    assert data.X["planting date"].tolist() == dates


def test_keel_marks_its_own_target(saved):
    data = read_dataset(saved(KEEL, "r.dat"))
    assert data.X.to_numpy().tolist() == [[3], [4]] and data.y.tolist() == ["red oak", "fir"]


def test_a_sparse_row_leaves_out_zeros_and_first_values(saved):
    data = read_dataset(saved(HEAD + "{0 2}\n{1 y}, {3}\n{}\n"), "kind")
    assert data.X["a"].tolist() == [2, 0, 0] and data.y.tolist() == ["x", "y", "x"]
    assert data.weights.tolist() == [1, 3, 1]


def test_cells_come_back_as_written(saved):
    table = read_table(saved(HEAD + "1.10,'x'\nNaN, y \n?,? % none\n"))
    assert table.as_written(["a", "kind"]).to_numpy().tolist() == [
        ["1.10", "x"],
        ["NaN", "y"],
        ["", ""],
    ]
    np.testing.assert_array_equal(table.frame["a"], [1.1, np.nan, np.nan])


@pytest.mark.parametrize("mark", [",", " , ", "\t", " ", " \t "])
def test_any_separator_gives_the_same_rows(saved, mark):
    head = "@attribute a real\n@attribute b real\n@attribute kind {x,'y z'}\n@data\n"
    rows = [["1", "2.5", "x"], ["3", "4", "'y z'"]]
    frame = read_table(saved(head + "".join(mark.join(row) + "\n" for row in rows))).frame
    assert frame.to_numpy().tolist() == [[1, 2.5, "x"], [3, 4, "y z"]]


def test_a_row_of_missing_values_is_a_row(saved):
    assert read_table(saved(HEAD + "1,x\n?,?\n\n3,y\n")).frame.index.tolist() == [5, 6, 8]


@pytest.mark.parametrize("seed", range(5))
def test_any_quoted_text_comes_back(saved, seed):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(list("a ,'\"\\%{}?\n\t@\x1f"), rng.integers(4))) for _ in range(60)]

    def quoted(text):
        quote = rng.choice(["'", '"'])
        escapes = {"\\": "\\\\", "\n": "\\n", quote: f"\\{quote}"}
        return quote + "".join(escapes.get(c, c) for c in text) + quote

    head = f"@attribute s string\n@attribute n {{{','.join(map(quoted, texts))}}}\n@data\n"
    rows = [quoted(t) + rng.choice([",", ", ", "\t"]) + quoted(t) + "\n" for t in texts]
    frame = read_table(saved(head + "".join(rows))).frame
    assert frame["s"].tolist() == frame["n"].tolist() == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("@relation r\n@attribute a real\n", "no @data"),
        ("@relation r\n@attribute a blob\n@data\n1\n", "header cannot be read on line 2"),
        ("@attribute a {x, y\n@attribute b real\n@data\n", "no closing brace"),
        (HEAD, "no rows"),
        (HEAD + "1,x\n2,X\n", "'X' .line 6, column 'kind'. is not among the declared"),
        (HEAD + "1,x\none,y\n", "'one' .line 6, column 'a'. is not a number"),
        (HEAD + "1,x\n2\n", "Line 6 .* 1 value"),
        (HEAD + "1,'x\n", "Line 5 .* never closed"),
        (HEAD + "1,x,{-1}\n", "Line 5 .* weight"),
        (HEAD + "{2 1}\n", "Line 5 .* index"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_breaks_the_format_is_refused_by_line(saved, content, message):
    with pytest.raises(ValueError, match=message):
        read_table(saved(content))
