// Draws the chart that the server chose.

import { $, shortened } from "./dom.js";

const SERIES_COLOURS = 8;
const BAR_PIXELS = 24;
let shown = null;

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => showChart(shown));

export function showChart(chart) {
  shown = chart;
  Chart.getChart($("chart"))?.destroy();
  $("figure").hidden = !chart;
  if (!chart) return;

  const { kind, labels, positions, series } = chart;
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const isLine = kind === "line";
  const isSideways = !isLine && labels.join("").length > $("figure").clientWidth / 14;
  const barsHeight = 70 + labels.length * Math.max(BAR_PIXELS, 9 * series.length);
  $("figure").style.height = `${isSideways ? barsHeight : 260}px`;
  $("chart").ariaLabel = `A ${kind} chart of ${series.map((one) => one.name).join(", ")}. The rows follow.`;

  const labelAxis = {
    grid: { display: false },
    border: { color: colour("rule") },
    ticks: { autoSkip: isLine, autoSkipPadding: 24, maxRotation: 0, callback: (_, at) => shortened(labels[at], 22) },
  };
  if (isLine) {
    Object.assign(labelAxis, { type: "linear", min: positions[0], max: positions.at(-1) });
    labelAxis.afterBuildTicks = (axis) => (axis.ticks = positions.map((value) => ({ value })));
  }
  const isWhole = series.every((one) => one.values.every((value) => Number.isInteger(value ?? 0)));
  const valueAxis = {
    beginAtZero: true,
    grid: { color: colour("rule") },
    border: { display: false },
    ticks: { maxTicksLimit: 6, ...(isWhole && { precision: 0 }) },
  };

  Chart.defaults.color = colour("faint");
  Chart.defaults.font.family = style.fontFamily;
  new Chart($("chart"), {
    type: kind,
    data: {
      labels: isLine ? positions : labels,
      datasets: series.map((one, at) => ({
        label: one.name,
        data: one.values,
        borderColor: colour(`series${at % SERIES_COLOURS}`),
        backgroundColor: colour(`series${at % SERIES_COLOURS}`),
      })),
    },
    options: {
      animation: false,
      maintainAspectRatio: false,
      indexAxis: isSideways ? "y" : "x",
      interaction: { mode: "index", axis: isSideways ? "y" : "x", intersect: false },
      datasets: {
        bar: { borderRadius: 3, maxBarThickness: 56 },
        line: { clip: false, borderWidth: 2, pointRadius: labels.length > 60 ? 0 : 2.5 },
      },
      scales: isSideways ? { y: labelAxis, x: valueAxis } : { x: labelAxis, y: valueAxis },
      plugins: {
        legend: { align: "end", labels: { boxWidth: 10, boxHeight: 10 } },
        tooltip: { callbacks: { title: ([point]) => labels[point.dataIndex] } },
      },
    },
  });
}
