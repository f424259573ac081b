import re
from pathlib import Path

import pytest

from course_lib.publish import slides
from course_lib.publish.notebooks import course_notebooks
from tests.browser.exported import chapters
from tests.browser.showing import CLIPPED, expect
from tests.publish.building import COUNTER, code, save, text

NAMES = [path.stem for path in course_notebooks()]
MEASURE = Path(__file__).with_name("measure_slide.js").read_text(encoding="utf-8")
PLACE = "[Reveal.getIndices().h, Reveal.getCurrentSlide().querySelector('.whiteboard')?.position ?? 0]"
PLAYER = "section.present .whiteboard"
EVERY_PLACE = """[...document.querySelectorAll('.slides > section')].flatMap((slide, h) =>
    Array.from({length: slide.querySelector('.whiteboard')?.positions ?? 1}, (_, n) => [h, n]))"""
KINDS = "Reveal.getSlides().map(s => JSON.parse(s.querySelector('.whiteboard')?.dataset.scene ?? '{}').kind)"
HOLD_FRAMES = """
    const held = [];
    window.requestAnimationFrame = (callback) => held.push(callback);
    window.nextFrame = () => held.splice(0).map((callback) => callback(performance.now())).length;
    window.laidOut = false;
    addEventListener("pdf-ready", () => { laidOut = true; });"""


@pytest.fixture(scope="module")
def decks(browser, tmp_path_factory):
    """Asks for the browser so that, without one, the tests skip before the course is run."""
    out = tmp_path_factory.mktemp("decks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slides, "run_for_export", lambda paths: chapters())
        slides.export_slides(course_notebooks(), out)
    return out


@pytest.fixture(scope="module")
def own_deck(browser, tmp_path_factory):
    """An instructor's notebook with no metadata: a run, a prediction, a panel and far too much text."""
    out = tmp_path_factory.mktemp("own")
    cells = [
        text("# Counting\nA loop."),
        code(COUNTER),
        text("## A run\nSay this aloud."),
        code("trace = record(counter(3), {'count': 0})\ntrace"),
        code("predict(trace, 2, key='count')"),
        code("explore(lambda limit: record(counter(limit), {'count': 0}), limit=[1, 4])"),
        code("print('a long line ' * 6 + '\\n', *range(500), sep='\\n')"),
    ]
    slides.export_slides([save(out / "own.ipynb", *cells)], out)
    return out / "own.html"


def open_deck(page, path, suffix=""):
    page.emulate_media(reduced_motion="reduce")
    page.goto(path.as_uri() + suffix)
    page.wait_for_function("Reveal.isReady()")


def walk(page, and_back=True):
    """Go to the end with PageDown and back with PageUp. Returns what looked wrong on the way."""
    places, problems = page.evaluate(EVERY_PLACE), []
    for place in places:
        assert page.evaluate(PLACE) == place
        problems += [f"slide {place[0] + 1}, position {place[1]}: {it}" for it in page.evaluate(MEASURE)]
        page.keyboard.press("PageDown")
    for place in reversed(places) if and_back else []:
        assert page.evaluate(PLACE) == place
        page.keyboard.press("PageUp")
    return problems


@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)], ids=["1280x720", "1024x768"])
@pytest.mark.parametrize("name", [*NAMES, "overview"])
def test_a_clicker_walks_the_deck_and_every_step_fits(page, decks, name, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    open_deck(page, decks / f"{name}.html")
    assert 8 <= page.evaluate("Reveal.getTotalSlides()") <= 20
    assert walk(page, and_back=size == (1280, 720)) == []
    assert len(page.requested) == 1


@pytest.mark.parametrize("name", NAMES)
def test_a_deck_has_a_prediction_a_quiz_and_runs_to_pick_that_all_fit(page, decks, name):
    open_deck(page, decks / f"{name}.html")
    kinds = page.evaluate(KINDS)
    assert {"prediction", "quiz"} <= set(kinds)
    assert {"picker", "pair"} & set(kinds)
    problems = []
    for index in [index for index, kind in enumerate(kinds) if kind == "picker"]:
        page.evaluate(f"Reveal.slide({index})")
        picker = page.locator(PLAYER).locator(".picker")
        for choice in range(1, picker.locator("option, button").count()):
            if picker.locator("select").count():
                picker.locator("select").select_option(index=choice)
            else:
                picker.locator("button").nth(choice).click()
            for position in range(page.locator(PLAYER).evaluate("player => player.positions")):
                if position:
                    page.keyboard.press("PageDown")
                assert page.evaluate(PLACE) == [index, position]
                where = f"slide {index + 1}, run {choice + 1}, position {position}"
                problems += [f"{where}: {it}" for it in page.evaluate(MEASURE)]
    assert problems == []


def test_the_overview_tells_all_ten_lessons_in_order(page, decks):
    open_deck(page, decks / "overview.html")
    labels = " ".join(page.locator("section .label").all_text_contents())
    assert list(dict.fromkeys(re.findall(r"Lesson (\d+)", labels))) == [str(n) for n in range(1, 11)]
    assert 13 <= page.evaluate("Reveal.getTotalSlides()") <= 17


def test_an_instructors_own_notebook_walks_and_fits(page, own_deck):
    open_deck(page, own_deck)
    assert [it for it in walk(page) if "text is" not in it] == []


def test_the_measure_notices_a_board_that_does_not_fit(page, own_deck):
    open_deck(page, own_deck, "#/1")
    page.locator(PLAYER).locator(".rows").evaluate(
        "it => it.innerHTML = '<p style=font-size:9px>x</p>'.repeat(99)"
    )
    assert {"div.rows is clipped", "text is 9px"} <= set(page.evaluate(MEASURE))


def test_the_players_buttons_the_clicker_and_a_reload_share_one_position(page, own_deck):
    open_deck(page, own_deck, "#/1")
    page.locator(PLAYER).get_by_label("Next step").click()
    page.keyboard.press("PageDown")
    assert page.evaluate(PLACE) == [1, 2]
    page.wait_for_url("**/own.html#/1/0/1")
    page.reload()
    page.wait_for_function("Reveal.isReady()")
    assert page.evaluate(PLACE) == [1, 2]


def test_the_player_follows_the_deck_as_soon_as_reveal_says_that_it_is_ready(page, own_deck):
    page.add_init_script("window.setTimeout = () => 0")  # the "ready" event comes a timer later
    page.goto(own_deck.as_uri() + "#/1/0/1")
    assert page.evaluate("Reveal.isReady()")
    assert page.evaluate(PLACE) == [1, 2]
    page.keyboard.press("PageDown")
    assert page.evaluate(PLACE) == [1, 3]


def test_a_prediction_asks_the_room_before_the_clicker_reveals_it(page, own_deck):
    open_deck(page, own_deck, "#/2/0/1")
    ask = page.locator(PLAYER).locator(".ask")
    assert "Predict" in ask.inner_text()
    ask.locator("input").press_sequentially("no. s b f")  # each is a shortcut of reveal.js
    assert (page.evaluate(PLACE), page.evaluate("Reveal.isPaused()")) == ([2, 2], False)
    page.keyboard.press("PageDown")
    assert "The answer" in ask.inner_text()


def test_a_picked_run_has_its_own_steps(page, own_deck):
    open_deck(page, own_deck, "#/3/0/0")
    page.locator(PLAYER).locator(".picker").get_by_text("4").click()
    visited = []
    for _ in range(6):
        visited.append(page.evaluate(PLACE))
        page.keyboard.press("PageDown")
    assert visited == [[3, 0], [3, 1], [3, 2], [3, 3], [3, 4], [4, 0]]


def test_the_speaker_view_shows_the_prose(page, own_deck):
    open_deck(page, own_deck, "#/1")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.get_by_text("Say this aloud.").wait_for()


def pages_printed(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True)))


