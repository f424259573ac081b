"""Time indexing at two sizes, in memory or in the database that COURSE_DATABASE_URL names.

The text is made of words drawn at random from the course's own documents.
"""

import argparse
import random
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from course_lib import settings
from course_lib.models import get_embeddings
from course_lib.services.retrieval import open_index

SECTIONS_A_FILE = 10


def write_documents(folder: Path, chunks: int) -> None:
    pages = sorted(settings.DATA.rglob("*.md"))
    words = re.findall(r"[a-z]+", " ".join(settings.read_text(page) for page in pages).lower())
    draw = random.Random(chunks)
    for number in range(chunks // SECTIONS_A_FILE):
        sections = (
            f"# {' '.join(draw.choices(words, k=3))}\n\n{' '.join(draw.choices(words, k=110))}"
            for _ in range(SECTIONS_A_FILE)
        )
        (folder / f"{number}.md").write_text("\n\n".join(sections), encoding="utf-8")


def measure(chunks: int) -> float:
    """Prints a row, and returns the seconds a chunk."""
    index = open_index("benchmark", get_embeddings())
    with TemporaryDirectory() as folder, TemporaryDirectory() as empty:
        write_documents(Path(folder), chunks)
        times = [time.perf_counter()]
        for _ in range(2):
            report = index.sync(folder)
            times.append(time.perf_counter())
        index.sync(empty)  # leaves no rows in the database
    first, again = times[1] - times[0], times[2] - times[1]
    print(f"{type(index).__name__}: {report.chunks:,} chunks in {first:.1f} s; unchanged in {again:.1f} s")
    return first / report.chunks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, default=5000, help="the smaller size (default: %(default)s)")
    chunks = max(parser.parse_args().chunks, SECTIONS_A_FILE)
    small, large = measure(chunks), measure(4 * chunks)
    print(f"At four times the size, a chunk takes {large / small:.2f} times as long (1.00 is linear).")


if __name__ == "__main__":
    main()
