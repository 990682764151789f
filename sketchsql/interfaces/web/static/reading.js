// How a question was understood: its matched words, its reading, and how sure that is.

import { $, button, html } from "./dom.js";

const STATUSES = { answered: "Reading", unsure: "Not sure", refused: "Cannot answer", corrected: "Your SQL" };

export function showReading(answer, status = answer.status) {
  const isRefused = status === "refused";
  const [first, ...rest] = answer.notes;
  $("understanding").hidden = false;
  $("work").dataset.status = status;
  $("matches").replaceChildren(...markedWords(answer));
  $("matches").hidden = !answer.matches.length;
  $("status").textContent = STATUSES[status];
  $("reading").textContent = isRefused ? first : answer.reading;
  $("notes").replaceChildren(...(isRefused ? rest : answer.notes).map((note) => html("li", {}, note)));
}

export function showOtherReadings(readings, choose) {
  $("others").hidden = !readings.length;
  $("alternatives").replaceChildren(
    ...readings.map((reading) => html("li", {}, button(reading, () => choose(reading)))),
  );
}

export function hideReading() {
  $("understanding").hidden = true;
  delete $("work").dataset.status;
}

function* markedWords({ question, matches }) {
  const characters = [...question]; // the server counts code points
  const plain = (start, end) =>
    characters.slice(start, end).join("").split(/\s+/).filter(Boolean).map((word) => html("span", {}, word));
  let at = 0;
  for (const match of matches) {
    yield* plain(at, match.start);
    yield html("mark", { class: match.kind }, html("span", {}, match.text), html("small", {}, meaning(match)));
    at = match.end;
  }
  yield* plain(at);
}

function meaning({ kind, text, table, column, value }) {
  if (kind === "nothing") return "no match";
  if (kind === "table") return `table ${table}`;
  const place = [table, column].filter(Boolean).join(".");
  return [place, value !== text && value].filter(Boolean).join("\n") || "value";
}
