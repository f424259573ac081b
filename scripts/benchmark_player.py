"""Measures the player in Chromium: opening a long trace, a step, a jump, and the type on a large graph.

    python scripts/benchmark_player.py [--steps 2000] [--chromium PATH]

Times are taken in the page and include style and layout. The CPU figure is all that the page's main thread
did for each move, painting included; unlike the others, it hardly depends on what else the machine is doing.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import median, quantiles

from langchain_core.messages import AIMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from playwright.sync_api import Page, sync_playwright

from course_lib.graphs.faq_retry import build_faq_retry
from course_lib.services.shop import reword, search_faq
from whiteboard import Trace, record

OPENED = """() => new Promise((done) => requestAnimationFrame(() => done(performance.now())))"""
MOVES = """async (positions) => {
  const player = document.querySelector(".whiteboard");
  const times = [];
  for (const position of positions) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    player.position = position;
    player.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}"""
NAME_SIZE = """() => {
  const name = document.querySelector(".whiteboard").shadowRoot.querySelector(".node:not(.terminal) > text");
  return parseFloat(getComputedStyle(name).fontSize) * name.getScreenCTM().a;
}"""


def long_chat(steps: int) -> Trace:
    """A 100-character message is added in each step."""
    builder = StateGraph(MessagesState)
    builder.add_node("talk", lambda state: {"messages": [AIMessage(f"{len(state['messages']):<100}")]})
    builder.add_edge(START, "talk")
    builder.add_conditional_edges("talk", lambda state: END if len(state["messages"]) >= steps else "talk")
    return record(builder.compile(), {"messages": []}, {"recursion_limit": steps + 1}, max_steps=steps + 1)


def forty_nodes() -> Trace:
    """Four parallel lines of ten nodes."""
    builder = StateGraph(MessagesState)
    ranks = [[f"stage_{rank}_part_{part}" for part in range(4)] for rank in range(10)]
    for before, rank in zip([[START] * 4, *ranks], ranks, strict=False):
        for source, name in zip(before, rank, strict=True):
            builder.add_node(name, lambda state: {}).add_edge(source, name)
    return record(builder.compile(), {"messages": []})


def visit(page: Page, trace: Trace, folder: str) -> float:
    """Opens the trace's page, and returns the milliseconds until its first frame."""
    path = Path(folder, "trace.html")
    trace.save(path)
    page.goto(path.as_uri())
    return page.evaluate(OPENED)


def report(what: str, times: list[float], budget: float, more: str = "") -> None:
    middle, slow = median(times), quantiles(times, n=20, method="inclusive")[-1]
    print(
        f"{what:<22} median {middle:6.1f} ms ({middle / budget:.2f} of {budget})   95% {slow:6.1f} ms   {more}"
    )


def report_moves(what: str, page: Page, positions: list[int], budget: float) -> None:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    times = page.evaluate(MOVES, positions)
    metrics = {it["name"]: it["value"] for it in session.send("Performance.getMetrics")["metrics"]}
    session.detach()
    report(what, times, budget, f"CPU {1000 * metrics['TaskDuration'] / len(positions):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=2000, help="length of the long trace")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="the browser's executable")
    arguments = parser.parse_args()
    steps = arguments.steps
    lesson = record(build_faq_retry(search_faq, reword), {"question": "Can I get my money back?"})
    chat = long_chat(steps)

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        page = playwright.chromium.launch(executable_path=arguments.chromium).new_page()
        visit(page, lesson, folder)
        laps = [*range(1, len(lesson.steps) + 1), 0] * 20
        report_moves("A step of lesson 3", page, laps, 16)
        report(f"Opening {steps:,} steps", [visit(page, chat, folder) for _ in range(5)], 1000)
        report_moves("A jump among them", page, [n * 7919 % steps for n in range(1, 101)], 50)
        report_moves("A step near their end", page, list(range(max(1, steps - 100), steps)), 16)
        visit(page, forty_nodes(), folder)
        print(f"Names in a 40-node graph are {page.evaluate(NAME_SIZE):.1f} px high")


if __name__ == "__main__":
    main()
