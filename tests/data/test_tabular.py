"""CSV, Excel and Parquet files, as people save them."""

import csv
import io
from datetime import date, datetime

import duckdb
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sketchsql.data.cache import cache_dir
from sketchsql.data.errors import InputError, QueryFailed, SourceError
from sketchsql.data.source import open_source

PLAIN = "item,sold,amount\nTent,2025-01-17,1234.5\nPot,2025-02-03,-8.25\nLamp,2025-03-28,20\n"
ROWS = [
    ("Tent", date(2025, 1, 17), 1234.5),
    ("Pot", date(2025, 2, 3), -8.25),
    ("Lamp", date(2025, 3, 28), 20),
]


@pytest.fixture
def read(tmp_path):
    def read(text, name="sales.csv"):
        path = tmp_path / name
        path.write_text(text, newline="")
        with open_source(path) as database:
            return database.run("SELECT * FROM sales"), database.notes

    return read


def every_table(source, hidden=frozenset()):
    with open_source(source, hidden) as database:
        return {table.name: database.run(f'SELECT * FROM "{table.name}"') for table in database.schema.tables}


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        "sep=|\n" + PLAIN.replace(",", "|"),
        "Sales report,,\nExported,2025-04-01,\n\n" + PLAIN.replace("\nPot", "\n,,\nPot"),
        PLAIN.replace("\n", ",\n").replace(",", " , "),
        PLAIN.replace("\nLamp", "\nitem,sold,amount\nLamp"),
        PLAIN.replace("amount\n", "amount\n,,(EUR)\n"),
        "item;sold;amount\nTent;17.01.2025;1.234,50 €\nPot;03.02.2025;-8,25 €\nLamp;28.03.2025;20 €\n",
        'item,sold,amount\nTent,1/17/25,"$1,234.50"\nPot,2/3/25,($8.25)\nLamp,3/28/25,$20.00\n',
        "item\tsold\tamount\nTent\t17/01/2025\t1 234.5\nPot\t3 Feb 2025\t8.25-\nLamp\t2025-03-28\t2e+1\n",
        PLAIN.translate({ord(plain): ord(plain) + 0xFEE0 for plain in "0123456789.-"}),
        PLAIN.replace("1234.5", "１２３４．５"),
        PLAIN.replace("1234.5", "١٢٣٤٫٥"),
    ],
)
def test_the_same_table_however_it_was_saved(read, text):
    result, notes = read(text)
    assert (result.columns, result.rows, notes) == (("item", "sold", "amount"), ROWS, ())


def test_totals_and_footnotes_are_left_out_and_named(read):
    result, notes = read(PLAIN + "Total,,1246.25\n\nPrices include tax\n")
    assert result.rows == ROWS
    assert "line 5" in notes[0] and "Prices include tax" in notes[1]


def test_rows_that_only_resemble_totals_or_footnotes_stay(read):
    result, _ = read("firm,sales\nTotal,5\n\nShell,\nBP,7\nEni,\n")
    assert result.rows == [("Total", 5), ("Shell", None), ("BP", 7), ("Eni", None)]


def test_codes_keep_their_zeros_and_digits(read):
    result, _ = read("id,branch,zip,card\n1,007,10001,12345678901234567890\n2,120,94107,5\n")
    assert result.rows[0] == (1, "007", "10001", "12345678901234567890")


def test_full_width_digits_become_plain_in_codes_but_not_in_words(read):
    result, _ = read("zip,street\n０６０－０００１,北１条\n100-0001,５\n")
    assert result.rows == [("060-0001", "北１条"), ("100-0001", "５")]


@pytest.mark.parametrize("name", ["order date", "Date sold", "created_at", "DOB", "deadline", "day"])
def test_day_numbers_under_a_dates_name_are_dates(read, name):
    result, [note] = read(f"k,{name}\na,45674\nb,n/a\nc,45691\n")
    assert result.rows == [("a", date(2025, 1, 17)), ("b", None), ("c", date(2025, 2, 3))]
    assert f'line 2: 45674 in "{name}"' in note and "2025-01-17" in note


def test_day_numbers_among_dates_are_dates_and_their_fraction_is_a_time(read):
    result, notes = read("sold;seen_at\n45674;45674,75\n23.02.2025;45675\n")
    assert result.rows == [
        (date(2025, 1, 17), datetime(2025, 1, 17, 18)),
        (date(2025, 2, 23), datetime(2025, 1, 18)),
    ]
    assert len(notes) == 2


