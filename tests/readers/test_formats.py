import numpy as np
import pytest

from pyeoc.readers import read_dataset

ARFF = """% A comment
@RELATION trees
@attribute 'trunk width' NUMERIC
@attribute soil {clay, 'wet, sand'}
@attribute "common name" string
@attribute kind {oak, 'épicéa bleu', unused}

@DATA
1.5,clay,a,oak
% another, with 'one quote
?,'wet, sand',b,'épicéa bleu'
.25, ?, 'it\\'s', oak
"""
KEEL = """@relation r\r
@attribute age integer [1, 9]\r
@attribute kind{1, 2}\r
@inputs age\r
@outputs kind\r
@data\r
3, 1\r
4, 2\r
"""


def write(folder, name, content):
    (folder / name).write_bytes(content.encode())
    return folder / name


def test_arff(tmp_path):
    path = write(tmp_path, "trees.arff", ARFF)
    with pytest.raises(ValueError, match=r"2 missing values .the first: line 11, column 'trunk"):
        read_dataset(path, "kind")
    data = read_dataset(path, "kind", missing="impute")
    assert data.y.tolist() == ["oak", "épicéa bleu", "oak"]
    np.testing.assert_array_equal(data.X["trunk width"], [1.5, np.nan, 0.25])
    assert data.X["soil"].tolist()[:2] == ["clay", "wet, sand"]
    assert data.X["common name"].tolist() == ["a", "b", "it's"]


def test_keel_marks_its_own_target(tmp_path):
    data = read_dataset(write(tmp_path, "r.dat", KEEL))
    assert data.X.to_numpy().tolist() == [[3], [4]] and data.y.tolist() == [1, 2]


def test_libsvm(tmp_path):
    data = read_dataset(write(tmp_path, "scaled", "+1 1:0.5 3:-1 \n-1 2:2\n"))
    assert data.X.to_numpy().tolist() == [[0.5, 0, -1], [0, 2, 0]] and data.y.tolist() == [1, -1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.arff", "@relation r\n@attribute a real\n", "no @data"),
        ("a.arff", "@relation r\n@attribute a blob\n@data\n1\n", "header cannot be read"),
        ("a.arff", "@relation r\n@attribute a real\n@data\n{0 1}\n", "Sparse ARFF"),
        ("a.svm", "1 1:2\n2 x\n", "not LIBSVM"),
        ("a.svm", "1 1:2\n2 2000000000:1\n", "dense"),
        ("a.npz", "text", "not a readable .npz"),
        ("a.xlsx", "", "save the table as CSV"),
    ],
)
def test_broken_files(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(write(tmp_path, name, content))


def test_npz(tmp_path):
    path, X = tmp_path / "a.npz", np.random.default_rng(0).random((4, 3, 2), dtype=np.float32)
    np.savez(path, X=X[:, :, 0], y=np.array([b"a", b"b", b"a", b"b"]))
    data = read_dataset(path)
    assert data.X.to_numpy().dtype == np.float32 and data.y.tolist() == ["a", "b", "a", "b"]
    np.savez(path, X=X, y=[1, 2, 1, 2])
    np.testing.assert_array_equal(read_dataset(path, votes=True).X, X)
    for arrays, message in [
        ({"X": X, "y": [1, 2, 1, 2]}, "three axes"),
        ({"data": X}, "this has 'data'"),
        ({"X": X, "y": [1, 2]}, "X has 4 rows"),
        ({"X": X, "y": np.array([{}] * 4)}, "plain arrays"),
    ]:
        np.savez(path, **arrays)
        with pytest.raises(ValueError, match=message):
            read_dataset(path)
