"""Two runs stepped together."""

import pytest

from course_lib.graphs.checkout import build_checkout
from tests.browser.showing import (
    CLIPPED,
    SMALLEST_TYPE,
    at_every_position,
    expect,
    go,
    lit,
    on_a_slide,
    position_of,
    row,
    show,
)
from tests.whiteboard.display import runs
from whiteboard import compare, record
from whiteboard.display.compare import Difference

NOTEBOOK = "width:850px"  # an output's width in JupyterLab at 1280x720, where 599 px of height are in view
PAIRS = {
    "lesson 6's join": lambda: [
        record(build_checkout(wait), {"prices": [24, 9, 9]}) for wait in (False, True)
    ],
    "a chat and a failure": lambda: [runs.chat(), runs.clash()],
    "tasks and a pause": lambda: [runs.functional(), runs.paused_and_forked()],
}


def test_two_runs_step_together_and_their_first_difference_is_marked(tab):
    player = show(tab, compare({"short": runs.loop(1), "long": runs.loop(2)}))
    expect(player.locator(".dot.differs")).to_have_count(1)
    go(player, 2)
    assert lit(player) == ["answer", "END", "rewrite"]
    expect(player.locator(".verdict.here")).to_contain_text("“short” runs answer and “long” runs rewrite")
    go(player, 4)
    expect(player.get_by_role("status").first).to_contain_text("no step 4")


def test_only_the_keys_that_differ_get_a_row_and_a_caller_can_say_where_the_runs_part(tab):
    given = Difference(2, "Here they really part.", ["value"])
    player = show(tab, compare({"a": runs.loop(1), "b": runs.loop(2)}, first_difference=given))
    go(player, 2)
    expect(player.locator(".verdict.here")).to_have_text("First difference. Here they really part.")
    side = player.locator(".side").first
    assert side.locator(".row.differs > .key").all_text_contents() == ["value", "question", "log"]
    expect(side.locator(".others")).to_have_text("the same: count")


@pytest.mark.parametrize("name", PAIRS)
def test_everything_fits_a_notebooks_view_and_a_slide_in_legible_type(tab, name):
    tab.emulate_media(reduced_motion="reduce")
    comparison = compare(dict(zip("ab", PAIRS[name](), strict=True)))
    measure = f"it => [({CLIPPED})(it), ({SMALLEST_TYPE})(it), it.offsetHeight]"
    for place, least in (
        (lambda: show(tab, comparison, NOTEBOOK), 12),
        (lambda: on_a_slide(tab, comparison), 16),
    ):
        for clipped, smallest, height in at_every_position(place(), measure):
            assert (clipped, round(smallest, 1) >= least, height <= 560) == ([], True, True), (
                smallest,
                height,
            )


def test_in_full_screen_a_model_call_and_the_cards_can_be_opened(page):
    player = show(page, compare({"chat": runs.chat(), "loop": runs.loop()}))
    player.get_by_role("button", name="Full screen").click()
    expect(player.locator(".frame")).to_contain_class("presenting")
    page.keyboard.press("PageDown")
    player.get_by_role("button", name="call to").click()
    expect(player.get_by_role("dialog")).to_contain_text("Where are orders")
    page.keyboard.press("Escape")
    player.get_by_role("button", name="Details").last.click()
    expect(player.locator(".card")).to_contain_text("searched")
    expect(row(player, "question")).to_be_visible()
    player.get_by_role("button", name="Back out").click()
    assert (position_of(player), lit(player)) == (1, ["agent", "search"])


def test_on_a_phone_the_runs_are_stacked_and_the_buttons_stay_in_sight(tab):
    tab.set_viewport_size({"width": 400, "height": 500})
    player = show(tab, compare(dict(zip("ab", PAIRS["lesson 6's join"](), strict=True))))
    go(player, 2)
    last = row(player, "bills").last
    last.evaluate("row => row.scrollIntoView({ block: 'end' })")
    expect(player.get_by_role("button", name="Next step")).to_be_in_viewport()
    expect(row(player, "bills").first).to_be_in_viewport()
    assert last.bounding_box()["width"] > 340
    assert player.evaluate(CLIPPED) == []
    assert player.evaluate(SMALLEST_TYPE) >= 11.95