@pytest.mark.parametrize(
    ("name", "last", "is_noted"),
    [
        ("sold", 45691, True),
        ("spent to date", 45691, True),
        ("sold", 7, False),
        ("annual salary", 45691, False),
        ("date_id", 45691, False),
    ],
)
def test_other_numbers_stay_numbers_with_a_note_if_they_may_be_days(read, name, last, is_noted):
    result, notes = read(f"k,{name}\na,45674\nb,{last}\n")
    assert result.rows == [("a", 45674), ("b", last)]
    assert ["may be a spreadsheet's form of the date 2025-01-17" in note for note in notes] == [
        True
    ] * is_noted


def test_blanks_are_missing_but_words_in_text_columns_are_not(read):
    result, _ = read("country,amount\nNA,n/a\n,#DIV/0!\nNone,NaN\nFR,3.5\n")
    assert result.rows == [("NA", None), (None, None), ("None", None), ("FR", 3.5)]


def test_an_odd_cell_is_never_dropped(read):
    result, notes = read("k,amount\n" + "".join(f"a,{n}\n" for n in range(3000)) + "b,about 7\n")
    assert result.rows[-1] == ("b", "about 7")
    assert 'line 3002: "about 7"' in notes[0]


def test_the_last_row_can_settle_day_and_month(read):
    result, _ = read("k,sold\n" + "a,01/02/2025\n" * 3000 + "b,02/13/2025\n")
    assert result.rows[0][1] == date(2025, 1, 2)


@pytest.mark.parametrize(
    ("text", "variable", "readings"),
    [
        ("k,v\na,01/02/2025\n", "SKETCHSQL_DATE_ORDER", {"dmy": date(2025, 2, 1), "mdy": date(2025, 1, 2)}),
        ("k;v\na;1.234\n", "SKETCHSQL_DECIMAL_MARK", {"point": 1.234, "comma": 1234}),
    ],
)
def test_ambiguous_cells_stop_the_read_until_a_setting_decides(read, monkeypatch, text, variable, readings):
    with pytest.raises(SourceError, match=f'line 2: "{text[6:-1]}".*{variable}'):
        read(text)
    for setting, value in readings.items():
        monkeypatch.setenv(variable, setting)
        assert read(text)[0].rows == [("a", value)]
    monkeypatch.setenv(variable, "other")
    with pytest.raises(InputError, match=variable):
        read(text)


def test_another_column_settles_an_ambiguous_one(read):
    result, _ = read("a;b;c;d\n01/02/2025;25/02/2025;1.234;0,5\n")
    assert result.rows == [(date(2025, 2, 1), date(2025, 2, 25), 1234, 0.5)]


def test_one_column_of_decimal_commas_is_not_two_columns(read):
    assert read("amount\n1,5\n20,25\n")[0].rows == [(1.5,), (20.25,)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a,b\nx,"never closed\ny,2\n', "line 2: a quote is never closed"),
        ("a,b\nx,1\nStone, Caleb,2\nz,3\n", "line 3 has a cell with no heading"),
        ("Tent,2025-01-17,3\nPot,2025-02-03,4\n", "line 1 holds data where the column names should be"),
        ("k,sold\na,13/01/2025\nb,01/14/2025\n", "another style"),
        ("\n\n", "is empty"),
    ],
)
def test_a_broken_file_names_the_place_and_cause(read, text, cause):
    with pytest.raises(SourceError, match=cause):
        read(text)


def test_awkward_headings(read):
    result, _ = read(',c1,c0,Name,name,"a""b",2024\n0,x,y,z,w,v,3\n')
    assert result.columns == ("column_1", "c1", "c0", "Name", "name_2", 'a"b', "2024")
    assert result.rows == [(0, "x", "y", "z", "w", "v", 3)]


