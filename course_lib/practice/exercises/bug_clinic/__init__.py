"""The bug clinic: broken graphs to mend, the most common traps first."""

# isort: off
# `progress()` lists them in this order, which is the notebook's.
from course_lib.practice.exercises.bug_clinic.questions import quiz
from course_lib.practice.exercises.bug_clinic.lost_updates import mend_coupon, mend_postage
from course_lib.practice.exercises.bug_clinic.merges import mend_chat, mend_bill, mend_checks
from course_lib.practice.exercises.bug_clinic.routes import mend_packing, mend_returns, mend_dispatch
from course_lib.practice.exercises.bug_clinic.node_inputs import mend_cards, mend_payout
from course_lib.practice.exercises.bug_clinic.unaided import mend_delivery

__all__ = [
    "mend_bill",
    "mend_cards",
    "mend_chat",
    "mend_checks",
    "mend_coupon",
    "mend_delivery",
    "mend_dispatch",
    "mend_packing",
    "mend_payout",
    "mend_postage",
    "mend_returns",
    "quiz",
]
