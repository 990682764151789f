"""Keeps the interpreter's own pauses far shorter than a keystroke."""

import gc
import sys
from importlib import import_module

_YOUNG_OBJECTS = 2_000
"""A question leaves hundreds of objects in cycles. At the command line's threshold, a sweep takes 40 ms."""
_SWITCH_SECONDS = 0.0005
"""A question gives up the GIL at each step of the network. A busy thread would keep it for 5 ms each time."""


def shorten_pauses() -> None:
    """Call it once all is loaded. It affects the whole process."""
    import_module("sketchsql.join.search")  # or the first long join would wait 120 ms for networkx
    gc.collect()
    gc.freeze()  # so that no later sweep walks the libraries or the index of cells
    gc.set_threshold(_YOUNG_OBJECTS)
    sys.setswitchinterval(_SWITCH_SECONDS)
