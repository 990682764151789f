import json
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from sketchsql.interfaces.cli import main

NAMES, AGES, SONGS = "SELECT name FROM singer", "SELECT age FROM singer", "SELECT count(*) FROM song"
GOLD = [
    {"db_id": "music", "question": question, "query": query}
    for question, query in (("Who sings?", NAMES), ("How old?", AGES), ("How many songs?", SONGS))
]


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.fixture
def run(tmp_path, music, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(predictions, *options, gold=GOLD, data=("--db-dir", str(music.parent.parent))):
        (tmp_path / "gold").write_text(gold if isinstance(gold, str) else json.dumps(gold))
        (tmp_path / "ours").write_text(predictions)
        return CliRunner().invoke(main, ["evaluate", "gold", "ours", *data, *options])

    return invoke


def verdicts(result):
    assert result.exit_code == 0, result.output
    return [example["execution"] for example in json.loads(result.stdout)["examples"]]


def test_json_keeps_its_contract(run):
    report = json.loads(run(f"{NAMES}\n{NAMES}\n{SONGS}\n", "--json").stdout)
    assert report["count"] == 3
    for metric in ("query_match", "exact_match", "execution", "execution_as_run"):
        assert report[metric] == pytest.approx(200 / 3)
        assert report["intervals"][metric] == pytest.approx([20.77, 93.85], abs=0.01)
    assert report["on_match"] is None
    assert report["keyword_f1"]["from"] == {"precision": 100, "recall": 100, "f1": 100}
    assert report["components"]["select"]["f1"] == pytest.approx(200 / 3)
    assert report["by_hardness"]["easy"]["count"] == 3
    assert report["examples"][1].items() >= {"hardness": "easy", "exact_match": False}.items()


@pytest.mark.parametrize(
    ("predictions", "expected"),
    [
        (f"\n{AGES}\n{SONGS}", [False, True, True]),
        (f"{NAMES}\r\n{AGES}\r\n\r\n", [True, True, False]),
        (f"{NAMES}\n{AGES}\n{SONGS}\n\n\n", [True, True, True]),
        (f"{NAMES}\tmusic\nSELECT age\tFROM singer\n{SONGS}\tmusic\n", [True, True, True]),
        (f"{{ nonsense\n{AGES}\n{SONGS}\n", [False, True, True]),
        ("\n\n\n", [False, False, False]),
        (lines({"plain_sql": NAMES, "sql": None}) + "\n" + lines({"sql": SONGS}), [True, False, True]),
        (lines({"plain_sql": None}, {"plain_sql": "\ud800\0"}, {"plain_sql": SONGS}), [False, False, True]),
        (json.dumps([{**example, "sql": {}} for example in GOLD], indent=1), [True, True, True]),
    ],
)
def test_each_prediction_keeps_its_place(run, predictions, expected):
    assert verdicts(run(predictions, "--json", "--html", "page.html")) == expected


def test_gold_may_be_lines_of_sql_and_bad_gold_is_reported(run):
    result = run(f"{NAMES}\n{NAMES}\n", "--json", gold=f"{NAMES}\tmusic\nSELECT ((\tmusic\n")
    assert verdicts(result) == [True, False]
    assert json.loads(result.stdout)["unreadable_gold"] == 1
    assert "gold, example 2: the gold cannot be read" in result.stderr


def test_schemas_alone_give_no_execution(run, tmp_path):
    schema = {
        "db_id": "music",
        "table_names_original": ["singer"],
        "column_names_original": [[-1, "*"], [0, "name"]],
        "column_types": ["text", "text"],
        "primary_keys": [],
        "foreign_keys": [],
    }
    (tmp_path / "tables.json").write_text(json.dumps([schema]))
    result = run(NAMES, "--json", "--html", "page.html", gold=GOLD[:1], data=("--tables", "tables.json"))
    assert verdicts(result) == [None]
    assert json.loads(result.stdout).items() >= {"execution": None, "exact_match": 100}.items()


def test_against_names_the_questions_that_flipped(run, tmp_path):
    (tmp_path / "other").write_text(f"\n{AGES}\n\n")
    ours = f"{NAMES}\n\n{SONGS}\n"
    text = run(ours, "--against", "other").stdout
    assert "+33.3" in text
    assert "Gained by execution: 2\n  #1 Who sings?\n  #3 How many songs?\n" in text
    assert "Lost by execution: 1\n  #2 How old?\n" in text
    against = json.loads(run(ours, "--against", "other", "--json").stdout)["against"]
    assert [flip["question"] for flip in against["exact_match"]["lost"]] == ["How old?"]


@pytest.mark.parametrize(
    ("predictions", "gold", "options", "message"),
    [
        (f"{NAMES}\n", GOLD, [], "ours has 1 predictions, but gold has 3"),
        ("", GOLD, [], "ours has 0 predictions"),
        (lines({"sql": NAMES}) * 2 + '{"sql": "SEL', GOLD, [], "ours, line 3, column 9: not valid JSON"),
        (lines({"sql": NAMES}, {"answer": 1}), GOLD, [], 'ours, line 2: expected an object with "plain_sql"'),
        (lines({"sql": 5}), GOLD, [], 'ours, line 1: "sql" must be text'),
        (lines({"sql": "", "confidence": float("nan")}), GOLD, [], '"confidence" must be a number'),
        (lines({"sql": "", "confidence": "high"}), GOLD, [], '"confidence" must be a number'),
        ("\n\n", [GOLD[0], {**GOLD[0], "db_id": "musik"}], [], "gold, example 2: Unknown db_id 'musik'"),
        ("\n", "Who sings?\n", [], "gold has no gold SQL"),
        ("\n", "[]", [], "gold"),
        ("\n\n\n", GOLD, ["--against", "absent"], "Cannot read absent"),
        ("\n\n\n", GOLD, ["--html", "absent/page.html"], "Cannot write absent/page.html"),
        ("\n\n\n", GOLD, ["--html", "ours"], "would replace ours"),
        ("\n\n\n", GOLD, ["--timeout", "0"], "--timeout"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(run, tmp_path, predictions, gold, options, message):
    (tmp_path / "page.html").write_text("earlier")
    result = run(predictions, "--html", "page.html", *options, gold=gold)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert (tmp_path / "page.html").read_text() == "earlier"
    assert (tmp_path / "ours").read_text() == predictions


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_the_page_stands_alone_and_text_stays_text(run, tmp_path):
    markup = '</pre><script>1</script><img src="x"> [/bold] \x1b[2J'
    gold = [{**GOLD[0], "question": markup}, *GOLD[1:]]
    ours = [{"sql": f"SELECT '{markup}'", "status": markup, "confidence": 0.2}]
    ours += [{"sql": sql, "status": "answered", "confidence": 0.9} for sql in (AGES, SONGS)]
    result = run(lines(*ours), "--html", "page.html", "--against", "gold", gold=gold)
    assert "[/bold]" in result.stdout and "\x1b" not in result.stdout

    page = Page((tmp_path / "page.html").read_text())
    assert not {"script", "img", "link"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert (page.tags.count("svg"), page.tags.count("polyline")) == (3, 1)
    assert f"Gold{NAMES}PredictedSELECT '{markup}'" in page.text
    assert "How old?" not in page.text
