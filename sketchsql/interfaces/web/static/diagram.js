// The schema as a diagram, with a query's tables and keys lit.

import { $, classes, html, shortened, svg } from "./dom.js";
import { Graph, layout } from "./vendor/dagre.esm.js";

const MOST_TABLES = 16;
const MOST_KEYS = 40;
const BOX = { height: 28, padding: 18, font: "600 12px system-ui, sans-serif" };
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: BOX.font });

let tables = new Map();
let keys = [];
let roles = new Map();
let path = { tables: [], joins: [] };
let drawn = { signature: null, graph: null };
let shownPath = null;

// A role, such as "manager", is drawn as the table that plays it.
const stored = (name) => roles.get(name) ?? name;
const isLoop = (key) => stored(key.table) === stored(key.target);
const keyId = (key) => JSON.stringify([stored(key.table), key.columns, stored(key.target)]);
const keyText = (key) =>
  `${key.table}.${key.columns.join(", ")} → ${key.target}.${key.target_columns.join(", ")}` +
  (key.inferred ? " (inferred)" : "");

export function showSchema(schema) {
  tables = new Map(schema.tables.map((table) => [table.name, table]));
  roles = new Map(schema.roles.map((role) => [role.name, role.table]));
  const all = [...schema.roles.flatMap((role) => role.keys), ...schema.foreign_keys];
  keys = [...new Map(all.map((key) => [keyId(key), key])).values()];
  $("table").replaceChildren(...schema.tables.map(({ name }) => html("option", { value: name }, name)));
  $("table").addEventListener("change", () => showPath(path, $("table").value));
  showPath(path);
}

export function showPath(answer, browsed = stored(answer.tables[0])) {
  path = answer;
  if (!tables.size) return;
  if (browsed) $("table").value = browsed;
  const table = tables.get($("table").value);
  const used = [...new Set(path.matches?.filter((m) => stored(m.table) === table.name).map((m) => m.column))];
  const signature = JSON.stringify([path.tables, path.joins, table.name, used]);
  if (signature === shownPath) return; // as after most keystrokes
  shownPath = signature;

  const lit = new Set(path.tables.map(stored));
  const litKeys = new Set(path.joins.map(keyId));
  const graph = laidOut(visibleTables(lit), litKeys);
  const { width, height } = graph.graph();
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, width, role: "img", "aria-label": "The tables and their keys" },
    ...graph.edges().map((edge) => arrow(graph.edge(edge), litKeys.has(edge.name))),
    ...graph.nodes().flatMap((id) => loopsUnder(graph.node(id), litKeys)),
    ...graph.nodes().map((id) => box(graph.node(id), lit)),
  );
  picture.style.minWidth = `${0.7 * width}px`; // any smaller could not be read, so it scrolls
  $("diagram").replaceChildren(picture);
  $("schema-title").textContent =
    graph.nodeCount() < tables.size ? `Schema: ${graph.nodeCount()} of ${tables.size} tables` : "Schema";
  $("joins").replaceChildren(...path.joins.map((key) => html("li", {}, keyText(key))));
  showColumns(table, used);
}

// Of a large schema, the query's tables and the one being browsed, then their nearest neighbours.
function visibleTables(lit) {
  if (tables.size <= MOST_TABLES) return [...tables.keys()];
  const visible = new Set([...lit, $("table").value]);
  for (const name of visible) {
    for (const ends of keys.map((key) => [stored(key.table), stored(key.target)])) {
      if (ends.includes(name) && visible.size < MOST_TABLES) ends.forEach((end) => visible.add(end));
    }
  }
  return [...visible].sort();
}

function laidOut(names, litKeys) {
  const ids = new Map(names.map((name, at) => [name, `t${at}`]));
  const among = keys.filter((key) => ids.has(stored(key.table)) && ids.has(stored(key.target)));
  const shown = among.filter((key, at) => at < MOST_KEYS || litKeys.has(keyId(key)));
  const signature = JSON.stringify([names, shown.map(keyId)]);
  if (signature === drawn.signature) return drawn.graph;

  const graph = new Graph({ multigraph: true });
  const rankdir = shown.length ? "TB" : "LR"; // which stacks tables that have no keys
  graph.setGraph({ rankdir, nodesep: 14, edgesep: 12, ranksep: 38, marginx: 6, marginy: 16 });
  for (const [name, id] of ids) {
    const label = shortened(name, 24);
    const loops = shown.filter((key) => isLoop(key) && stored(key.table) === name);
    const width = ruler.measureText(label).width + BOX.padding;
    graph.setNode(id, { name, label, loops, width, height: BOX.height });
  }
  for (const key of shown.filter((key) => !isLoop(key))) {
    graph.setEdge(ids.get(stored(key.table)), ids.get(stored(key.target)), { key }, keyId(key));
  }
  layout(graph);
  drawn = { signature, graph };
  return graph;
}

function box({ name, label, x, y, width, height }, lit) {
  const element = svg(
    "g",
    { class: classes({ table: true, lit: lit.has(name) }) },
    svg("title", {}, name),
    svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 7 }),
    svg("text", { x, y }, label),
  );
  element.addEventListener("click", () => showPath(path, name));
  return element;
}

// The layout has no good place for a table's keys to itself.
function loopsUnder({ loops, x, y, width, height }, litKeys) {
  return loops.map((key, at) => {
    const corners = [[-26, 0], [-26, 15], [-8, 15], [-8, 0]];
    const points = corners.map(([dx, dy]) => ({ x: x + width / 2 + dx - 24 * at, y: y + height / 2 + dy }));
    return arrow({ key, points }, litKeys.has(keyId(key)));
  });
}

function arrow({ key, points }, lit) {
  const at = ({ x, y }) => `${x},${y}`;
  const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const [last, tip] = points.slice(-2);
  const bends = points.slice(1, -1).map((point, index) => `Q${at(point)} ${at(between(point, points[index + 2]))}`);
  const degrees = (Math.atan2(tip.y - last.y, tip.x - last.x) * 180) / Math.PI;
  return svg(
    "g",
    { class: classes({ edge: true, lit, inferred: key.inferred }) },
    svg("title", {}, keyText(key)),
    svg("path", { d: `M${at(points[0])} ${bends.join(" ")} L${at(tip)}` }),
    svg("polygon", { points: "0,0 -7,-3.5 -7,3.5", transform: `translate(${at(tip)}) rotate(${degrees})` }),
  );
}

function showColumns(table, used) {
  $("columns").replaceChildren(
    ...table.columns.flatMap(({ name, type }) => [
      html("dt", { class: classes({ lit: used.includes(name) }) }, name),
      html("dd", {}, type),
    ]),
  );
}