@pytest.mark.parametrize("suffix", ["", "?print-pdf"])
def test_prints_a_page_a_slide_with_the_final_boards(page, own_deck, suffix):
    open_deck(page, own_deck, suffix)
    assert pages_printed(page) == 5
    page.emulate_media(media="print")
    page.locator(".whiteboard").first.get_by_text("Step 3 of 3").wait_for()


@pytest.mark.parametrize("name", NAMES)
def test_a_printed_quiz_has_all_its_questions_and_fits(page, decks, name):
    open_deck(page, decks / f"{name}.html")
    quiz = page.locator(".whiteboard:has(.quiz)")
    questions = quiz.evaluate("player => player.positions") // 2
    page.emulate_media(media="print")
    expect(quiz.locator(".quiz .question")).to_have_count(questions)
    assert quiz.evaluate(CLIPPED) == []


def test_prints_every_slide_at_each_frame_while_the_print_view_is_laid_out(page, own_deck):
    page.add_init_script(HOLD_FRAMES)
    page.goto(own_deck.as_uri() + "?print-pdf")
    printed = [pages_printed(page)]
    while not page.evaluate("laidOut"):
        assert page.evaluate("nextFrame()"), "the layout waits for no frame, and has not finished"
        printed.append(pages_printed(page))
    assert len(printed) > 1
    assert set(printed) == {5}
    assert page.locator(".pdf-page > section").count() == 5
