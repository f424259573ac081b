import pytest

from course_lib.services import postgres
from course_lib.services.hnsw_recall import measure_recall


@pytest.mark.usefixtures("database_url")
def test_a_higher_ef_search_finds_more_and_no_table_is_left():
    points = measure_recall()
    recalls = [point.recall for point in points]
    assert recalls == sorted(recalls) and recalls[0] < 0.7 and recalls[-1] > 0.9
    assert all(point.milliseconds > 0 for point in points)
    with postgres.connect() as connection:
        assert (
            connection.execute("SELECT relname FROM pg_class WHERE relname LIKE 'recall%'").fetchall() == []
        )


@pytest.mark.usefixtures("database_url")
def test_a_table_too_small_for_the_index_is_refused():
    with pytest.raises(ValueError, match="reads the whole table"):
        measure_recall(rows=50)


def test_an_ef_search_below_the_limit_is_refused():
    with pytest.raises(ValueError, match="from 10"):
        measure_recall([5])
