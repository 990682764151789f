"""The page, in a real Chromium."""

import csv
import hashlib
import re
from contextlib import ExitStack

import pytest

from sketchsql.data.examples import read_examples
from sketchsql.interfaces.web.app import STATIC
from tests.launch import CHROMIUM, chromium, serve_command

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect
expect.set_options(timeout=60_000)
UNSURE = "average of products"
BY_STATUS = "number of orders by status"
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a link. A script's error, a breach of the policy or a request elsewhere fails the test."""
    faults = []

    def open_page(link, examples=False, **options):
        page = cleanup.enter_context(browser.new_context(**options)).new_page()
        page.set_default_timeout(120_000)
        home = link.partition("#")[0]
        page.on("pageerror", faults.append)
        page.on(
            "console",
            lambda m: m.type == "error" and "Failed to load" not in m.text and faults.append(m.text),
        )
        page.on("request", lambda r: r.url.removeprefix("blob:").startswith(home) or faults.append(r.url))
        if not examples:
            page.route("**/api/examples", lambda route: route.fulfill(json={"questions": [BY_STATUS]}))
        page.goto(link)
        return page

    with ExitStack() as cleanup:
        yield open_page
    assert faults == []


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    expect(page.locator("#answer:not([inert])")).to_be_visible()


def press(page, name):
    """Reaches a button with the Tab key alone."""
    target = page.get_by_role("button", name=name, exact=True)
    expect(target).to_be_visible()
    for _ in range(40):
        if target.evaluate("button => button === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {name}")


def column(page, number):
    return page.locator(f"#rows td:nth-child({number})").all_text_contents()


def has_bars(page):
    """Whether much of the canvas is in the first series' colour."""
    return page.locator("#chart").evaluate("""canvas => {
        const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        const pixels = new Uint32Array(image.data.buffer);
        const [r, g, b] = getComputedStyle(canvas).getPropertyValue("--series0").match(/\\w\\w/g);
        return pixels.filter(pixel => pixel === parseInt(`ff${b}${g}${r}`, 16)).length > 300;
    }""")


def test_a_newcomer_gets_answers_and_a_chart_from_the_shipped_model(visit, tmp_path):
    with serve_command("demo", "--today", "2026-12-31", "--pairs", tmp_path / "pairs.jsonl") as (_, link):
        page = visit(link, examples=True)
        page.locator("#examples .faint").wait_for(state="hidden")
        examples = page.locator("#examples button").all()
        assert len(examples) >= 4
        for number, example in enumerate(examples):
            example.click()
            expect(page.locator("#answer:not([inert]) td").first).to_be_visible()
            assert page.inner_text("#status") == "Reading"
            assert number > 0 or has_bars(page)


def test_typing_shows_the_reading_and_only_enter_runs_it(visit, demo):
    question = "number of customers in France"
    page = visit(demo.url)
    runs = []
    page.on("request", lambda request: request.url.endswith("/view") and runs.append(request))
    page.get_by_label("Your question").press_sequentially(question)
    answer = demo.desk.connection.ask(question)
    expect(page.locator("#reading")).to_have_text(answer.reading)
    expect(page.locator("mark.value")).to_have_text("Francecities.country")
    assert sorted(page.locator("#diagram .lit text").all_text_contents()) == ["cities", "customers"]
    assert page.locator("#diagram .edge.lit").all_text_contents() == ["customers.city_id → cities.city_id"]
    assert not runs
    page.keyboard.press("Enter")
    expect(page.locator("#rows td")).to_have_text(str(answer.rows[0][0]))
    page.keyboard.type(" and")
    expect(page.locator("#answer[inert]")).to_be_visible()


def test_the_diagram_is_redrawn_only_when_the_path_changes(visit, demo):
    page = visit(demo.url)
    ask(page, "product names")
    diagram = page.query_selector("#diagram svg")
    ask(page, "product names ")
    assert diagram.evaluate("svg => svg.isConnected")
    ask(page, "name and weight of products")
    expect(page.locator("#columns .lit")).to_have_text(["name", "weight_kg"])
    ask(page, "how many orders")
    expect(page.locator("#diagram .lit text")).to_have_text(["orders"])


