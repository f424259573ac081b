"""Each way in which a database can be wrong gives its fix, and never the password."""

import traceback
from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from psycopg.conninfo import make_conninfo

from course_lib.models.fake import WordEmbeddings
from course_lib.services import postgres
from course_lib.services.retrieval import open_index
from course_lib.services.storage import open_checkpointer, open_store
from course_lib.settings import SetupError

OPENERS = {
    "index": lambda: open_index("docs", WordEmbeddings()),
    "checkpointer": lambda: open_checkpointer("unused").__enter__(),
    "store": lambda: open_store().__enter__(),
}


@pytest.fixture
def refusal(monkeypatch, caplog):
    def message(url, opener=OPENERS["index"]):
        monkeypatch.setenv("COURSE_DATABASE_URL", url)
        with pytest.raises(SetupError) as caught:
            opener()
        shown = "".join(traceback.format_exception(caught.value)) + caplog.text
        assert "hunt" not in shown and "er2" not in shown
        return str(caught.value)

    return message


@pytest.mark.parametrize("opener", OPENERS.values(), ids=OPENERS)
@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@{}/db",
        "postgresql+psycopg://me:hunt%40er2@{}",
        "postgres://{}?password=hunter2",
    ],
)
def test_a_server_that_is_down(refusal, closed_port, opener, url):
    assert "cannot be reached. Start it (`course db start`" in refusal(url.format(closed_port), opener)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunt@er2@{}/db",
        "postgresql://me:hunt/er2@{}/db",
        "postgresql://me:hunt%er2@{}/db",
        "postgresql://me:hunt er2@{}/db",
        "postgresql://me:hunter2/db",
        "postgresql://{}?password=hunt&er2",
        "mysql://me:hunter2@{}/db",
        "me:hunter2@{}/db",
        "host=127.0.0.1 password=hunt er2",
    ],
)
def test_a_url_that_cannot_be_read(refusal, closed_port, url):
    assert "should look like postgresql://" in refusal(url.format(closed_port))


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"user": "stranger", "password": "hunter2"}, "refused the login"),
        ({"dbname": "absent"}, "no such database"),
        ({"options": "-c extension_control_path=/nowhere"}, "lacks the pgvector extension. Install"),
        ({"options": "-c search_path=nowhere"}, "search path needs a schema"),
        ({"options": "-c role=pg_monitor"}, "administrator to run `CREATE EXTENSION vector;`"),
    ],
)
def test_a_server_that_is_up_but_unfit(refusal, database_url, change, expected):
    assert expected in refusal(make_conninfo(database_url, **change))


def test_a_user_who_may_not_create_tables(refusal, database_url):
    url = make_conninfo(database_url, options="-c role=pg_monitor")
    assert "a database that your user owns" in refusal(url, OPENERS["checkpointer"])


def test_checkpoints_need_no_pgvector(database_url, monkeypatch):
    monkeypatch.setenv(
        "COURSE_DATABASE_URL", make_conninfo(database_url, options="-c extension_control_path=/nowhere")
    )
    with open_checkpointer("unused") as saver:
        assert list(saver.list(None)) == []


def test_a_connection_that_is_lost(database_url):
    with pytest.raises(SetupError, match="was lost"), postgres.connect() as connection:
        connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")


def test_pgvector_in_a_schema_that_is_not_on_the_search_path(refusal, database_url):
    with postgres.connect() as connection:
        connection.execute("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        fix = refusal(database_url).split("`")[1]
        # For this database only, since other tests use the same role.
        connection.execute(fix.replace(" SET ", f" IN DATABASE {connection.info.dbname} SET "))
    assert OPENERS["index"]().search("refund") == []


def test_a_nul_character_is_explained_and_the_thread_lives_on(database_url):
    class State(TypedDict):
        text: str

    builder = StateGraph(State).add_node("echo", lambda state: state).add_edge(START, "echo")
    config = {"configurable": {"thread_id": "1"}}
    with open_checkpointer("unused") as saver, open_store() as store:
        graph = builder.compile(saver)
        for call in (
            lambda: graph.invoke({"text": "a\0b"}, config),
            lambda: graph.invoke({"text": "a"}, {"configurable": {"thread_id": "\0"}}),
            lambda: store.put(("facts",), "key", {"text": "a\0b"}),
        ):
            with pytest.raises(ValueError, match="cannot store the NUL character"):
                call()
        assert graph.invoke({"text": "ab"}, config) == {"text": "ab"}
