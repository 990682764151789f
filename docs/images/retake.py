"""Retakes page.png with the shipped model: python docs/images/retake.py [QUESTION]"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from launch import chromium, serve_command

QUESTION = "How many orders per country in 2026?"

with serve_command("demo", "--today", "2026-12-31") as (_, link), chromium() as browser:
    page = browser.new_page(viewport={"width": 1180, "height": 880}, device_scale_factor=1.5)
    page.goto(link)
    page.set_default_timeout(120_000)
    page.get_by_label("Your question").fill(sys.argv[1] if sys.argv[1:] else QUESTION)
    page.keyboard.press("Enter")
    page.locator("#chart").wait_for()
    page.mouse.click(1, 1)
    answer = page.locator("#answer").bounding_box()
    top = {"x": 0, "y": 0, "width": 1180, "height": answer["y"] + answer["height"] + 16}
    page.screenshot(path=Path(__file__).with_name("page.png"), full_page=True, clip=top)
    print(page.locator("#verdict").inner_text())
