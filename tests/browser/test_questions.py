"""Predictions, quizzes and comparisons, with no kernel."""

import pytest

from tests.browser.showing import expect, go, lit, on_a_slide, position_of, row, show
from tests.whiteboard.display import runs
from whiteboard import compare, predict
from whiteboard.display.quiz import Option, Question, Quiz

QUIZ = Quiz(
    [
        Question(
            "Who merges?", [Option("The node", "It only returns."), Option("`add`", "It sees both.", True)]
        ),
        Question(
            "Can an edge go back?", [Option("Yes", "That is a loop.", True), Option("No", "Look again.")]
        ),
    ]
)


def answer(player, name):
    player.get_by_role("button", name=name, exact=True).click()


def test_nothing_before_the_answer_gives_it_away(tab):
    def screens(cap):
        player = show(tab, predict(runs.loop(cap), 2))
        player.focus()
        keys = ["Home", "ArrowRight", "End", "PageDown"]
        return [tab.keyboard.press(key) or player.locator(".frame").inner_html() for key in keys]

    assert screens(cap=1) == screens(cap=2)  # one goes on to answer, the other to rewrite


@pytest.mark.parametrize(("guess", "verdict"), [("rewrite", "Right"), ("answer", "Not quite")])
def test_an_answer_gets_a_verdict_the_reason_and_the_rest_of_the_run(tab, guess, verdict):
    player = show(tab, predict(runs.loop(), 2))
    answer(player, guess)
    expect(player.locator(".ask")).to_contain_text(verdict)
    expect(player.get_by_role("status")).to_contain_text('chose "miss"')
    tab.keyboard.press("End")
    assert lit(player) == ["answer", "END"]


@pytest.mark.parametrize(("picks", "verdict"), [(["quick"], "Not quite"), (["slow", "quick"], "Right")])
def test_a_parallel_step_needs_every_node(tab, picks, verdict):
    player = show(tab, predict(runs.join(), 1))
    for name in [*picks, "Check"]:
        answer(player, name)
    expect(player.locator(".ask")).to_contain_text(verdict)


@pytest.mark.parametrize(
    ("step", "key", "guess", "verdict"),
    [
        (2, "log", "['searched', 'rewrote']", "Right"),
        (2, "log", "Searched,rewrote", "Right"),
        (2, "log", "rewrote", "Not quite"),
        (3, "count", " 2.0", "Right"),
        (3, "count", "1", "Not quite"),
        (2, "question", '"refund"', "Right"),
    ],
)
def test_a_short_value_is_typed(tab, step, key, guess, verdict):
    player = show(tab, predict(runs.loop(), step, key))
    player.get_by_role("textbox").press_sequentially(guess)
    tab.keyboard.press("Enter")
    expect(player.locator(".ask")).to_contain_text(verdict)


def test_a_long_value_is_chosen_in_words(tab):
    player = show(tab, predict(runs.chat(), 2, "messages"))
    expect(player.locator(".frame")).not_to_contain_text("delivered")
    answer(player, "What it held, then what is written")
    expect(player.locator(".ask")).to_contain_text("Right")
    expect(player.locator(".ask")).to_contain_text("add_messages")


def test_on_a_slide_the_question_is_a_position_and_going_back_hides_the_answer(tab):
    player = on_a_slide(tab, predict(runs.loop(), 2))
    assert player.evaluate("player => player.positions") == 6
    go(player, 2)
    asking = player.locator(".frame").inner_text()
    go(player, 3)
    expect(player.locator(".ask")).to_contain_text("The answer: rewrite")
    go(player, 2)
    assert player.locator(".frame").inner_text() == asking


def test_each_quiz_option_has_its_feedback(tab):
    quiz = show(tab, QUIZ)
    expect(quiz.locator(".notice, .option.finished")).to_have_count(0)
    quiz.get_by_role("button", name="The node").click()
    expect(quiz.locator(".notice")).to_have_text("Not quite. It only returns.")
    quiz.get_by_role("button", name="add").click()
    expect(quiz.locator(".notice")).to_have_text("Right. It sees both.")


def test_on_a_slide_a_quiz_asks_and_reveals_one_question_at_a_time(tab):
    quiz = on_a_slide(tab, QUIZ)
    feedback = [go(quiz, position) or quiz.locator(".feedback").inner_text() for position in range(4)]
    assert feedback == ["", "The answer is b. It sees both.", "", "The answer is a. That is a loop."]


def test_two_runs_step_together_and_their_first_difference_is_marked(tab):
    player = show(tab, compare({"short": runs.loop(1), "long": runs.loop(2)}))
    expect(player.locator(".dot.differs")).to_have_count(1)
    go(player, 2)
    assert lit(player) == ["answer", "END", "rewrite"]
    expect(player.locator(".verdict.here")).to_contain_text("“short” runs answer and “long” runs rewrite")
    go(player, 4)
    expect(player.get_by_role("status").first).to_contain_text("no step 4")


def test_more_runs_become_a_picker(page):
    player = show(page, compare({name: runs.holding(name) for name in ("one", "two", "three")}))
    page.evaluate("addEventListener('picked', () => { document.title = 'picked'; })")
    go(player, 1)
    answer(player, "three")
    assert (page.title(), position_of(player)) == ("picked", 0)
    page.keyboard.press("End")
    expect(row(player, "value")).to_contain_text("three")


def test_a_question_at_the_start_of_a_later_run_shows_how_that_run_began(tab):
    player = show(tab, predict(runs.paused_and_forked(), 3))
    expect(player.locator(".cards")).to_have_text('Givenresumegiven "yes"')
    assert lit(player) == []
