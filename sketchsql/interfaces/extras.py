"""The check that an optional part is installed."""

from importlib.util import find_spec

from sketchsql.data.errors import InputError


def require_extra(extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise InputError(
            f'This command needs the {extra} extra. In a clone of sketchsql, run: pip install ".[{extra}]"'
        )