def test_a_late_preview_does_not_replace_the_answer(visit, demo):
    page = visit(demo.url)
    held = []
    page.route("**/api/preview", lambda route: held.append(route))
    page.get_by_label("Your question").fill("product names")
    ask(page, "how many orders")
    reading = page.inner_text("#reading")
    with page.expect_event("requestfinished", lambda request: request.url.endswith("preview")):
        held[0].continue_()
    page.evaluate("() => fetch('api/health').then(() => null)")  # lets the page handle what came before
    assert page.inner_text("#reading") == reading


def test_unmatched_words_and_refusals(visit, demo):
    page = visit(demo.url)
    ask(page, "🙂 zorblat products in Cooking")
    expect(page.locator("mark.nothing span")).to_have_text("zorblat")
    assert page.locator("#matches > span").all_text_contents() == ["🙂", "in"]
    ask(page, "what is the weather on Jupiter")
    expect(page.locator("#status")).to_have_text("Cannot answer")
    for part in ("#rows", "#sql", "#approve", "#csv"):
        expect(page.locator(part)).to_be_hidden()


def test_chart_sorting_copying_and_csv_by_keyboard(visit, serve):
    served = serve(max_rows=10)
    page = visit(served.url, permissions=["clipboard-read", "clipboard-write"])
    press(page, BY_STATUS)
    expect(page.locator("#chart")).to_be_visible()
    assert has_bars(page)
    answer = served.desk.connection.ask(BY_STATUS)
    counts = [count for _, count in answer.rows]
    for expected in (sorted(counts), sorted(counts, reverse=True), counts):
        press(page, answer.columns[1])
        assert column(page, 2) == list(map(str, expected))
    press(page, "Copy SQL")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("() => navigator.clipboard.readText()") == answer.sql

    page.keyboard.press("/")
    expect(page.get_by_label("Your question")).to_be_focused()
    ask(page, "name and weight of products")
    expect(page.locator("#count")).to_have_text("First 10 rows")
    with page.expect_download() as download:
        press(page, "Download CSV")
    _, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert len(rows) == len(served.desk.connection.ask("product names").rows) > 10


def test_an_unsure_answer_looks_it_and_another_reading_can_be_saved(visit, serve):
    served = serve()
    page = visit(served.url)
    ask(page, "how many orders")
    expect(page.locator("#answer")).to_have_css("border-top-style", "solid")
    ask(page, UNSURE)
    expect(page.locator("#status")).to_have_text("Not sure")
    expect(page.locator("#answer")).to_have_css("border-top-style", "dashed")
    first = served.desk.connection.translate(UNSURE)
    press(page, first.alternatives[0].reading)
    expect(page.locator("#sql")).to_have_text(first.alternatives[0].sql)
    expect(page.locator("#alternatives button")).to_have_text([first.reading])
    press(page, "This is right")
    expect(page.locator("#saved")).to_contain_text("1 pair")
    (saved,) = read_examples(served.desk.pairs.path)
    assert (saved.question, served.desk.connection.read(saved.query)) == (UNSURE, first.alternatives[0].query)


def test_a_correction_is_tried_and_then_saved(visit, serve):
    served = serve()
    page = visit(served.url)
    ask(page, UNSURE)
    press(page, "Correct SQL")
    expect(page.locator("#corrected")).to_have_value(re.compile("price"))
    page.fill("#corrected", "DELETE FROM products")
    press(page, "Run and save")
    expect(page.locator("#correction-problem")).to_contain_text("Cannot read this SQL")
    page.fill("#corrected", "select avg(weight_kg) from products")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_have_text("Your SQL")
    assert not served.desk.pairs.path.exists()
    press(page, "Run and save")
    expect(page.locator("#saved")).to_contain_text("1 pair")
    assert "weight_kg" in read_examples(served.desk.pairs.path)[0].query


def test_escape_stops_a_slow_query(visit, serve, endless, wait_until):
    served = serve(timeout=600)
    running = endless(served)
    page = visit(served.url)
    page.get_by_label("Your question").fill("how many orders")
    page.keyboard.press("Enter")
    expect(page.locator("#stop")).to_be_visible()
    wait_until(lambda: running)
    page.keyboard.press("Escape")
    expect(page.locator("#problem")).to_have_text("Stopped.")
    wait_until(lambda: not running)
    served.stop()
    page.keyboard.type("?")
    expect(page.locator("#problem")).to_contain_text("does not answer")


