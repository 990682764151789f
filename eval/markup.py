"""Builds HTML and SVG as a tree, so that text is escaped when it is written and can never become markup."""

from __future__ import annotations

from xml.etree.ElementTree import Element


def element(selector: str, *children: Element | str | None, **attributes: str | float) -> Element:
    """`selector` is a tag and its classes, as in "td.number". Underscores in attributes become hyphens."""
    tag, *classes = selector.split(".")
    node = Element(tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})
    if classes:
        node.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            node.append(child)
        elif child and len(node):
            node[-1].tail = (node[-1].tail or "") + child
        elif child:
            node.text = (node.text or "") + child
    return node
