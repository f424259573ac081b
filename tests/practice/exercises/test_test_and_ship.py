from course_lib.practice.exercises import test_and_ship as workshop
from tests.practice.answers import edited, exercise_tests, right, wrong

voucher, delivery, evaluation = (
    workshop.mend_voucher_node,
    workshop.complete_delivery_test,
    workshop.write_evaluation,
)

TestExercises = exercise_tests(
    workshop,
    right(voucher, edited(", 0)}", ") or 0}")),
    wrong(voucher, edited(", 0)}", ")}"), says="`discount` is None, expected 0"),
    wrong(voucher, edited(", 0)}", ', state.get("discount", 0))}'), says="`discount` is 5, expected 0"),
    right(delivery, edited("== 5", '== 5\n    assert not graph.invoke({"total": 900})["fee"]')),
    wrong(delivery, edited('"total": 50', '"total": 60'), says="`test` is 'passes', expected 'fails'"),
    wrong(delivery, edited("== 5", "> 0"), says="`test` is 'passes', expected 'fails'"),
    wrong(delivery, edited("== 5", "== 6"), says="`test` is 'fails', expected 'passes'"),
    right(evaluation, edited("str(uuid4())", "text")),
    wrong(evaluation, edited("str(uuid4())", '"one"'), says="`wrong_rows` is ['Hello.'], expected []"),
    wrong(evaluation, edited("except Exception", "except ValueError"), says="KeyError"),
    wrong(evaluation, edited('"paused" if', '"waiting" if'), says="I want a refund."),
)
