from course_lib.graphs.hello import add_world, build_hello, say_hello


def test_each_node_returns_only_what_it_changes():
    assert say_hello({"name": "Bo", "message": "old"}) == {"message": "Bo says hello"}
    assert add_world({"name": "Bo", "message": "Hi"}) == {"message": "Hi, world!"}


def test_the_name_carries_forward_and_the_message_is_replaced():
    result = build_hello().invoke({"name": "Bo", "message": "old"})
    assert result == {"name": "Bo", "message": "Bo says hello, world!"}
