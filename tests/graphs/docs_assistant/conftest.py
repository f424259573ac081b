import pytest

from course_lib.models.fake import FakeChatModel, WordEmbeddings
from course_lib.services.docs_search import DocsSearch
from course_lib.settings import DATA


@pytest.fixture
def model():
    return FakeChatModel()


@pytest.fixture
def docs():
    return DocsSearch(DATA / "docs", WordEmbeddings())
