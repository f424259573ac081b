from course_lib.graphs.stocktake import build_stocktake

SHELVES = {"products": ["mug", "teapot"]}


def test_the_start_and_the_reports_come_before_the_update():
    events = list(build_stocktake(len).stream(SHELVES, stream_mode=["tasks", "custom", "updates"]))
    assert [mode for mode, _ in events][:4] == ["tasks", "custom", "custom", "updates"]
    assert events[1][1] == "counted the mug shelf"


def test_reports_never_reach_the_board():
    assert build_stocktake(len).invoke(SHELVES) == {**SHELVES, "total": 9}
