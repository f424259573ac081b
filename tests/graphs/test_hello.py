from langgraph.graph import START, StateGraph

from course_lib.graphs.hello import State, add_world, build_hello, say_hello


def test_each_node_returns_only_what_it_changes():
    assert say_hello({"name": "Bo", "message": "old"}) == {"message": "Bo says hello"}
    assert add_world({"name": "Bo", "message": "Hi"}) == {"message": "Hi, world!"}


def test_the_name_carries_forward_and_the_message_is_replaced():
    result = build_hello().invoke({"name": "Bo", "message": "old"})
    assert result == {"name": "Bo", "message": "Bo says hello, world!"}


def two_nodes(second):
    builder = StateGraph(State).add_node("second", second).add_node("first", say_hello)
    return builder.add_edge(START, "first").add_edge("first", "second").compile()


def test_edges_set_the_order_whichever_node_is_added_first():
    assert two_nodes(add_world).invoke({"name": "Bo"})["message"] == "Bo says hello, world!"


def test_only_what_a_node_returns_counts():
    def assign(state):
        state["message"] = "never seen"

    assert two_nodes(assign).invoke({"name": "Bo"})["message"] == "Bo says hello"


def test_a_typed_dict_checks_no_types():
    graph = StateGraph(State).add_node(add_world).add_edge(START, "add_world").compile()
    assert graph.invoke({"name": 42, "message": "Hi"})["name"] == 42
