from langgraph.graph import START, StateGraph

from course_lib.practice.exercises import branching
from course_lib.practice.exercises.branching import build_parcel_graph, complete_desk_router, mend_screening
from tests.practice.answers import edited, exercise_tests, right, wrong

JOIN = 'builder.add_edge(["wrap", "address"], "ship")'
TWO_EDGES = 'builder.add_edge("wrap", "ship").add_edge("address", "ship")'


def screening_by_router():
    builder = StateGraph(branching.Payment)
    builder.add_node("take", lambda state: {"actions": ["charged"]})
    builder.add_node("wait", lambda state: {"actions": ["held"]})
    builder.add_conditional_edges(START, lambda state: state["amount"] <= 500, {True: "take", False: "wait"})
    return builder.compile()


def desk_by_letters(state):
    letters = "".join(filter(str.isalpha, state["label"])).casefold()
    return {"billing": "billing", "delivery": "delivery"}.get(letters, "person")


TestExercises = exercise_tests(
    branching,
    right(mend_screening, screening_by_router),
    wrong(mend_screening, edited("> 500", ">= 500"), says="`actions`"),
    wrong(mend_screening, edited('add_edge("hold", END)', 'add_edge("screen", "hold")'), says="`actions`"),
    right(complete_desk_router, desk_by_letters),
    wrong(complete_desk_router, edited(".lower()", ""), says="`desk`"),
    wrong(complete_desk_router, edited('else "person"', "else label"), says="unsure"),
    wrong(complete_desk_router, lambda state: "billing", says="`desk`"),
    right(build_parcel_graph, edited(JOIN, TWO_EDGES, "['sticker']}\"]})", "['sticker']}\"]}, defer=True)")),
    wrong(build_parcel_graph, edited(JOIN, TWO_EDGES), says="ship"),
    wrong(build_parcel_graph, edited('(START, "address")', '("wrap", "address")'), says="address"),
    wrong(build_parcel_graph, edited(".upper()", ""), says="`shipped`"),
)
