"""Web search through DuckDuckGo, with the ddgs package."""

from typing import Any

from course_lib.settings import SetupError

try:
    from ddgs.engines.duckduckgo import Duckduckgo
    from ddgs.exceptions import DDGSException
except ImportError:
    raise SetupError("COURSE_SEARCH=duckduckgo needs the ddgs package. Run `pip install ddgs`.") from None

_OR_OFFLINE = "or empty COURSE_SEARCH to use the offline pages."


class _Engine(Duckduckgo):
    """`DDGS.text` reports a refusal as "No results found". A researcher must not take one for the other."""

    def request(self, *args: Any, **kwargs: Any) -> str:
        response = self.http_client.request(*args, **kwargs)
        if response.status_code in (202, 403, 418, 429):
            raise SetupError(f"DuckDuckGo is rate-limiting your searches. Wait a minute, {_OR_OFFLINE}")
        if response.status_code != 200:
            raise SetupError(
                f"DuckDuckGo answered with HTTP {response.status_code}. Try later, {_OR_OFFLINE}"
            )
        return response.text


class DuckDuckGoSearch:
    def __repr__(self) -> str:
        return "DuckDuckGoSearch()"

    def __call__(self, query: str, max_results: int = 3) -> list[dict[str, str]]:
        if not query.strip():
            return []
        try:
            results = _Engine(timeout=10).search(query) or []
        except DDGSException:
            raise SetupError(f"DuckDuckGo cannot be reached. Check your connection, {_OR_OFFLINE}") from None
        pages = [{"title": hit.title, "url": hit.href, "content": hit.body} for hit in results if hit.href]
        return pages[: max(max_results, 0)]
