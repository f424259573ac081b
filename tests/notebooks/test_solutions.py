import pytest

from course_lib.publish.execute import execute
from course_lib.publish.notebooks import course_metadata, course_notebooks, read
from course_lib.publish.sources import copy_in


def words(cell):
    return "".join(
        out.get("text") or out.get("data", {}).get("text/plain", "") for out in cell.get("outputs", [])
    )


@pytest.mark.parametrize("path", course_notebooks(), ids=lambda path: path.stem)
def test_pasted_solutions_pass_and_disturb_no_other_cell(path):
    notebook = read(path)
    copy_in(path, notebook, solved=True)
    for saved, cell in zip(read(path).cells, execute(path, notebook).cells, strict=True):
        if "exercise" in course_metadata(cell):
            assert words(cell).startswith("Passed"), words(cell)
        elif "nbval-ignore-output" not in cell.metadata.get("tags", []):
            assert words(cell) == words(saved)
