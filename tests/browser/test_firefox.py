"""The player in Firefox."""

from tests.browser.showing import CLIPPED, page_of
from tests.whiteboard.display import runs
from whiteboard import compare, predict

PLAYER = "document.querySelector('.whiteboard')"


def part(selector):
    return f"{PLAYER}.shadowRoot.querySelector('{selector}')"


def test_a_run_steps_by_mouse_and_keyboard_and_opens_a_model_call(firefox_page, tmp_path):
    page = firefox_page
    runs.chat().save(tmp_path / "run.html")
    page.goto((tmp_path / "run.html").as_uri())
    page.click(part(".control.next"))
    page.click(part(".card .link"))
    assert "Where are orders" in page.evaluate(part(".sheet") + ".innerText")
    page.press("ESCAPE", "ARROW_RIGHT")
    assert page.evaluate(part(".node.now > text") + ".textContent") == "tools"
    assert "delivered" in page.evaluate(part(".board") + ".innerText")


def test_a_prediction_takes_a_typed_answer_and_a_comparison_steps(firefox_page):
    page = firefox_page
    page.goto(page_of(predict(runs.holding(1.0), 1, "value")))
    page.click(part("input[type=text]"))
    page.press("1", "ENTER")
    assert page.evaluate(part(".ask") + ".innerText").startswith("Right")
    assert page.evaluate(part(".landing") + ".textContent") == "1.0"

    page.goto(page_of(compare({"short": runs.loop(1), "long": runs.loop(2)})))
    page.click(part(".control.next"))
    page.press("PAGE_DOWN")
    assert "runs rewrite" in page.evaluate(part(".verdict.here") + ".textContent")
    assert page.evaluate(f"{PLAYER}.offsetHeight") < 600
    page.wait_for(f"!{PLAYER}.shadowRoot.getAnimations().some((it) => it.playState === 'running')")
    assert page.evaluate(f"({CLIPPED})({PLAYER})") == []
