import itertools
from random import Random

import pytest

from course_lib.practice import checker


@pytest.fixture(autouse=True)
def _seeded_draws(monkeypatch):
    """Where a learner gets new inputs at each check, a test gets the same series of them every time."""
    seeds = itertools.count(1)
    monkeypatch.setattr(checker, "Random", lambda seed: Random(next(seeds) if seed is None else seed))
