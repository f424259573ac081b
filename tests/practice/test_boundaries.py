"""Every boundary in every solution is tried: move it by one, and a case of the exercise must notice."""

import ast
from collections.abc import Iterator

from course_lib.practice.cells import cell
from course_lib.practice.judge import differences
from tests.practice.answers import each_exercise, expected_runs

NEIGHBOUR = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def near_misses(node) -> Iterator[None]:
    """Changes the node in place, in one way after another, and then puts it back."""
    if isinstance(node, ast.Compare):
        for at, operator in enumerate(node.ops):
            if type(operator) in NEIGHBOUR:
                node.ops[at] = NEIGHBOUR[type(operator)]()
                yield
                node.ops[at] = operator
    match node:
        case ast.Compare(left=left, comparators=right):
            limits = [left, *right]
        case ast.BinOp(right=right):
            limits = [right]
        case ast.keyword(value=value):
            limits = [value]
        case ast.Call(func=ast.Name("min" | "max" | "range"), args=args):
            limits = [arg for arg in args if ast.unparse(arg) != "0"]  # a floor, which no task states
        case _:
            limits = []
    for limit in limits:
        if isinstance(limit, ast.Constant) and type(limit.value) is int:
            for step in (1, -1):
                limit.value += step
                yield
                limit.value -= step


def is_noticed(exercise, code):
    namespace = {"__name__": "__main__"}
    *body, check = code.body
    try:
        exec(compile(ast.Module(body, []), "<cell>", "exec"), namespace)
        answer = eval(ast.unparse(check.value.args[1]), namespace)
        return any(
            differences(exercise, mine, right)
            for case, runs in zip(exercise.cases, expected_runs(exercise), strict=True)
            for mine, right in zip(exercise.play(answer, case, len(runs[-1].steps) + 5), runs, strict=False)
        )
    except ValueError:  # a library refused the number
        return True


@each_exercise
def test_a_solution_that_is_off_by_one_does_not_pass(exercise):
    code = ast.parse(cell(exercise.solved, exercise.name))
    missed = [
        ast.unparse(node)
        for node in ast.walk(code)
        for _ in near_misses(node)
        if not is_noticed(exercise, code)
    ]
    assert not missed, "Add a case on the boundary, and one just past it."
