"""Stepping through a saved page, as a reader does."""

import pytest
from langgraph.graph import START, StateGraph

from tests.browser.showing import expect, go, lit, position_of, row, show
from tests.whiteboard.display import runs
from whiteboard import draw, record
from whiteboard.display.trace_player import TracePlayer


def test_a_saved_page_opens_on_the_input_and_asks_for_nothing_else(page, tmp_path):
    runs.loop().save(tmp_path / "run.html")
    page.goto((tmp_path / "run.html").as_uri())
    player = page.locator(".whiteboard")
    assert lit(player) == ["START"]
    expect(row(player, "question")).to_contain_text("money back")
    expect(row(player, "count")).to_contain_text("not set")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert lit(player) == ["search"]
    assert len(page.requested) == 1


def test_keys_buttons_and_scrubber_move_one_whole_step(tab):
    player = show(tab, runs.loop())
    player.focus()
    moves = ["ArrowRight", "PageDown", "PageUp", "End", "ArrowRight", "ArrowLeft", "Home", "ArrowLeft"]
    assert [tab.keyboard.press(key) or position_of(player) for key in moves] == [1, 2, 1, 4, 4, 3, 0, 0]
    buttons = ["Next step", "Go to the end", "Previous step", "Go to the start"]
    clicks = [player.get_by_role("button", name=name).click() or position_of(player) for name in buttons]
    assert clicks == [1, 4, 3, 0]
    player.get_by_role("slider").fill("2")
    tab.keyboard.press("ArrowRight")
    expect(player.locator(".counter")).to_have_text("Step 3 of 4")


def test_it_waits_until_told_to_play_and_stops_at_the_end(page):
    page.clock.install()
    player = show(page, runs.loop())
    page.clock.run_for(10_000)
    assert position_of(player) == 0
    player.get_by_role("button", name="Play").click()
    player.get_by_role("button", name="Pause").click()
    page.clock.run_for(10_000)
    assert position_of(player) == 1
    player.get_by_role("button", name="Play").click()
    page.clock.run_for(20_000)
    assert position_of(player) == 4
    expect(player.get_by_role("button", name="Play")).to_be_visible()


def test_a_step_shows_its_arrow_its_update_and_its_merge(tab):
    player = show(tab, runs.loop())
    go(player, 2)
    expect(player.get_by_role("status")).to_contain_text('after_search chose "miss"')
    assert player.locator(".edge.now text").all_text_contents() == ["miss"]
    expect(player.locator(".edge.taken")).to_have_count(1)
    expect(player.locator(".card")).to_contain_text('question "refund"')
    expect(row(player, "question").locator("del")).to_contain_text("money back")
    merge = row(player, "log").inner_text().split("\n")
    assert merge == ["log", "was", '["searched"]', "rewrite", '["rewrote"]', "add", '["searched", "rewrote"]']
    expect(row(player, "count")).to_contain_class("resting")


def test_an_undeclared_arrow_appears_only_once_taken(tab):
    player = show(tab, runs.loop(declared=False))
    expect(player.locator(".notices")).to_contain_text("its arrows appear as they are taken")
    hidden = [go(player, position) or player.locator(".edge.unknown").count() for position in (1, 2, 4)]
    assert hidden == [2, 1, 0]


def test_a_step_moves_unless_the_reader_prefers_stillness(tab):
    player = show(tab, runs.loop())
    step = "player => { player.position += 1; return player.shadowRoot.getAnimations().length; }"
    assert player.evaluate(step) > 4
    expect(player.locator(".flight")).to_have_count(0)
    tab.emulate_media(reduced_motion="reduce")
    assert player.evaluate(step) == 0


def test_any_jump_gives_the_board_that_the_run_had(tab):
    trace = runs.loop(cap=80)
    player = show(tab, trace)
    for number in (159, 65, 129, 3, 63, 127):
        go(player, number)
        expect(row(player, "count").locator(".landing")).to_have_text(
            str(trace.steps[number - 1].board["count"])
        )
    expect(row(player, "log")).to_contain_text("list of 127")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ([None, True, 1.0, 2**70, float("inf")], "[None, True, 1.0, 1180591620717411303424, inf]"),
        ({"$": (1,), 2: set()}, '{"$": (1,), 2: set()}'),
        ({"__proto__": "", "constructor": 0}, '{"__proto__": "", "constructor": 0}'),
        (0, "0"),
        ("", '""'),
    ],
)
def test_values_read_as_python(tab, value, text):
    player = show(tab, runs.holding(value))
    go(player, 1)
    expect(row(player, "value").locator(".landing")).to_have_text(text)


