"""The page's charts, as inline SVG."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from sketchsql.eval.answering import Answering
from sketchsql.eval.markup import element
from sketchsql.eval.summary import figure

WIDTH, HEIGHT = 520, 260
LEFT, RIGHT, TOP, BOTTOM = 44, 504, 18, 220


def bar_chart(title: str, groups: Sequence[str], series: Mapping[str, Sequence[float | None]]) -> Element:
    """One bar for each series in each group, on a scale of 0 to 100."""
    slot = (RIGHT - LEFT) / len(groups)
    width = 0.76 * slot / len(series)
    marks = [_label(name, LEFT + (i + 0.5) * slot, BOTTOM + 18) for i, name in enumerate(groups)]
    for number, (name, values) in enumerate(series.items()):
        for i, value in enumerate(values):
            if value is None:
                continue
            x, y = LEFT + (i + 0.12) * slot + number * width, _y(value)
            tip = element("title", f"{name}, {groups[i]}: {figure(value)}")
            size = {"width": round(width - 2, 1), "height": round(BOTTOM - y, 1)}
            marks.append(element(f"rect.series{number}", tip, x=round(x, 1), y=y, **size))
            marks.append(_label(f"{value:.0f}", x + width / 2 - 1, y - 4))
    legend = [element("span", element(f"i.series{n}"), name) for n, name in enumerate(series)]
    return _figure(title, marks, legend)


def answering_chart(answering: Answering) -> Element:
    marks = [_label(f"{share}", _x(share), BOTTOM + 18) for share in range(0, 101, 20)]
    marks.append(_label("Share answered, most confident first (%)", _x(50), BOTTOM + 36))
    places = [(_x(answering.percent_of_all(s)), _y(s.percent or 0)) for s in answering.curve.values()]
    marks.append(element("polyline.curve", points=" ".join(f"{x},{y}" for x, y in places)))
    for share in answering.deciles().values():
        tip = f"{figure(share.percent)}% right, answering {figure(answering.percent_of_all(share))}%"
        x, y = _x(answering.percent_of_all(share)), _y(share.percent or 0)
        marks.append(element("circle.series0", element("title", tip), cx=x, cy=y, r=3))
    legend = [element("span", element("i.series0"), "Right (%), at each threshold of confidence")]
    if answered := answering.by_status.get("answered"):
        x, y = _x(answering.percent_of_all(answered)), _y(answered.percent or 0)
        marks.append(element("circle.series1", cx=x, cy=y, r=6))
        legend.append(element("span", element("i.series1"), 'Status "answered"'))
    return _figure("Accuracy against the share answered", marks, legend)


def _figure(title: str, marks: list[Element], legend: list[Element]) -> Element:
    grid = []
    for percent in range(0, 101, 25):
        grid.append(element("line", x1=LEFT, x2=RIGHT, y1=_y(percent), y2=_y(percent)))
        grid.append(_label(str(percent), LEFT - 20, _y(percent) + 4))
    svg = element("svg", *grid, *marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=title)
    return element("figure", svg, element("figcaption", *legend))


def _label(text: str, x: float, y: float) -> Element:
    return element("text", text, x=round(x, 1), y=round(y, 1))


def _x(percent: float) -> float:
    return round(LEFT + (RIGHT - LEFT) * percent / 100, 1)


def _y(percent: float) -> float:
    return round(BOTTOM - (BOTTOM - TOP) * percent / 100, 1)
