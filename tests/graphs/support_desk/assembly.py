from course_lib.graphs.support_desk.desk import build_support_desk
from course_lib.models.fake import FakeChatModel
from course_lib.services.calculator import calculate
from course_lib.services.python_notes import find_note
from course_lib.services.search import get_search


def tools():
    return {"calculate": calculate, "search": get_search(), "find_note": find_note}


def desk(**changes):
    models = {"fast": FakeChatModel(model_name="fake-fast"), "smart": FakeChatModel()}
    return build_support_desk(**models | tools() | changes)


def nodes(result):
    return [line.split(":")[0] for line in result["trace"]]
