import csv
import io

import numpy as np
import pytest

from pyeoc.readers import Dialect, read_dataset, read_table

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
    "trailing_delimiter_below_the_header": text([[*row, ""] for row in ROWS]),
    "capitals": text(header=[name.upper() for name in HEADER]),
    "wrapped_names": text(header=['"width\n(cm)"', '"height\r\n(m)\n"', "depth", "kind"]),
    "wrapped_title": '"Trees\nof 2020"\n' + text(),
    "empty_column": text([[*row[:2], "", *row[2:]] for row in ROWS], ["a", "b", "c", "d", "kind"]),
    "numbers_as_names": text(header=["0", "1", "2", "kind"]),
    "decomposed_accents": text().replace("é", "e\u0301", 2),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_ways_of_saving_a_table_give_the_same_data(read, name):
    data = read(SAME_TABLE[name])
    np.testing.assert_array_equal(data.X, X)
    assert data.y.tolist() == Y and data.target.lower() == "kind"


NUMBERED = [[str(i), *row] for i, row in enumerate(ROWS)]
SETTLED_BY_A_PARAMETER = {
    "header=False": (text(header=None), {"target": "last", "dialect": Dialect(header=False)}),
    "encoding='cp1252'": (text().encode("cp1252"), {"dialect": Dialect(encoding="cp1252")}),
    "encoding='utf-16'": (text().encode("utf-16"), {"dialect": Dialect(encoding="utf-16")}),
    r"drop=\['n'\]": (text(NUMBERED, ["n", *HEADER]), {"drop": ["n"]}),
    r"drop=\['column_1'\]": (text(NUMBERED), {"drop": [1]}),
    "missing='drop-rows'": (text([*ROWS, ["1", "?", "2", "oak"]]), {"missing": "drop-rows"}),
    "skip_lines=": ("a,b,c,d,e,f\n" + text(), {"dialect": Dialect(skip_lines=1)}),
}


@pytest.mark.parametrize("option", SETTLED_BY_A_PARAMETER)
def test_a_doubt_names_the_parameter_that_settles_it(read, option):
    content, options = SETTLED_BY_A_PARAMETER[option]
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
        (with_cell(3, 1, "inf"), "infinite .line 5"),
        (with_cell(3, 1, ""), "1 missing value .the first: line 5, column 'height'"),
        (with_cell(3, 3, "NA"), "label or group is missing .line 5"),
        (with_cell(3, 1, "1,2"), "Line 5 has 5"),
        (text(ROWS * 20) + "1,2,3,4,5\n", "Line 602 has 5"),
        (with_cell(3, 1, "1_234").replace(",", ";").replace(".", ",").replace("_", "."), "1.234"),
        (text(ROWS * 20) + "1,2,oak\n", "Line 602 has 3"),
        (text(ROWS * 20) + '\n1,2,"red,oak"\n', "Line 603 has 3"),
        (text(ROWS * 20) + '1,2,3,"oak\n' + text(header=None), "quote on line 602"),
        (text() + '1,2,3,"oak', "quote on line 32 is never closed"),
        (text(ROWS * 20) + text(), "Line 602 repeats the header"),
        (text([["cm", "m", "m", "name"], *ROWS]), "Line 2 looks like units"),
        (with_cell(3, 3, "Oak"), "'Oak' .line 5, column 'kind'. is spelled 'oak'"),
        (text(ROWS * 20).encode() + b"1,2,3,\xe9\n", "not utf-8 text"),
        (with_cell(3, 3, "oak\0"), "Line 5 holds a NUL"),
        ("a;kind\n1,250;oak\n2,500;fir\n", "'1,250' .line 2, column 'a'., ',' could be"),
        ("a;kind\n1.250;oak\n75;fir\n", "'1.250', '.' could be"),
        (text(header=["a", "a", "b", "kind"]), "More than one column is called 'a'"),
        (text([[*row[:3], "oak"] for row in ROWS]), "one class"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_their_cause_and_place(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_the_target_is_never_guessed(read):
    with pytest.raises(ValueError, match="target="):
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
        with pytest.raises(ValueError, match=f"keep=.'{name}'"):
            read(content)
    assert read(content, keep=[name] * refused, one_hot=True).X[name].tolist() == values


def test_a_label_keeps_its_spelling_through_a_long_file(read):
    # pandas decides each stretch's type alone, and a gap would turn 1 into 1.0 in the first.
    content = "a,kind\n0.5,\n" + "0.5,1\n" * 300_000 + "0.5,1\n0.5,other\n"
    assert set(read(content, missing="drop-rows").y) == {"1", "other"}


def test_a_label_column_without_a_name_comes_first(read):
    data = read(text([[row[3], *row[:3]] for row in ROWS], HEADER[:3]), target="first")
    assert data.X.columns.tolist() == HEADER[:3] and data.y.tolist() == Y


@pytest.mark.parametrize(
    "labels", [["007", "7"], ["TRUE", "FALSE"], ["None", "some"], ["1E2", "100"]]
)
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
    with pytest.raises(ValueError, match=r"'soil'. Pass one_hot=True"):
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
        ("a,note,kind\nx,ok,x\ny,ok,y\n", "drop=.'note'"),
        ("x,y,x\ny,y,y\nx,x,x\n", "header=False"),
    ],
)
def test_doubtful_votes_are_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content, votes=True)


