from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pytest

from course_lib.publish import site
from course_lib.publish.notebooks import course_notebooks
from course_lib.settings import NOTEBOOKS
from tests.browser.exported import chapters

PAGES = [path.relative_to(NOTEBOOKS).with_suffix(".html") for path in course_notebooks()]


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    out = tmp_path_factory.mktemp("site") / "été 1"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(site, "run_for_export", lambda paths: chapters())
        site.export_site(out)
    return out


def test_next_leads_from_the_index_through_the_course_and_previous_back(page, folder):
    page.goto((folder / "index.html").as_uri())
    assert page.locator(".cards a").count() == len(PAGES)
    page.get_by_text("Start lesson 1").click()
    for relation, onward in [("next", PAGES[1:]), ("prev", [*PAGES[-2::-1], "index.html"])]:
        for expected in onward:
            page.locator(f"a[rel={relation}]").click()
            page.wait_for_url((folder / expected).as_uri())


@pytest.mark.parametrize("name", ["index.html", *PAGES], ids=str)
def test_a_page_stands_alone_fits_a_phone_and_has_no_dead_link(page, folder, name):
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto((folder / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert page.locator(".whiteboard .frame").count() == page.locator(".whiteboard").count() > 0
    assert len(page.requested) == 1
    for link in map(urlsplit, page.evaluate("[...new Set([...document.links].map(link => link.href))]")):
        if link.scheme == "file":
            target = (folder / url2pathname(link.path)).read_text(encoding="utf-8")
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in target


def test_players_predictions_and_quizzes_work_from_disk(page, folder):
    page.goto((folder / PAGES[0]).as_uri())
    player = page.locator(".whiteboard:has(.board):not(:has(.ask))").first
    player.press("ArrowRight")
    assert player.locator(".counter").inner_text().startswith("Step 1 of")

    prediction = page.locator(".ask").first
    prediction.get_by_text("Show me").click()
    assert "The answer" in prediction.inner_text()

    question = page.locator(".quiz section").first
    question.locator(".option").first.click()
    assert question.locator(".feedback").inner_text().startswith(("Right.", "Not quite."))
