import inspect

import nbformat
import pytest
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from course_lib.graphs.hello import add_world
from course_lib.graphs.joke import build_joke
from course_lib.models.fake import FakeChatModel
from course_lib.settings import NOTEBOOKS


@pytest.mark.parametrize("topic", ["teapots", "Mondays"])
def test_the_topic_reaches_the_model(topic):
    result = build_joke(FakeChatModel()).invoke({"name": "Bo", "topic": topic})
    assert result["message"].startswith("Bo says hello. ")
    assert topic in result["message"]


def test_a_reply_made_of_blocks_lands_as_text():
    model = GenericFakeChatModel(messages=iter([AIMessage([{"type": "text", "text": "Ha."}])]))
    result = build_joke(model).invoke({"name": "Bo", "topic": "tea"})
    assert result == {"name": "Bo", "topic": "tea", "message": "Bo says hello. Ha."}


def test_the_lesson_quotes_the_two_nodes_as_they_are():
    lesson = nbformat.read(NOTEBOOKS / "05_models.ipynb", as_version=4)
    listing = next(cell.source for cell in lesson.cells if "def add_world(state):" in cell.source)
    quoted = [line for line in listing.splitlines() if line.startswith("    ")]
    source = inspect.getsource(add_world) + inspect.getsource(build_joke)
    assert quoted and all(line in source for line in quoted)
