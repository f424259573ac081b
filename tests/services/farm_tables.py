"""A copy of the sample farm to edit."""

import re
import shutil
from pathlib import Path

from course_lib.services.farm import Farm
from course_lib.settings import DATA


def edited_farm(table, pattern, replacement):
    shutil.copytree(DATA / "farm", "farm")
    path = Path("farm", f"{table}.csv")
    text, changes = re.subn(pattern, replacement, path.read_text(encoding="utf-8"))
    assert changes
    path.write_text(text, encoding="utf-8")
    return Farm("farm")
