"""English questions to SQL.

import sketchsql

shop = sketchsql.connect("shop.db")
print(shop.ask("top 5 customers by spend last year").rows)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sketchsql.asking.answer import Answer, Status
    from sketchsql.asking.connection import Connection, connect
    from sketchsql.data.errors import InputError, QueryFailed, QueryTimeout, SketchSQLError, SourceError

__all__ = [
    "Answer",
    "Connection",
    "InputError",
    "QueryFailed",
    "QueryTimeout",
    "SketchSQLError",
    "SourceError",
    "Status",
    "connect",
]
_HOMES = {
    "Answer": "asking.answer",
    "Status": "asking.answer",
    "Connection": "asking.connection",
    "connect": "asking.connection",
}

if not TYPE_CHECKING:  # so that a type checker still catches a misspelt name

    def __getattr__(name: str) -> Any:
        """Imports on first use, so that `sketchsql.join` and the others load without the rest."""
        if name not in __all__:
            raise AttributeError(f"module 'sketchsql' has no attribute {name!r}")
        return getattr(import_module(f"sketchsql.{_HOMES.get(name, 'data.errors')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
