from pathlib import Path

import pytest
from nbformat.v4 import new_output

from course_lib.publish import PublishError
from course_lib.publish.export import Chapter
from course_lib.publish.slides import deck
from course_lib.publish.storyboard import MOST_LINES, storyboard
from tests.publish.building import code, text

PLAYER = new_output("display_data", data={"text/html": '<a-player class="whiteboard"></a-player>'})


def chapter(*cells):
    return Chapter(Path("talk.ipynb"), list(cells))


def ran(source, output, **metadata):
    cell = code(source, **metadata)
    cell.outputs = [new_output("stream", text=output) if isinstance(output, str) else output]
    return cell


def slide(**wanted):
    return {"course": {"slide": wanted}}


def shown(kind):
    return {"slideshow": {"slide_type": kind}}


def test_course_metadata_chooses_the_content_and_prose_becomes_notes():
    first, second = storyboard(
        chapter(
            text("Why it matters."),
            ran("hidden()", "not shown"),
            ran("a\nb\nc", "result", **slide(title="Lines", show="both", lines=[2, 3])),
            text("## Recap\nAll of it.", **slide(points=["One"])),
            text("Goodbye."),
        )
    )
    assert (first.title, first.code, first.figure.striptags()) == ("Lines", "b\nc", "result")
    assert [note.striptags() for note in first.notes] == ["Why it matters."]
    assert (second.title, second.points, second.prose) == ("Recap", ["One"], [])
    assert [note.striptags() for note in second.notes] == ["Recap All of it.", "Goodbye."]


@pytest.mark.parametrize(
    "wanted", [{"show": "chart"}, {"lines": [3]}, {"titel": "A"}, {"points": "One"}, "A"]
)
def test_mistyped_metadata_names_its_cell(wanted):
    with pytest.raises(PublishError, match="talk.ipynb, cell 2"):
        storyboard(chapter(text("# Talk"), ran("1", "1", course={"slide": wanted})))


def test_long_code_and_a_player_do_not_share_a_slide():
    source = "\n".join(["x = 1"] * (MOST_LINES + 2))
    slides = storyboard(chapter(ran(source, PLAYER, **slide(title="Run", show="both"))))
    assert [(len(it.code.splitlines()), it.plays) for it in slides] == [
        (MOST_LINES, False),
        (2, False),
        (0, True),
    ]


def test_jupyters_slide_types_are_followed():
    first, second = storyboard(
        chapter(
            text("# Talk\nThe title slide has this.", **shown("slide")),
            code("import tea"),
            text("## Tea\nIt is hot.", **shown("slide")),
            text("And wet.", **shown("fragment")),
            text("Pause here.", **shown("notes")),
            ran("secret()", "secret", **shown("skip")),
            ran("record(graph, {})", PLAYER, **shown("subslide")),
        )
    )
    assert [part.striptags() for part in first.prose] == ["It is hot.", "And wet."]
    assert 'class="fragment"' in first.prose[1]
    assert [note.striptags() for note in first.notes] == ["Pause here."]
    assert (second.title, second.plays, second.code) == ("Tea", True, "")


def test_without_metadata_results_and_sections_become_slides():
    slides = storyboard(
        chapter(
            text("# Talk\nAbout tea.\n## Brewing\nWatch this.\n```\n# not a heading\n```"),
            code("import tea"),
            ran("record(graph, {})", PLAYER),
            ran("print(cups)", "cup\n" * 100),
            text("## Summary\nTea is good. Really.\n\nDrink it."),
        )
    )
    assert [(it.title, it.plays, it.code) for it in slides] == [
        ("Brewing", True, ""),
        ("Brewing", False, "print(cups)"),
        ("Summary", False, ""),
    ]
    assert f"and {100 - MOST_LINES + 1} more lines" in slides[1].figure
    assert slides[2].points == ["Tea is good.", "Drink it."]


@pytest.mark.parametrize("cells", [[], [code("x = 1")], [text("Just words.")], [text("")]])
def test_a_notebook_with_nothing_to_show_gives_a_title_slide(cells):
    assert deck(chapter(*cells)).count("<h1>talk</h1>") == 1


def test_text_stays_text_and_pictures_are_embedded_or_left_out():
    Path("my cup.png").write_bytes(b"cup")
    pictures = text("![a cup](my%20cup.png) ![a pot](https://pots.example/pot.png)")
    page = deck(
        chapter(
            pictures, ran("'<i>code'", "<i>out", **slide(title="<i>title", points=["<i>point"], show="both"))
        )
    )
    assert all(f"&lt;i&gt;{part}" in page for part in ("title", "point", "code", "out"))
    assert 'src="data:image/png;base64,Y3Vw"' in page
    assert "pots.example" not in page