def test_long_values_fold_and_open(tab):
    for value in ("word " * 2000 + "the end", [*range(60_000, 60_099), "the end"]):
        player = show(tab, runs.holding(value))
        go(player, 1)
        folded = row(player, "value")
        assert len(folded.inner_text()) < 400
        folded.get_by_role("button").click()
        expect(folded).to_contain_text("the end" if isinstance(value, str) else "60000")
        tab.keyboard.press("Home")
        assert position_of(player) == 0


def test_markup_stays_text(tab):
    markup = """</script><img src=x onerror="document.title='ran'">'&amp;<!--"""
    builder = StateGraph(runs.State).add_node(markup, lambda state: {"value": {markup: markup}, markup: 1})
    graph = builder.add_conditional_edges(START, lambda state: markup, {markup: markup}).compile()
    for shown in (draw(graph), record(graph, {"question": markup})):
        player = show(tab, shown)
        go(player, 1)
        assert player.locator(".frame img").count() == 0
        assert tab.title() == ""
    expect(row(player, "question")).to_contain_text(markup)
    expect(player.locator(".card .title")).to_have_text(markup)


def test_it_follows_the_pages_theme_as_that_changes(tab):
    player = show(tab, runs.loop())
    expect(player.locator(".board")).to_have_css("background-color", "rgb(255, 255, 255)")
    tab.evaluate("document.body.style.color = '#eee'")
    expect(player.locator(".frame")).to_contain_class("dark")


def test_it_fits_a_phone(tab):
    tab.set_viewport_size({"width": 400, "height": 800})
    for trace in (runs.loop(), runs.chat(), runs.holding("x" * 500)):
        go(show(tab, trace), 2)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 400


def test_forty_nodes_stay_legible_and_the_working_one_in_sight(tab):
    player = show(tab, runs.long_line(40))
    go(player, 33)
    name, pane = player.locator(".node.now > text").bounding_box(), player.locator(".pane").bounding_box()
    assert name["height"] >= 11
    assert pane["y"] < name["y"] < pane["y"] + pane["height"]


def test_printing_shows_the_final_board(tab):
    player = show(tab, runs.loop())
    tab.emulate_media(media="print")
    expect(row(player, "value")).to_contain_text("Within 30 days.")
    tab.emulate_media(media="screen")
    expect(row(player, "value")).to_contain_text("not set")


@pytest.mark.parametrize("fault", ["when it opens", "in a later step"])
def test_a_fault_in_the_script_leaves_the_transcript(tab, fault):
    class Broken(TracePlayer):
        def payload(self):
            payload = super().payload()
            step = payload["trace"]["runs"][0]["steps"][1]
            step.update({"tasks": None} if fault == "when it opens" else {"say": None})
            return payload

    player = show(tab, Broken(runs.loop()))
    go(player, 2)
    expect(player.locator(".fault")).to_contain_text("This is a fault in the whiteboard, not in your graph.")
    expect(player.locator("pre", has_text="Step 4: answer")).to_be_visible()
    assert len(tab.errors) == 1
    tab.errors.clear()


def test_on_a_phone_a_model_call_opens_in_sight_and_no_key_breaks_in_mid_word(tab):
    tab.set_viewport_size({"width": 400, "height": 500})
    player = show(tab, runs.chat(), "margin-bottom:900px")
    go(player, 3)
    link = player.get_by_role("button", name="call to")
    link.evaluate("link => link.scrollIntoView({ block: 'center' })")
    link.click()
    expect(player.get_by_role("dialog")).to_be_in_viewport(ratio=0.95)
    unset = show(tab, runs.loop(), "width:150px").locator(".unset").first
    assert unset.evaluate("words => words.getClientRects().length") == 1


def test_a_forged_value_cannot_pass_for_attributes(tab):
    trace = runs.holding(1)
    forged = {"$": "cut", "value": "x", "text": {"onclick": "document.title = 'ran'"}}
    trace.data["runs"][0]["steps"][0]["changes"][0]["value"] = forged
    player = show(tab, trace)
    go(player, 1)
    expect(row(player, "value")).to_contain_text('"x"')
    expect(player.locator("[onclick]")).to_have_count(0)
