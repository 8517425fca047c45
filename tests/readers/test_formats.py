import bz2
import gzip
import lzma
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from pyeoc.readers import Dialect, read_dataset, read_table

TREES = pd.DataFrame(
    {
        "tag": ["007", "008", "009"],
        "width": [1.5, np.nan, 0.1 + 0.125],
        "planted": pd.to_datetime(["2020-01-31", "2021-02-01", "2022-03-04"]),
        "kind": ["oak", "fir", "oak"],
    }
)


def write(folder, name, content):
    (folder / name).write_bytes(content.encode())
    return folder / name


def test_libsvm(tmp_path):
    data = read_dataset(write(tmp_path, "scaled", "+1 1:0.5 3:-1 \n-1 2:2\n"))
    assert data.X.to_numpy().tolist() == [[0.5, 0, -1], [0, 2, 0]] and data.y.tolist() == [1, -1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.svm", "1 1:2\n2 x\n", "not LIBSVM"),
        ("a.svm", "1 1:2\n2 2000000000:1\n", "dense"),
        ("a.npz", "text", "not a readable .npz"),
        ("a.xlsx", "text", "not a readable .xlsx"),
        ("a.parquet", "text", "not a readable Parquet"),
        ("a.npy", "text", "not a readable .npy"),
        ("a.csv.xz", "text", "cannot be unpacked"),
        ("a.xls", "", "save the table as CSV"),
        ("a.zst", "", "unpack the table"),
    ],
)
def test_broken_files(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_dataset(write(tmp_path, name, content))


def test_npz(tmp_path):
    path, X = tmp_path / "a.npz", np.random.default_rng(0).random((4, 3, 2), dtype=np.float32)
    np.savez(path, X=X[:, :, 0], y=np.array([b"a", "é".encode()] * 2))
    data = read_dataset(path)
    assert data.X.to_numpy().dtype == np.float32 and data.y.tolist() == ["a", "é"] * 2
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


def test_libsvm_with_exponents_in_its_labels(tmp_path):
    path = write(tmp_path, "a.txt", "# note\n1.0e+00 1:5\n-1.0e+00 2:2e-1\n")
    assert read_dataset(path).y.tolist() == [1, -1]


@pytest.mark.parametrize("name", ["a.txt", "a.tsv.gz", "a.TSV.BZ2", "a.txt.xz", "a.zip"])
def test_a_table_with_times_in_any_wrapping(tmp_path, name):
    content, path = b"n\tat\tkind\n1\t10:30\toak\n2\t11:45\tfir\n", tmp_path / name
    codec = {".gz": gzip, ".BZ2": bz2, ".xz": lzma}.get(path.suffix)
    path.write_bytes(codec.compress(content) if codec else content)
    if name == "a.zip":
        with ZipFile(path, "w") as archive:
            archive.writestr("data/a.tsv", content)
            archive.writestr("__MACOSX/data/._a.tsv", b"")
    assert read_table(path).frame.to_numpy().tolist() == [[1, "10:30", "oak"], [2, "11:45", "fir"]]


def test_parquet_keeps_types_and_long_identifiers(tmp_path):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    path = tmp_path / "a.parquet"
    TREES.set_index("tag").to_parquet(path)
    data = read_dataset(path, "kind", raw=True)
    assert data.X.drop(columns="width").equals(TREES[["tag", "planted"]].astype({"tag": object}))
    pq.write_table(pa.table({"id": [2**60 + 1, None]}), path)
    assert read_table(path).as_written(["id"])["id"].tolist() == [str(2**60 + 1), ""]
    TREES.rename_axis("n").to_parquet(path)
    assert read_table(path).as_written(["n"])["n"].tolist() == ["0", "1", "2"]


def test_a_workbook_with_notes_a_title_and_a_margin(tmp_path):
    pytest.importorskip("openpyxl")
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Measured in May"]}).to_excel(book, sheet_name="Notes", index=False)
        TREES.to_excel(book, sheet_name="Trees", index=False, startrow=2, startcol=1)
        book.sheets["Trees"]["B1"], book.sheets["Trees"]["C5"] = "Our trees", "#DIV/0!"
    data = read_dataset(path, "kind", raw=True)
    assert data.X.to_numpy().tolist() == [
        ["007", "1.5", "2020-01-31"],
        ["008", "#DIV/0!", "2021-02-01"],
        ["009", "0.225", "2022-03-04"],
    ]


def test_a_workbook_with_two_tables_needs_a_choice(tmp_path):
    pytest.importorskip("openpyxl")
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        TREES.to_excel(book, sheet_name="Old", index=False)
        TREES[::-1].to_excel(book, sheet_name="New", index=False)
    with pytest.raises(ValueError, match=r"'Old', 'New'. Name one with sheet="):
        read_table(path)
    assert read_table(path, dialect=Dialect(sheet="New")).frame["tag"].tolist()[0] == "009"
