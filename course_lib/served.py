"""The four projects, assembled for `langgraph dev`. The server brings its own checkpointer and Store."""

from course_lib import settings
from course_lib.graphs.crop_advisor import build_crop_advisor
from course_lib.graphs.deep_researcher import build_deep_researcher
from course_lib.graphs.docs_assistant.assistant import build_docs_assistant
from course_lib.graphs.support_desk.desk import build_support_desk
from course_lib.models import get_embeddings, get_model
from course_lib.services.calculator import calculate
from course_lib.services.docs_search import DocsSearch
from course_lib.services.farm import Farm
from course_lib.services.ledger import Ledger
from course_lib.services.python_notes import find_note
from course_lib.services.search import get_search

_smart, _fast, _search = get_model("smart"), get_model("fast"), get_search()
_docs = DocsSearch(settings.DATA / "docs", get_embeddings())

support_desk = build_support_desk(_fast, _smart, calculate, _search, find_note)
docs_assistant = build_docs_assistant(_smart, _fast, _docs.searches)
crop_advisor = build_crop_advisor(_fast, Farm(), Ledger(settings.home() / "seed-ledger.sqlite").place)
deep_researcher = build_deep_researcher(_smart, _search, reports=settings.home() / "reports")
