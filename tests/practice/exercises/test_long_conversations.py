from course_lib.practice.exercises import long_conversations
from course_lib.practice.exercises.long_conversations import build_travel_desk as travel
from course_lib.practice.exercises.long_conversations import complete_trim_wrapper as trim
from course_lib.practice.exercises.long_conversations import mend_tidy_node as tidy
from tests.practice.answers import edited, exercise_tests, right, wrong

TestExercises = exercise_tests(
    long_conversations,
    right(tidy, edited("min(starts[-2:])", "starts[-2] if len(starts) > 1 else 0")),
    wrong(tidy, edited("messages[:cut]", "messages[:-3]"), says="`messages` is"),
    wrong(tidy, edited("min(starts[-2:])", "starts[-2]"), says="IndexError"),
    right(trim, edited("kept or messages[asked:]", "kept if kept else messages[asked:]")),
    wrong(trim, edited("kept or messages[asked:]", "kept"), says="The prompt is ['system: Be brief.']"),
    wrong(trim, edited(', start_on="human"', ""), says="The prompt is"),
    right(travel, edited("store.put", "runtime.store.put", "store.get", "request.runtime.store.get")),
    wrong(travel, edited("request.runtime.context.id", '"ada"'), says="is ['14C'], expected []"),
    wrong(travel, edited("[with_seat, summaries]", "[with_seat]"), says="summaries is 0, expected 1"),
)
