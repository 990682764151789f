// What the page does when someone types, asks, corrects or saves.

import { call, request } from "./api.js";
import { showChart } from "./chart.js";
import { showPath, showSchema } from "./diagram.js";
import { $, button, html } from "./dom.js";
import { hideReading, showOtherReadings, showReading } from "./reading.js";
import { showRows } from "./rows.js";

const SLOW_MILLISECONDS = 250;

let turn = 0; // goes up with each keystroke and each run, so that a late reply is known for one
let wanted = null; // the latest keystroke, until it is sent
let isPreviewing = false;
let running = null; // the running query's AbortController
let readings = []; // all those of the question in the box
let current = null; // the choice whose rows are shown, and the SQL that a correction starts from

const report = (error) => ($("problem").textContent = error.message);

function showUnderstanding(answer, status) {
  showReading(answer, status);
  showPath(answer);
}

function offerOtherReadings(answer, { question, reading, sql }) {
  if (!reading && !sql) {
    readings = answer.alternatives.length ? [answer, ...answer.alternatives].map((one) => one.reading) : [];
  }
  showOtherReadings(
    readings.filter((other) => other !== answer.reading),
    async (other) => {
      await run({ question, reading: other });
      $("approve").focus({ preventScroll: true }); // the button that had the focus is gone
    },
  );
}

function onInput() {
  running?.abort();
  wanted = { question: $("question").value, turn: ++turn };
  $("problem").textContent = "";
  setStale(true);
  showOtherReadings([]);
  if (wanted.question.trim()) return preview();
  wanted = null;
  hideReading();
  showPath({ tables: [], joins: [] });
  $("answer").hidden = true;
}

// One request at a time, for the newest text: nothing waits on a timer, and fast typing builds no queue.
async function preview() {
  if (isPreviewing) return;
  isPreviewing = true;
  while (wanted) {
    const { question, turn: asked } = wanted;
    wanted = null;
    try {
      const answer = await call("preview", { question });
      if (asked === turn || wanted) showUnderstanding(answer, answer.status);
    } catch (error) {
      if (asked !== turn) continue;
      hideReading();
      report(error);
    }
  }
  isPreviewing = false;
}

// Rows that belong to an earlier question fade, and cannot be approved.
function setStale(isStale) {
  $("answer").inert = isStale;
}

// Resolves to whether the rows are now shown.
async function run(choice, onError = report) {
  running?.abort();
  const controller = (running = new AbortController());
  const slow = setTimeout(() => setBusy(true), SLOW_MILLISECONDS);
  turn++;
  wanted = null;
  for (const id of ["problem", "correction-problem", "saved"]) $(id).textContent = "";
  try {
    const answer = await call("view", choice, controller.signal);
    showUnderstanding(answer, choice.sql ? "corrected" : answer.status);
    offerOtherReadings(answer, choice);
    showAnswer(answer, choice);
    return true;
  } catch (error) {
    if (!controller.signal.aborted) onError(error);
    return false;
  } finally {
    clearTimeout(slow);
    if (running === controller) {
      running = null;
      setBusy(false);
    }
  }
}

function setBusy(isBusy) {
  if (document.activeElement === $(isBusy ? "go" : "stop")) $("question").focus();
  $("go").hidden = isBusy;
  $("stop").hidden = !isBusy;
  $("asking").ariaBusy = isBusy;
}

function showAnswer(answer, choice) {
  const isRefused = answer.status === "refused";
  current = { choice: choice.sql ? choice : { ...choice, reading: answer.reading }, draft: answer.draft };
  $("answer").hidden = false;
  setStale(false);
  $("count").textContent = isRefused ? "No query was run" : rowCount(answer);
  $("csv").hidden = isRefused || !answer.rows;
  $("approve").hidden = $("query").hidden = isRefused;
  $("sql").textContent = answer.sql;
  $("copy").textContent = "Copy SQL";
  if (!choice.sql) setCorrecting(false);
  showChart(answer.chart);
  showRows(answer);
  $("announcer").textContent = `${$("verdict").textContent} ${$("count").textContent}`;
}

function rowCount({ rows, truncated }) {
  if (!rows) return "SQL only";
  if (!rows.length) return "No rows";
  return `${truncated ? "First " : ""}${rows.length.toLocaleString("en")} row${rows.length === 1 ? "" : "s"}`;
}

function ask(question) {
  $("question").value = question;
  $("question").focus();
  if (!question.trim()) return;
  setStale(true);
  run({ question });
}

function stop() {
  running.abort();
  report(new Error("Stopped."));
}

function setCorrecting(isCorrecting) {
  $("correction").hidden = !isCorrecting;
  $("correct").ariaExpanded = isCorrecting;
  if (isCorrecting) {
    $("corrected").value = current.choice.sql ?? current.draft ?? "";
    $("corrected").focus();
  }
}

async function save() {
  const { pairs } = await call("pairs", current.choice);
  $("saved").textContent = `Saved for training. The file holds ${pairs} pair${pairs === 1 ? "" : "s"}.`;
}

async function correct(event) {
  event.preventDefault();
  const explain = (error) => ($("correction-problem").textContent = error.message);
  const sql = $("corrected").value;
  const hasRun = await run({ question: current.choice.question, sql }, explain);
  if (hasRun && event.submitter === $("keep")) await save().catch(explain);
}

async function download() {
  $("csv").textContent = "Preparing…";
  try {
    const rows = await (await request("csv", current.choice)).blob();
    const href = URL.createObjectURL(new Blob(["\ufeff", rows], { type: "text/csv" })); // Excel needs the mark
    html("a", { href, download: "answer.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } finally {
    $("csv").textContent = "Download CSV";
  }
}

// Browsers give no clipboard to a page on another machine's plain HTTP. There, the text is left selected.
async function copy() {
  getSelection().selectAllChildren($("sql"));
  await navigator.clipboard?.writeText($("sql").textContent);
  $("copy").textContent = navigator.clipboard ? "Copied" : "Press Ctrl-C";
}

function onKey(event) {
  const isTyping = event.target.matches("input, textarea, select");
  const isCommandEnter = event.key === "Enter" && (event.ctrlKey || event.metaKey);
  if (event.key === "Escape" && running) stop();
  else if (event.key === "/" && !isTyping) $("question").focus();
  else if (isCommandEnter && event.target === $("corrected")) $("try").click();
  else return;
  event.preventDefault();
}

async function start() {
  const schema = await call("schema");
  document.title = `${schema.name} · sketchsql`;
  $("source").textContent = schema.name;
  showSchema(schema);
  const { questions } = await call("examples").catch(() => ({ questions: [] })); // asking works without them
  $("examples").replaceChildren(...questions.map((text) => html("li", {}, button(text, () => ask(text)))));
  $("suggestions").hidden = !questions.length;
}

$("question").addEventListener("input", onInput);
$("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  ask($("question").value);
});
$("stop").addEventListener("click", stop);
$("approve").addEventListener("click", () => save().catch(report));
$("correct").addEventListener("click", () => setCorrecting($("correction").hidden));
$("correction").addEventListener("submit", correct);
$("csv").addEventListener("click", () => download().catch(report));
$("copy").addEventListener("click", () => copy().catch(report));
addEventListener("keydown", onKey);
start().catch((error) => {
  $("suggestions").hidden = true;
  report(error);
});
