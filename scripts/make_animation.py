"""Films the real player on lesson 3's graph, for the README.

    python scripts/make_animation.py [--out docs/player.gif] [--chromium PATH]

The page's animations are paused and wound forward frame by frame, so a slow machine makes the same film.
"""

import argparse
import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from course_lib.graphs.faq_retry import build_faq_retry
from course_lib.services.shop import reword, search_faq
from whiteboard import record

WIDTH = 880
FRAME, MOVING, RESTING = 60, 1560, 1500  # milliseconds
STEP = """(player, position) => {
  player.position = position;
  window.film = player.shadowRoot.getAnimations();
  for (const animation of film) animation.pause();
}"""
WIND = "(time) => { for (const animation of film) animation.currentTime = time; }"
HEIGHT = "(player, position) => { player.position = position; return player.offsetHeight; }"


def film(page: Page, steps: int) -> list[tuple[Image.Image, int]]:
    """Each frame, and how long it stays."""
    player = page.locator(".whiteboard")
    height = max(player.evaluate(HEIGHT, position) for position in range(steps, -1, -1))
    player.locator(".frame").evaluate("(frame, height) => { frame.style.height = `${height}px`; }", height)

    def shot() -> Image.Image:
        return Image.open(io.BytesIO(page.screenshot(clip=player.bounding_box()))).convert("RGB")

    frames = [(shot(), RESTING)]
    for position in range(1, steps + 1):
        player.evaluate(STEP, position)
        for time in range(0, MOVING + 1, FRAME):
            page.evaluate(WIND, time)
            frames.append((shot(), FRAME if time < MOVING else RESTING * (2 if position == steps else 1)))
    return frames


def save_gif(frames: list[tuple[Image.Image, int]], path: Path) -> None:
    # One palette for the whole film lets each frame store only what changed.
    samples = [image for image, _ in frames[::13]]
    sheet = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for index, image in enumerate(samples):
        sheet.paste(image, (0, index * image.height))
    palette = sheet.quantize(160, method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image, _ in frames)
    first.save(path, save_all=True, append_images=rest, duration=[stay for _, stay in frames], loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "player.gif")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="the browser's executable")
    arguments = parser.parse_args()
    trace = record(build_faq_retry(search_faq, reword), {"question": "Can I get my money back?"})

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        trace.save(Path(folder, "trace.html"))
        browser = playwright.chromium.launch(executable_path=arguments.chromium)
        page = browser.new_page(viewport={"width": WIDTH, "height": 900})
        page.goto(Path(folder, "trace.html").as_uri())
        page.add_style_tag(content="body { padding: 0; }")
        frames = film(page, len(trace.steps))
    save_gif(frames, arguments.out)
    print(f"Wrote {arguments.out}: {len(frames)} frames, {arguments.out.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
