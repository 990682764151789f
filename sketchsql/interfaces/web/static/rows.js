// The rows, as a table that sorts.

import { $, button, classes, html } from "./dom.js";

const collator = new Intl.Collator(undefined, { numeric: true });

export function showRows({ columns, rows, shown }) {
  $("rows").hidden = !columns.length;
  $("rows").classList.toggle("single", rows?.length === 1 && columns.length === 1);
  if (!columns.length) return $("rows").replaceChildren();

  const isNumeric = columns.map((_, at) => rows.some((row) => typeof row[at] === "number"));
  const cell = (text, at, value) =>
    html("td", { class: classes({ number: isNumeric[at], missing: value === null }) }, text);
  const lines = shown.map((texts, index) => ({
    values: rows[index],
    texts,
    element: html("tr", {}, ...texts.map((text, at) => cell(text, at, rows[index][at]))),
  }));
  const body = html("tbody", {});
  const place = (ordered) => ordered.forEach((line) => body.append(line.element));
  const headers = columns.map((name, at) =>
    html("th", { scope: "col", class: classes({ number: isNumeric[at] }) }, button(name, () => sortBy(at))),
  );

  // Up, then down, then as the query gave them.
  function sortBy(at) {
    const order = { null: "ascending", ascending: "descending" }[headers[at].getAttribute("aria-sort")];
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    if (order) headers[at].setAttribute("aria-sort", order);
    place(order ? lines.toSorted(comparing(at, order === "ascending" ? 1 : -1)) : lines);
  }

  place(lines);
  $("rows").replaceChildren(html("table", {}, html("thead", {}, html("tr", {}, ...headers)), body));
  $("rows").scrollTo(0, 0);
}

// Missing cells go last either way. Numbers too long for a double tie, and are then told apart by their text.
function comparing(at, sign) {
  return (a, b) => {
    const [x, y] = [a.values[at], b.values[at]];
    if (x === null || y === null) return (x === null) - (y === null);
    return sign * (x - y || collator.compare(a.texts[at], b.texts[at]));
  };
}
