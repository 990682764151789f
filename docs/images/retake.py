"""Retakes page.png with the shipped model: python docs/images/retake.py [QUESTION]"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from launch import chromium, serve_command

QUESTION = "monthly revenue from customers in France in 2026"

with serve_command("demo", "--today", "2026-12-31") as (_, link), chromium() as browser:
    page = browser.new_page(viewport={"width": 1180, "height": 800}, device_scale_factor=1.5)
    page.goto(link)
    page.locator("#examples button").first.wait_for()
    page.get_by_label("Your question").fill(sys.argv[1] if sys.argv[1:] else QUESTION)
    page.keyboard.press("Enter")
    page.locator("#chart").wait_for()
    page.mouse.click(1, 1)
    page.screenshot(path=Path(__file__).with_name("page.png"))
    print(page.locator("#verdict").inner_text())
