"""Delimited text, in the forms in which people save it."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

VALUES = np.round(np.random.default_rng(0).normal(size=(12, 3)) * [1, 30, 2000], 2)
NAMES = ["width", "height", "mass"]
WORDS = ["cat"] * 4 + ["dog"] * 4 + ["sea lion"] * 4


def lines(separator=",", cell="{:.2f}".format, values=VALUES):
    return [separator.join(map(cell, row)) for row in values]


def comma(value):
    return f"{value:.2f}".replace(".", ",")


def save(rows, end="\n", encoding="utf-8", name="table.csv"):
    Path(name).write_bytes((end.join(rows) + end).encode(encoding))
    return name


HEADER = ",".join(NAMES)
FORMS = {
    "commas": lines(),
    "header": [HEADER, *lines()],
    "semicolons": lines(";"),
    "tabs": lines("\t"),
    "bars": lines("|"),
    "aligned": lines(" ", "{:12.2f}".format),
    "aligned by tabs": [
        row.replace("\t", "\t" * (1 + i % 2), 1) for i, row in enumerate(lines("\t"))
    ],
    "space after comma": lines(", "),
    "exponents": lines(cell="{:+.8E}".format),
    "fortran": [row.replace("E", "D") for row in lines(" ", "{:.8E}".format)],
    "printed frame": ["  " + " ".join(NAMES), *(f"{i} {row}" for i, row in enumerate(lines(" ")))],
    "decimal commas": lines(";", comma),
    "decimal commas by tabs": lines("\t", comma),
    "decimal commas by spaces": lines(" ", comma),
    "quoted decimal commas": lines(",", lambda v: f'"{comma(v)}"'),
    "thousands": lines(",", '"{:,.2f}"'.format),
    "thousands points": lines(";", lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,"))),
    "thousands spaces": lines(";", lambda v: f"{v:,.2f}".translate(str.maketrans(",.", "\xa0,"))),
    "typographic minus": [row.replace("-", "\u2212") for row in lines()],
    "title": ["Survey of 2024, second round", "", HEADER, *lines()],
    "padded title": ["Survey,,", "Rows,12,", ",,", HEADER, *lines()],
    "units": [HEADER, "mm,mm,g", *lines()],
    "excel hint": ["sep=;", *lines(";")],
    "numpy comments": ["# made by hand", "# width height mass", *lines(" "), "# end"],
    "empty rows": [HEADER, "", *lines()[:5], "", " ", ",,", *lines()[5:], ",,", ""],
    "empty columns": ["," + row.replace(",", ",,", 1) + "," for row in [HEADER, *lines()]],
    "total": ["name," + HEADER, *(f"p{i},{row}" for i, row in enumerate(lines())), "Total,1,2,3"],
    "pandas": [",0,1,2", *(f"{7 * i % 12},{row}" for i, row in enumerate(lines()))],
    "pandas without index": ["0,1,2", *lines()],
    "pandas with label": ["0,1,2,label", *(f"{row},{i % 2}" for i, row in enumerate(lines()))],
    "r": ['"width" "height" "mass"', *(f'"{i + 1}" {row}' for i, row in enumerate(lines(" ")))],
    "counter": [f"{i + 1},{row}" for i, row in enumerate(lines())],
    "words": [f"{row},{word}" for row, word in zip(lines(), WORDS, strict=True)],
    "numbered names": [f"Sample {i}\t{row}" for i, row in enumerate(lines("\t"))],
    "dates": [f"2024-01-{i + 10};{row}" for i, row in enumerate(lines(";", comma))],
    "quoted text": [f'"a, ""b""\nc {i}",{row}' for i, row in enumerate(lines())],
    "inches": [f'{i}" disk,{row}' for i, row in enumerate(lines())],
    **{
        f"column {name}": [f"{HEADER},{name}", *(f"{row},{i % 3}" for i, row in enumerate(lines()))]
        for name in ("id", "ID", "Label", "class", "TARGET", "sample_id", "class label")
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_values(lnrsi, form):
    assert_array_equal(lnrsi.read(save(FORMS[form])), VALUES)


@pytest.mark.parametrize(
    ("end", "encoding"),
    [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16"), ("\r\n", "cp1252")],
)
def test_line_ends_and_encodings(lnrsi, end, encoding):
    assert_array_equal(lnrsi.read(save(["größe,b,c", *lines()], end, encoding)), VALUES)
    assert_array_equal(lnrsi.read(save(lines(), end, encoding)), VALUES)


def test_standard_input_and_gzip(lnrsi):
    content = "\n".join(lines())
    assert_array_equal(lnrsi.read("-", input=content), VALUES)
    Path("table.csv.gz").write_bytes(gzip.compress(content.encode()))
    assert_array_equal(lnrsi.read("table.csv.gz"), VALUES)


@pytest.mark.parametrize("word", ["", "NA", "n/a", "NaN", "#N/A", "?"])
@pytest.mark.parametrize("row", [0, 7])
def test_missing_cells(lnrsi, word, row):
    expected = VALUES.copy()
    expected[row, :2] = np.nan
    rows = lines(cell=lambda v: word if np.isnan(v) else str(v), values=expected)
    assert_array_equal(lnrsi.read(save(rows)), expected)


def test_columns_that_are_left_out_are_named_and_can_be_asked_for(lnrsi):
    rows = ["id,place,x,y,class", *(f"{i},town,{i / 7},{i * i},{i % 2}" for i in range(9))]
    (note,) = lnrsi.summary("convert", save(rows))["notes"]
    assert all(name in note for name in ("'id'", "'place'", "'class'"))
    assert lnrsi.read("table.csv", "--columns", "id,4-5")[3].tolist() == [3, 9, 1]
    assert lnrsi.read("table.csv", "--ignore", "X")[3].tolist() == [9]


def test_a_column_like_labels_is_kept_but_pointed_out(lnrsi):
    summary = lnrsi.summary("convert", save([f"{row},{i % 2}" for i, row in enumerate(lines())]))
    assert summary["features"] == 4
    assert "--ignore 4" in summary["notes"][0]


def test_wavelengths_above_spectra_are_a_header(lnrsi):
    spectra = np.random.default_rng(1).random((10, 9))
    head = ",".join(str(400 + 2.5 * i) for i in range(9))
    rows = lines(cell=str, values=spectra)
    assert_array_equal(lnrsi.read(save([head, *rows])), spectra)
    assert_array_equal(lnrsi.read(save(["sample," + head, *("leaf," + r for r in rows)])), spectra)
    assert len(lnrsi.read("table.csv", "--no-header")) == 11


@pytest.mark.parametrize(
    "values",
    [
        [[1, 0], [-3, 0], [2, 0], [0, 1]],
        [[0, 1], [0.5, 0.8], [1, 0]],
        [[1, 2, 3], [4, 5, 6]],
        [[7.5], [8.5]],
        [[1, 2, 3]],
        np.arange(1, 101).reshape(10, 10),
    ],
)
def test_small_and_regular_tables_lose_no_row(lnrsi, values):
    assert_array_equal(lnrsi.read(save(lines(cell="{:g}".format, values=values))), values)


def with_row(place, row):
    rows = lines()
    rows[place] = row
    return rows


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (with_row(6, "1,abc,3"), "line 7, column 2: 'abc'"),
        (with_row(0, "1,abc,3"), "line 1, column 2: 'abc'"),
        (["", HEADER, *with_row(11, "1,2,#DIV/0!")], "line 14, column 3 ('mass')"),
        (with_row(2, "1,inf,3"), "line 3, column 2: 'inf' is infinite"),
        (with_row(2, "1,1e999,3"), "infinite"),
        (with_row(11, "1,2"), "line 12 has 2 cells"),
        (with_row(0, "1,2"), "line 1 has 2 cells"),
        (with_row(4, "1,2,3,4"), "line 5 has 4 cells"),
        (with_row(3, '"1,2,3'), "line 4 has a quote"),
        ([HEADER, *lines(), HEADER, *lines()], "line 14"),
        ([HEADER, *lines(",", comma)], "line 1 has 3 names, but the rows have 6 cells"),
        ([row + " kg" for row in lines()], "kg' is not a number"),
        (["a\tb", "1,234\t5", "567\t6"], "--decimal"),
        (["0,1,2", "5,3,4", "2,2,8"], "--no-header"),
        (["a,b", "c,d"], "no column of measurements"),
        ([HEADER], "no column of measurements"),
        (["", " "], "no data"),
        (["," * 2_000_001 + "1"], "limit of 2000000"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(lnrsi, rows, cause):
    assert cause in lnrsi.refusal("convert", save(rows))


def test_the_decimal_mark_settles_an_ambiguous_number(lnrsi):
    save(["a\tb", "1,234\t5", "567\t6"])
    assert lnrsi.read("table.csv", "--decimal", "point")[0, 0] == 1234
    assert lnrsi.read("table.csv", "--decimal", "comma")[0, 0] == 1.234


def test_a_table_of_many_chunks_is_exact_at_any_thread_count(lnrsi):
    values = np.random.default_rng(2).normal(size=(20_000, 3))
    values[:15_000, 2] = np.nan
    rows = [
        f'"row\n{i}",{row.replace("nan", "")},'
        + "late remark" * (i == 19_000)
        + "\n" * (i % 999 == 0)
        for i, row in enumerate(lines(cell=str, values=values))
    ]
    for threads in (1, 3):
        lnrsi("convert", save(rows), "-o", "out.npy", "--threads", threads)
        assert_array_equal(np.load("out.npy"), values)
    rows[18_000] = "x,1,oops,3,"
    line = "\n".join(rows[:18_000]).count("\n") + 2
    assert f"line {line}, column 3" in lnrsi.refusal("convert", save(rows))


def test_stacked_tables_must_agree(lnrsi):
    first = save([HEADER, *lines()], name="first.csv")
    assert_array_equal(lnrsi.read(first, save(lines(";"))), np.vstack([VALUES, VALUES]))
    assert "one order" in lnrsi.refusal("convert", first, save(["mass,height,width", *lines()]))
    assert "2 features" in lnrsi.refusal("convert", first, save(["1.5,2.5"]))


TRUTHS = {
    "words": WORDS,
    "headed words": ["animal", *WORDS],
    "headed numbers": ["y", *(str(i // 4) for i in range(12))],
    "spelled numbers": [f"{i // 4:.{i % 3}e}" for i in range(12)],
    "one line": [" ".join(str(i // 4) for i in range(12))],
    "named": [f"p{i}.png,{word}" for i, word in enumerate(WORDS)],
    "named by spaces": [f"p{i}.png {i // 4}" for i in range(12)],
    "titled": ["Animals,", "file,label", *(f"p{i},{word}" for i, word in enumerate(WORDS))],
    "beside features": [HEADER + ",Class", *FORMS["words"]],
}


@pytest.mark.parametrize("form", TRUTHS)
def test_labels_in_each_form(lnrsi, form):
    labels = save([str(2 - i // 4) for i in range(12)], name="labels.txt")
    summary = lnrsi.summary("score", labels, save(TRUTHS[form]))
    assert summary["scores"] == pytest.approx({"error": 0, "nmi": 1, "ari": 1})


def test_score_names_columns_and_doubts_a_misspelt_label(lnrsi):
    save(["found,kind", *(f"{i // 4},{word}" for i, word in enumerate(["Cat", *WORDS[1:]]))])
    assert "FILE:COLUMN" in lnrsi.refusal("score", "table.csv", "table.csv")
    done = lnrsi("score", "table.csv:found", "table.csv:2")
    assert done.stdout.startswith("error 8.33%")
    assert "'Cat'" in done.stderr
    assert "12 labels" in lnrsi.refusal("score", "table.csv:1", save(["0", "1"], name="two.txt"))


@pytest.mark.parametrize("spelling", [("False", "True"), ("FALSE", "TRUE")])
def test_true_and_false_are_one_and_zero(lnrsi, spelling):
    flags = VALUES > 0
    rows = lines(cell=lambda flag: spelling[int(flag)], values=flags)
    assert_array_equal(lnrsi.read(save([HEADER, *rows])), flags)
    beside = [f"{a},{b}" for a, b in zip(rows, lines(), strict=True)]
    assert_array_equal(lnrsi.read(save(beside)), np.hstack([flags, VALUES]))


@pytest.mark.parametrize("separator", [",", "\t", " "])
def test_a_name_may_look_like_a_comment(lnrsi, separator):
    names = ["##s", "the", "#", "##", "%", "##ing", "#1", "a", "b", "## c", "d", "##ed"]
    names[9] = names[9].replace(" ", " " * (separator != " "))
    rows = [name + separator + row for name, row in zip(names, lines(separator), strict=True)]
    rows.insert(4, "## a remark")
    assert_array_equal(lnrsi.read(save(rows)), VALUES)


DATES = {
    "date": 45_000 + 97 * np.arange(12) ** 2,
    "Visit Date": 20_000.5 + 997 * np.arange(12),
    "collected": 36_000 + 97 * np.arange(12) ** 2,
    "x": 45_300 + np.arange(12) * 7 % 12,
    "createdAt": 1_700_000_000 + np.arange(12) ** 3,
    "day": 20_240_101 + np.arange(12) % 5,
    "year": 2007 + np.arange(12) % 3,
}
NOT_DATES = {
    "years": 2007 + np.arange(12) % 3,
    "year": 1 + np.arange(12) % 4,
    "salary": 33_000 + 111 * np.arange(12) ** 2,
    "time": 150 + np.arange(12) ** 2,
    "speed": 40_000.5 + np.arange(12) ** 2,
}


def with_column(name, cells):
    return [f"{name},{HEADER}", *(f"{c},{row}" for c, row in zip(cells, lines(), strict=True))]


@pytest.mark.parametrize("name", DATES)
def test_dates_are_features_only_when_asked_for(lnrsi, name):
    assert_array_equal(lnrsi.read(save(with_column(name, DATES[name]))), VALUES)
    assert f"('{name}') as dates" in lnrsi.notes("table.csv")
    assert_array_equal(lnrsi.read("table.csv", "--columns", "1-4")[:, 0], DATES[name])


@pytest.mark.parametrize("name", NOT_DATES)
def test_measurements_are_not_taken_for_dates(lnrsi, name):
    assert_array_equal(lnrsi.read(save(with_column(name, NOT_DATES[name])))[:, 0], NOT_DATES[name])


def test_the_user_may_name_what_is_missing(lnrsi):
    cells = ["-", "0", "3", "n.d.", "5", "-", "7", "0.0", "1", "2", "-", "4"]
    options = ("--missing", "-", "--missing", "n.d.", "--missing", 0)
    found = lnrsi.read(save(with_column("a", cells)), *options)
    assert np.flatnonzero(np.isnan(found[:, 0])).tolist() == [0, 1, 3, 5, 7, 10]
    assert_array_equal(found[:, 1:], VALUES)


def named_table():
    return save(with_column("file", [f"set/P{i}.png" for i in range(12)]), name="points.csv")


@pytest.mark.parametrize(
    "spell", [str, str.lower, lambda name: name[4:-4], lambda name: name.replace("/", "\\")]
)
def test_a_shuffled_truth_is_matched_by_name(lnrsi, spell):
    lnrsi("cluster", named_table(), "-k", 3, "--table", "found.csv")
    rows = [row.split(",")[:2] for row in Path("found.csv").read_text().split()[:0:-1]]
    rows[4][0] = spell(rows[4][0])
    save(["image,kind", *map(",".join, rows)], name="truth.csv")
    assert lnrsi.summary("score", "found.csv", "truth.csv")["scores"]["error"] == 0
    assert (
        lnrsi.summary("cluster", "points.csv", "-k", 3, "--truth", "truth.csv")["scores"]["error"]
        == 0
    )
    rows[4][0] = "another.png"
    save(map(",".join, rows), name="truth.csv")
    assert "'set/P7.png'" in lnrsi.refusal("cluster", "points.csv", "--truth", "truth.csv")


def test_points_without_a_true_label_are_not_scored(lnrsi):
    labels = save(["0", "0", "1", "1", "1"], name="labels.txt")
    summary = lnrsi.summary("score", labels, save(["a", "a", "", "b", "b"]))
    assert summary["scores"]["error"] == 0
    assert "4 points with a true label" in summary["notes"][0]


def test_labels_for_other_names_go_by_row_with_a_note(lnrsi):
    save([f"other{i},{word}" for i, word in enumerate(WORDS)], name="truth.csv")
    notes = lnrsi.summary("cluster", named_table(), "-k", 3, "--truth", "truth.csv")["notes"]
    assert any("in row order, since they name 'other0'" in note for note in notes)


def test_dates_may_be_most_of_a_table(lnrsi):
    rows = [f"{day},{day + 9},{x}" for day, x in zip(DATES["date"], VALUES[:, 0], strict=True)]
    assert_array_equal(lnrsi.read(save(["start_date,end_date,x", *rows])), VALUES[:, :1])


def test_a_first_row_of_categories_is_kept_whatever_its_numbers_hold(lnrsi):
    rows = "".join(
        f"{'yes' if i % 2 else 'no'},{'red' if i % 3 else 'blue'},{i * i}\n" for i in range(12)
    )
    Path("a.csv").write_text("likes,colour,age\nyes,red,\n" + rows)
    assert_array_equal(lnrsi.read("a.csv")[:2], [[1, 1, np.nan], [0, 0, 0]])
    Path("a.csv").write_text("likes,colour,age\nyes,red,#DIV/0!\n" + rows)
    assert "line 2" in lnrsi.refusal("convert", "a.csv")
