import nbformat

from course_lib.publish.execute import execute
from course_lib.settings import NOTEBOOKS

PATH = NOTEBOOKS / "projects" / "crop_advisor.ipynb"


def printed(notebook):
    """What each cell printed: the receipts, the ledger, the history and the Store among it."""
    return ["".join(output.get("text", "") for output in cell.get("outputs", [])) for cell in notebook.cells]


def test_on_postgresql_the_notebook_prints_the_same_twice_in_a_row(database_url):
    committed = [text for text in printed(nbformat.read(PATH, 4)) if text]
    assert any("The new process says: Ordered" in text for text in committed)
    for _ in range(2):
        assert [text for text in printed(execute(PATH, defaults=False)) if text] == committed
