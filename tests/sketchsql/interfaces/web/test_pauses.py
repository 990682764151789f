import json
import subprocess
import sys

# In a process of its own, since the settings and the imports are global.
TYPING = """
import gc, json, sys
import sketchsql
import sketchsql.interfaces.web.server
from sketchsql.interfaces.web.pauses import shorten_pauses

demo = sketchsql.connect("demo")
demo.translate("how many")
shorten_pauses()
loaded, swept = set(sys.modules), len(gc.get_objects())
demo.translate("monthly revenue for 2025").to_json()
tables = demo.run("SELECT city_id, sum(quantity) FROM customers JOIN orders USING (customer_id) "
                  "JOIN order_items USING (order_id) GROUP BY city_id").tables
print(json.dumps([swept, len(tables), sorted(set(sys.modules) - loaded)]))
"""


def test_no_sweep_walks_the_libraries_and_no_keystroke_imports_one():
    swept, tables, imported = json.loads(subprocess.check_output([sys.executable, "-c", TYPING]))
    assert swept < 1_000
    assert tables == 3
    assert imported == []
