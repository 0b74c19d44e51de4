"""Remake the screenshots from real runs: `uv run python docs/images/remake.py`.

It needs `chromium` on the path, and the fonts Inter and Noto Color Emoji.
"""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from playwright.async_api import Page, async_playwright

from solver_mcp.engines.precompile import compile_kernels

HERE = Path(__file__).resolve().parent
SPECS = HERE.parents[1] / "examples/solver-mcp"
WIDTH = 960
RIVER = (
    "A farmer has to ferry a wolf, a goat and a cabbage over a river. The boat holds him and one "
    "item. Left alone, the wolf eats the goat, and the goat eats the cabbage."
)


async def open_report(page: Page, server: str, tool: str, **arguments: Any) -> None:
    command = str(Path(sys.executable).with_name(server))
    with tempfile.TemporaryDirectory() as folder:
        async with Client(StdioTransport(command, [], dict(os.environ), folder, False)) as client:
            result = (await client.call_tool(tool, arguments)).structured_content or {}
        if not result["verified"]:
            raise SystemExit(f"{server} gave no checked answer: {result['findings']}")
        files = result["artifacts"]
        await page.goto(Path(files.get("report") or files["report_path"]).as_uri())


async def save(page: Page, name: str, last_section: str) -> None:
    section = page.locator("section", has=page.get_by_role("heading", name=last_section))
    bottom = await section.evaluate("section => section.getBoundingClientRect().bottom")
    await page.set_viewport_size({"width": WIDTH, "height": round(bottom) + 15})
    await page.screenshot(path=HERE / f"{name}.png")


async def main() -> None:
    compile_kernels()  # or the first answers would be those of a slower search
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page(
            viewport={"width": WIDTH, "height": 600}, reduced_motion="reduce"
        )
        await open_report(page, "pddl-mcp", "plan_from_text", text=RIVER)
        for _ in range(3):
            await page.keyboard.press("ArrowRight")
        await save(page, "river", "Plan")
        for name, spec, section in (
            ("routes", "delivery-day/day.json", "Schedule"),
            ("roster", "nurse-roster/roster.json", "Roster"),
        ):
            await open_report(page, "solver-mcp", "solve", specPath=str(SPECS / spec))
            await save(page, name, section)
            if name == "routes":
                await page.locator(".handout").first.screenshot(path=HERE / "run.png")


if __name__ == "__main__":
    asyncio.run(main())
