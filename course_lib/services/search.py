"""Web search: the sample pages in data/web, or DuckDuckGo when COURSE_SEARCH says so."""

from pathlib import Path
from typing import Protocol

from course_lib import settings
from course_lib.settings import SetupError


class Search(Protocol):
    def __call__(self, query: str, max_results: int = 3) -> list[dict[str, str]]:
        """The best pages first, each with a "title", a "url" and its "content". Empty if none fits."""


def get_search(folder: str | Path = settings.DATA / "web") -> Search:
    """The search that the settings choose. Offline, it ranks the pages in `folder`."""
    chosen = settings.current().search.lower()
    if chosen in ("", "offline"):
        from course_lib.services.offline_search import OfflineSearch

        return OfflineSearch(Path(folder))
    if chosen in ("duckduckgo", "ddgs", "ddg"):
        from course_lib.services.duckduckgo import DuckDuckGoSearch

        return DuckDuckGoSearch()
    raise SetupError("COURSE_SEARCH takes duckduckgo. Leave it empty for the offline pages.")