@settings(max_examples=10)
@given(st.lists(st.text(st.characters(codec="utf-8")).map("x{}x".format), min_size=1, max_size=8))
def test_any_text_survives(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("any") / "t.csv"
    content = io.StringIO()
    csv.writer(content).writerows([("n", "text"), *enumerate(texts)])
    path.write_text(content.getvalue(), newline="")
    assert every_table(path)["t"].rows == list(enumerate(texts))


def test_dated_files_are_one_table_and_others_are_named(tmp_path):
    for name, text in {
        "sales_2025-01.csv": "item,n\na,1\n",
        "sales_Feb_2025.csv": "N,item\n2,b\n",
        "sales_2025-03.csv": "other,columns\nc,3\n",
        "returns.csv": "item,n\nd,4\n",
        "empty.csv": "",
        "readme.pdf": "x",
    }.items():
        (tmp_path / name).write_text(text)
    tables = every_table(tmp_path)
    assert set(tables) == {"sales", "sales_2025-03", "returns"}
    assert tables["sales"].columns == ("item", "n", "file_name")
    assert tables["sales"].rows == [("a", 1, "sales_2025-01.csv"), ("b", 2, "sales_Feb_2025.csv")]
    with open_source(tmp_path) as database:
        assert "empty.csv" in database.notes[0] and "readme.pdf" in database.notes[1]
    assert len(list(tmp_path.iterdir())) == 6


def test_parquet_files_with_awkward_names(tmp_path):
    for year in (2024, 2025):
        duckdb.sql(f"SELECT {year} AS y, DATE '2025-01-01' AS d").write_parquet(
            str(tmp_path / f"{year}.parquet")
        )
        (tmp_path / f"{year}.parquet").rename(tmp_path / f"it's[a] {year}.parquet")
    [(name, table)] = every_table(tmp_path).items()
    assert name == "it's[a]"
    assert table.rows[1] == (2025, date(2025, 1, 1), "it's[a] 2025.parquet")


def test_a_workbook_has_a_table_for_each_sheet(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Sales"
    for row in (
        ["Report"],
        [],
        [None, "region", "branch", "at", "fee"],
        [None, "North", 7, datetime(2025, 1, 2, 3), 0.1],
    ):
        sheet.append(row)
    sheet.append([None, None, 12, datetime(2025, 1, 3)])
    sheet["C4"].number_format = sheet["C5"].number_format = "000"
    sheet.merge_cells("B4:B5")
    sheet.merge_cells("E4:E5")
    book.create_sheet("Staff").append(["name"])
    book.create_sheet("Blank")
    book.create_sheet("Secret").sheet_state = "hidden"
    book.save(tmp_path / "book.xlsx")
    tables = every_table(tmp_path / "book.xlsx")
    assert set(tables) == {"Sales", "Staff"}
    assert tables["Sales"].rows == [
        ("North", "007", datetime(2025, 1, 2, 3), 0.1),
        ("North", "012", datetime(2025, 1, 3), None),
    ]


def test_formulas_without_results_are_not_read_as_blanks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["n", "twice"])
    book.active.append([2, "=A2*2"])
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(SourceError, match="cell B2: the formula has no saved result"):
        open_source(tmp_path / "book.xlsx")


def test_a_changed_file_is_read_again_and_an_unchanged_one_is_not(tmp_path, monkeypatch):
    path = tmp_path / "sales.csv"
    path.write_text(PLAIN)
    with open_source(path) as database:
        before = database.version()
        path.write_text(PLAIN + "Mat,2025-04-01,5\n")
        assert database.version() != before
        assert database.run("SELECT count(*) FROM sales").rows == [(4,)]
    monkeypatch.setattr("sketchsql.data.sources.tabular.loading.load", None)
    assert len(every_table(path)["sales"].rows) == 4


def test_hidden_columns_never_reach_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSQL_CACHE_DIR", str(tmp_path / "cache"))
    path = tmp_path / "staff.csv"
    path.write_text("name,secret\nAda,swordfish\n")

    def is_cached():
        return any(b"swordfish" in file.read_bytes() for file in cache_dir().rglob("*") if file.is_file())

    every_table(path)
    assert is_cached()
    assert every_table(path, frozenset({("Staff", "SECRET")}))["staff"].columns == ("name",)
    assert not is_cached()
    with pytest.raises(InputError, match='Did you mean "secret"'):
        open_source(path, frozenset({("staff", "secrte")}))


def test_with_the_cache_off_nothing_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("SKETCHSQL_CACHE_DIR", "off")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "sales.csv").write_text(PLAIN)
    assert every_table(tmp_path / "sales.csv")["sales"].rows == ROWS
    assert [path.name for path in tmp_path.iterdir()] == ["sales.csv"]


def test_a_query_can_neither_write_nor_reach_other_files(tmp_path):
    (tmp_path / "sales.csv").write_text(PLAIN)
    with open_source(tmp_path) as database:
        for sql in (
            "DELETE FROM sales",
            f"COPY sales TO '{tmp_path}/out.csv'",
            f"FROM '{tmp_path}/sales.csv'",
            "INSTALL excel",
        ):
            with pytest.raises(QueryFailed):
                database.run(sql)