def test_names_cells_and_questions_stay_text(visit, serve, engine_named):
    source = engine_named("sqlite").create(f"""
        CREATE TABLE "{MARKUP}" ("<b>name</b>" TEXT, amount INTEGER);
        INSERT INTO "{MARKUP}" VALUES ('{MARKUP}', 9007199254740993), ('=1+1', NULL),
            ('x', 9007199254740992)""")
    page = visit(serve(source, {MARKUP: [f'SELECT "<b>name</b>", amount FROM "{MARKUP}"']}).url)
    ask(page, MARKUP)
    press(page, "amount")
    assert column(page, 1) == ["x", MARKUP, "=1+1"]
    assert column(page, 2) == ["9007199254740992", "9007199254740993", "NULL"]
    expect(page.locator("#diagram .table title")).to_have_text(MARKUP)
    assert page.locator("main img, main b").count() == 0
    with page.expect_download() as download:
        page.click("#csv")
    assert "'=1+1" in download.value.path().read_text("utf-8-sig")


def test_a_large_schema_shows_the_path_with_its_inferred_key_dashed(visit, serve, engine_named):
    others = "".join(f"CREATE TABLE audit{n} (x TEXT);" for n in range(40))
    source = engine_named("sqlite").create(f"""{others}
        CREATE TABLE regions (region_id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE shops (shop_id INTEGER PRIMARY KEY, name TEXT, region_id INTEGER REFERENCES regions);
        CREATE TABLE sales (sale_id INTEGER PRIMARY KEY, shop_id INTEGER);
        INSERT INTO shops VALUES (1, 'a', NULL), (2, 'b', NULL);
        INSERT INTO sales VALUES (1, 1), (2, 1), (3, 2)""")
    sql = "SELECT name, count(*) FROM sales JOIN shops USING (shop_id) GROUP BY name"
    page = visit(serve(source, {"sales per shop": [sql]}).url)
    ask(page, "sales per shop")
    expect(page.locator("#schema-title")).to_have_text("Schema: 3 of 43 tables")
    expect(page.locator("#joins")).to_have_text("sales.shop_id → shops.shop_id (inferred)")
    expect(page.locator(".edge.lit path")).not_to_have_css("stroke-dasharray", "none")
    expect(page.locator(".edge:not(.lit) path")).to_have_css("stroke-dasharray", "none")
    page.select_option("#table", "audit7")
    expect(page.locator("#columns dt")).to_have_text(["x"])


def test_a_role_lights_its_own_key(visit, demo):
    page = visit(demo.url)
    ask(page, "how many orders")
    page.click("#correct")
    for sql, key in [
        (
            "w.name FROM transfers JOIN warehouses w ON w.warehouse_id = destination_warehouse_id",
            "destination",
        ),
        ("w.name FROM transfers JOIN warehouses w ON w.warehouse_id = origin_warehouse_id", "origin"),
        ("m.name FROM employees e JOIN employees m ON m.employee_id = e.manager_id", "manager_id"),
    ]:
        page.fill("#corrected", f"SELECT count(*), {sql} GROUP BY 2")
        page.click("#try")
        expect(page.locator(".edge.lit")).to_have_text([re.compile(key)])


def test_phone_width_in_light_and_dark(visit, demo):
    page = visit(demo.url, viewport={"width": 360, "height": 700})
    ask(page, BY_STATUS)
    page.click("#correct")
    for scheme, background in [("light", "rgb(255, 255, 255)"), ("dark", "rgb(25, 29, 38)")]:
        page.emulate_media(color_scheme=scheme)
        expect(page.locator("#answer")).to_have_css("background-color", background)
        page.evaluate("() => new Promise(requestAnimationFrame)")
        assert has_bars(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360


def test_the_link_carries_the_token(visit, serve):
    served = serve(token="a-token-for-the-tests")
    page = visit(served.url)
    expect(page.locator("#problem")).to_contain_text("token")
    page.goto(f"{served.url}#token=a-token-for-the-tests")
    expect(page.locator("#source")).to_have_text("demo")
    assert page.url == served.url


def test_the_libraries_are_as_recorded():
    origins = (STATIC / "vendor" / "ORIGINS.txt").read_text()
    recorded = dict(re.findall(r"^(\S+\.js)$.*?sha256 +(\w+)", origins, re.MULTILINE | re.DOTALL))
    files = (STATIC / "vendor").glob("*.js")
    assert recorded == {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files} != {}
