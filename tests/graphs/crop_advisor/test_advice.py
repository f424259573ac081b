from collections import Counter

import pytest

from course_lib.services.farm import Farm
from tests.services.farm_tables import edited_farm

WHEAT = {"question": "Is it a good week to sow wheat?"}


def test_good_advice_quotes_the_tables(build):
    board = build().invoke(WHEAT)
    assert (board["verdict"], board["confidence"], board["attempts"]) == ("sow", 1, 1)
    assert "coldest night 2 °C" in board["advice"] and "pH 6.7" in board["advice"]


@pytest.mark.parametrize(
    ("table", "pattern", "replacement", "reason"),
    [
        (
            "weather",
            "Millbrook,3,5",
            "Millbrook,3,-8",
            "coldest night -8 °C at Millbrook, below the minimum of -3",
        ),
        ("weather", "Millbrook,3,5,13", "Millbrook,3,5,33", "warmest day 33 °C"),
        ("weather", "Millbrook,3,5,13,0", "Millbrook,3,5,13,75", "rain 7 mm a day"),
        ("soil", "Millbrook,9,6.7", "Millbrook,9,8.1", "pH 8.1 at Millbrook, above the maximum of 7.5"),
        ("soil", "6.7,24", "6.7,5", "soil moisture 5%"),
        ("crops", "wheat,,-3,27,4,5", "wheat,,-3,27,4,10", "soil 9 °C at Millbrook, below the minimum of 10"),
    ],
)
def test_change_a_table_and_the_advice_follows(build, table, pattern, replacement, reason):
    board = build(edited_farm(table, pattern, replacement)).invoke(WHEAT)
    assert board["verdict"] == "wait" and reason in board["advice"]
    assert "__interrupt__" not in board


def test_the_advice_says_when_no_known_station_was_named(build):
    elsewhere = build().invoke({"question": "Should I plant corn in Springfield?"})["advice"]
    assert elsewhere.endswith("names no station that I know, so I used Millbrook.")
    assert "names no station" not in build().invoke({"question": "Plant corn in millbrook?"})["advice"]


def test_low_confidence_asks_the_next_nearest_station(build):
    updates = build().stream({"question": "Sow wheat near Highmoor?"})
    laps = [update["synthesize"] for update in updates if "synthesize" in update]
    assert [(lap["confidence"], lap["verdict"]) for lap in laps] == [(0.57, "unsure"), (1, "sow")]


def test_three_attempts_at_most_and_no_finding_twice(build):
    advisor = build()
    for _ in range(2):
        board = advisor.invoke({"question": "Sow wheat near Saltmarsh?"})
        assert (board["attempts"], board["verdict"], len(board["findings"])) == (3, "unsure", 6)
        assert "I cannot tell" in board["advice"] and "__interrupt__" not in board


def test_stations_that_disagree_lower_the_confidence(build):
    farm = edited_farm("soil", "Highmoor,,6.3,27", "Highmoor,,5,27")
    board = build(farm).invoke({"question": "Sow wheat near Highmoor?"})
    assert (board["confidence"], board["verdict"]) == (0.83, "wait")
    assert "disagree on 1 of 6" in board["advice"]


def test_with_no_forecast_at_all_it_is_unsure(build):
    board = build(edited_farm("weather", r"(?s)Millbrook.*", "")).invoke(WHEAT)
    assert (board["confidence"], board["verdict"]) == (0, "unsure")


def test_the_loop_ends_when_the_stations_run_out(build):
    class Lonely(Farm):
        def weather(self, station):
            return Farm().weather(station)

        def soil(self, station):
            return {}

        def stations(self, near=None):
            return ["Highmoor"]

    assert build(Lonely()).invoke(WHEAT)["attempts"] == 1


def test_a_new_question_leaves_nothing_of_the_last(build):
    advisor = build()
    advisor.invoke(WHEAT)
    board = advisor.invoke({"question": "Hello"})
    assert (board["findings"], board["verdict"], board["order"]) == ([], None, None)


class FlakyFarm(Farm):
    def __init__(self, failures):
        super().__init__()
        self.failures, self.calls = failures, Counter()

    def weather(self, station):
        self.calls["weather"] += 1
        return super().weather(station)

    def soil(self, station):
        self.calls["soil"] += 1
        if self.calls["soil"] <= self.failures:
            raise ConnectionError("no answer")
        return super().soil(station)


def test_a_short_outage_is_retried(build):
    farm = FlakyFarm(failures=2)
    assert build(farm).invoke(WHEAT)["verdict"] == "sow"
    assert farm.calls == {"weather": 1, "soil": 3}


def test_after_a_long_outage_a_resume_repeats_no_finished_call(build):
    farm = FlakyFarm(failures=3)
    advisor = build(farm)
    with pytest.raises(ConnectionError):
        advisor.invoke(WHEAT)
    assert len(advisor.invoke(None)["findings"]) == 2
    assert farm.calls == {"weather": 1, "soil": 4}
