"""Cells of any engine, as JSON and as text."""

from __future__ import annotations

import json
import math
from datetime import date, time
from decimal import Decimal
from typing import Any

_SHOWN_DIGITS = 12


def json_value(cell: Any) -> Any:
    """Dates become ISO text and bytes hex. A number that JSON's doubles would alter becomes text."""
    match cell:
        case None | bool() | int() | str():
            return cell
        case float():
            return cell if math.isfinite(cell) else str(cell)
        case Decimal() if cell.is_finite() and cell == cell.to_integral_value():
            return int(cell)
        case Decimal():
            # Beyond 15 whole digits a double loses cents. What a division leaves at the far end is no loss.
            return float(cell) if cell.is_finite() and cell.adjusted() < 13 else str(cell)
        case list() | tuple():
            return [json_value(item) for item in cell]
        case dict():
            return {str(key): json_value(item) for key, item in cell.items()}
    return exact_text(cell)


def exact_text(cell: Any) -> str:
    match cell:
        case None:
            return ""
        case bool():
            return str(cell).lower()
        case bytes() | bytearray() | memoryview():
            return f"0x{bytes(cell).hex()}"
        case Decimal():
            return f"{cell:f}"
        case date() | time():
            return str(cell)
        case list() | tuple() | dict():
            return json.dumps(json_value(cell), ensure_ascii=False)
    return str(cell)


def shown_text(cell: Any) -> str:
    """For people: without the noise that binary fractions leave in a sum, and with NULL told from ''."""
    if isinstance(cell, float | Decimal) and math.isfinite(cell) and abs(float(cell)) < 1e15:
        whole_digits = len(str(abs(int(cell))))
        rounded = Decimal(f"{float(cell):.{max(_SHOWN_DIGITS, whole_digits + 2)}g}")
        return exact_text(cell if isinstance(cell, Decimal) and len(str(cell)) <= _SHOWN_DIGITS else rounded)
    return "NULL" if cell is None else exact_text(cell)


def is_number(cell: Any) -> bool:
    return isinstance(cell, int | float | Decimal) and not isinstance(cell, bool)
