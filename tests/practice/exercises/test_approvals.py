from course_lib.practice.exercises import approvals
from tests.practice.answers import edited, exercise_tests, right, wrong

points, cap, hotel = approvals.mend_points_tool, approvals.complete_voucher_cap, approvals.build_hotel_desk

TestExercises = exercise_tests(
    approvals,
    right(points, edited("my_points(runtime", "my_points(customer: str, runtime")),
    wrong(points, edited("runtime.context.id", '"omar"'), says="expected 'ada has 120 points.'"),
    wrong(
        points,
        edited("runtime.context.id", 'runtime.state["messages"][0].text.split()[2][:-1]'),
        says="expected 'omar has 45 points.'",
    ),
    right(
        cap,
        edited('call["name"] == "give_voucher" and call["args"]["amount"]', 'call["args"].get("amount", 0)'),
    ),
    wrong(cap, edited("> 50", ">= 50"), says="['refused', 'refused']"),
    wrong(cap, edited('call["name"] == "give_voucher" and ', ""), says="KeyError"),
    wrong(cap, edited("call = request", "handler(request)\n    call = request"), says="The tool ran for $80"),
    right(hotel, edited("del bookings[room]", "bookings.pop(room)", "Your rooms:", "I found 2 or fewer:")),
    wrong(hotel, edited('{"cancel_booking": True}', '{"cancel": True}'), says="it should pause"),
    wrong(hotel, edited('{"cancel_booking"', '{"my_rooms": True, "cancel_booking"'), says="it should finish"),
    wrong(
        hotel,
        edited("bookings.get(room) != runtime.context.id", "False"),
        says="is [102], expected [101, 102]",
    ),
    wrong(hotel, edited(" if guest == runtime.context.id", ""), says="is [102, 205], expected [102]"),
)
