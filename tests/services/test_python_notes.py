import pytest

from course_lib.services.python_notes import find_note


@pytest.mark.parametrize(
    ("snippet", "line", "says"),
    [
        ("def best(rows):\n    return rows.sort(key=len)", "return rows.sort(key=len)", "in place"),
        ("Why is `kept = seen.append(3)` empty?", "kept = seen.append(3)", "in place"),
        ("What is wrong with def log(line, lines=[])?", "def log(line, lines=[])", "shared"),
        ("a = [1]\r\nb = a\r\nb.append(2)", "b = a", "does not copy"),
        ("name = 'x'\nname.upper()\nprint(name)", "name.upper()", "immutable"),
        ("try:\n    go()\nexcept:\n    pass", "except:", "catches everything"),
        ("class Cart:\n    items = []", "items = []", "all instances"),
        ("if ready\n    go()", "if ready", "colon"),
        ("rows = map(str, data)\nlist(rows)\nlist(rows)", "rows = map(str, data)", "only once"),
        ("print(scores[len(scores)])", "print(scores[len(scores)])", "IndexError"),
    ],
)
def test_it_points_at_the_line(snippet, line, says):
    pointer, note = find_note(snippet).split("\n")
    assert pointer == f"Suspect line: `{line}`"
    assert says in note


@pytest.mark.parametrize(
    "snippet",
    [
        "rows.sort()\nreturn rows",
        "def log(line, lines=None):\n    return lines",
        "if x is None:\n    go()",
        "for n in numbers[:]:\n    numbers.remove(n)",
        "grid = [[0] * 3 for _ in range(3)]",
        "fs = [lambda i=i: i for i in range(3)]",
        "a = [1]\nb = a.copy()\nb.append(2)",
        "n = 0\ndef up():\n    global n\n    n += 1",
        "age = int(input())\nif age > 3:\n    go()",
    ],
)
def test_sound_code_is_not_blamed(snippet):
    assert "Suspect line" not in find_note(snippet)


@pytest.mark.parametrize("question", ["", "Who wrote Hamlet?", "How do I reverse a string in Java?"])
def test_no_note_is_better_than_a_wrong_one(question):
    assert find_note(question) == ""


def test_a_new_note_is_found(tmp_path):
    notes = tmp_path / "notes.toml"
    notes.write_text("[exit]\ncode = ['quit\\(\\)']\nabout = 'leave program'\ntext = 'Use sys.exit.'")
    assert find_note("How do I leave a program?", notes) == "Use sys.exit."
    assert find_note("quit()", notes) == "Suspect line: `quit()`\nUse sys.exit."