def test_a_late_label_keeps_its_leading_zero(read):
    content = "a,kind\n" + "0.5,7\n0.5,8\n" * 200 + "0.5,007\n"
    assert set(read(content).y) == {"7", "8", "007"}
    assert read("a,kind\n0.5,1.0e+00\n0.5,-1.0\n0.5,+1\n").y.tolist() == [1, -1, 1]


@pytest.mark.parametrize("late", ["01", "1"])
def test_codes_keep_a_leading_zero_that_first_shows_late(read, late):
    codes = ["22", "33"] * 200 + [late]
    content = text([[code, "xy"[i % 2]] for i, code in enumerate(codes)], ["code", "kind"])
    expected = codes if late == "01" else list(map(int, codes))
    assert read(content, raw=True).X["code"].tolist() == expected


def test_groups_are_told_apart_by_their_text(read):
    groups = ["1.1", "1.10", "1234567890123456789", "1234567890123456788", "1.1"]
    content = "g,a,kind\n" + "".join(f"{g},0.5,{i % 2}\n" for i, g in enumerate(groups))
    assert read(content, groups="g").groups.tolist() == [0, 1, 2, 3, 0]


def test_only_unlabelled_rows_need_go(read):
    data = read("a,kind\n1,x\n,y\n3,\n", missing="drop-unlabelled")
    np.testing.assert_array_equal(data.X["a"], [1, np.nan])
    assert data.y.tolist() == ["x", "y"]


def test_raw_features_keep_their_text(read):
    content = "id,zip,size,kind\n1,01234,#DIV/0!,x\n2,99501,2.50,y\n"
    assert read(content, raw=True).X.to_numpy().tolist() == [
        [1, "01234", "#DIV/0!"],
        [2, "99501", "2.50"],
    ]


def test_a_short_scale_is_a_category(read):
    levels = ["0", "1", "2", "3+"] * 5
    content = text([[level, level[0]] for level in levels], ["children", "kind"])
    assert read(content, one_hot=True).X["children"].tolist() == levels


@pytest.mark.parametrize(
    ("delimiter", "cells"),
    [
        (",", ['"1,234.5"', "0.25", '"2,000"']),
        (";", ["1.234,5", "0,25", "2.000"]),
        (";", ["1\N{NO-BREAK SPACE}234,5", "0,25", "2 000"]),
        ("\t", ["1,234.5 kg", "0.25 kg", "2,000 kg"]),
    ],
)
def test_marks_in_numbers(read, delimiter, cells):
    rows = [[cell, label] for cell, label in zip(cells, "xyx", strict=True)]
    assert read(text(rows, ["a", "kind"], delimiter)).X["a"].tolist() == [1234.5, 0.25, 2000]


def test_dates_survive_points_between_thousands(read):
    data = read("a;day;kind\n1.234,5;01.02.2020;x\n2,5;13.02.2020;y\n", raw=True)
    assert data.X["day"].tolist() == ["01.02.2020", "13.02.2020"]


def test_numbers_are_read_to_the_last_digit(read):
    values = np.random.default_rng(0).normal(size=200) * 1e-3
    content = text([[f"{v:.25f}", "xy"[i % 2]] for i, v in enumerate(values)], ["a", "kind"])
    np.testing.assert_array_equal(read(content).X["a"], values)


@pytest.mark.parametrize("tags", ["red;big", '"red;big"', '"red; big, old"', "red|big"])
def test_other_delimiters_inside_cells(read, tags):
    content = text([[tags, *row] for row in ROWS], ["tags", *HEADER])
    assert read(content, raw=True).X["tags"].tolist() == [tags.strip('"')] * 30


@pytest.mark.parametrize("closing", ['5"', "plain"])
@pytest.mark.parametrize("n_before", [0, 400])
def test_a_stray_quote_in_a_tsv_is_a_character(read, closing, n_before):
    notes = ["ok"] * n_before + ['"big', "ok", closing, "ok"]
    content = text([[note, "xy"[i % 2]] for i, note in enumerate(notes)], ["note", "kind"], "\t")
    assert read(content, raw=True).X["note"].tolist() == notes


@pytest.mark.parametrize("seed", range(30))
def test_every_row_and_cell_that_the_csv_module_writes_comes_back(tmp_path, seed):
    rng = np.random.default_rng(seed)
    texts = ["", "NA", "?", "007", "1.10", " a", 'say "hi"', "a,b", "a;b", "a\tb", "a\nb", "a\n\nb"]
    rows = [
        [*map(str, rng.choice(texts, 2)), str(rng.choice(["", "0.5", "2"]))]
        for _ in range(rng.choice([12, 400]))
    ]
    content = io.StringIO()
    writer = csv.writer(
        content, delimiter=",;\t"[seed % 3], lineterminator=["\n", "\r\n"][seed % 2]
    )
    writer.writerows([["first\nname", "b", "c"], *rows])
    (tmp_path / "a.csv").write_bytes(content.getvalue().encode())
    table = read_table(tmp_path / "a.csv")
    assert table.as_written(table.frame.columns).to_numpy().tolist() == rows
    heights = [1 + "".join(row).count("\n") for row in rows]
    assert table.frame.index.tolist() == (3 + np.cumsum([0, *heights[:-1]])).tolist()


@pytest.mark.parametrize("empty", ["", '""'])
def test_in_a_single_column_an_empty_line_is_a_row(tmp_path, empty):
    (tmp_path / "a.csv").write_text(f"tree\nred oak\n{empty}\nwhite ash\nfir tree\n\n")
    table = read_table(tmp_path / "a.csv")
    assert table.as_written(["tree"])["tree"].tolist() == ["red oak", "", "white ash", "fir tree"]
