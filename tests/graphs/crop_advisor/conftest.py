import pytest
from langgraph.checkpoint.memory import InMemorySaver

from course_lib.graphs.crop_advisor import build_crop_advisor
from course_lib.models.fake import FakeChatModel
from course_lib.services.farm import Farm
from course_lib.services.ledger import Ledger


@pytest.fixture
def ledger():
    return Ledger("ledger.sqlite")


@pytest.fixture
def build(ledger):
    def build(farm=None, model=None, **options):
        graph = build_crop_advisor(
            model or FakeChatModel(), farm or Farm(), ledger.place, InMemorySaver(), **options
        )
        return graph.with_config(configurable={"thread_id": "ada"})

    return build
