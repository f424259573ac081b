// A run's supersteps are invisible fragments, so reveal.js alone holds the position:
// PageUp undoes PageDown, and a reload or the speaker view finds the same step.
const slides = [...document.querySelectorAll(".slides > section")];
const playerOn = (slide) => slide.querySelector(".whiteboard");

function countSteps(slide) {
  slide.querySelectorAll(".step").forEach((step) => step.remove());
  const steps = playerOn(slide).positions - 1;
  slide.insertAdjacentHTML("beforeend", '<span class="fragment step"></span>'.repeat(steps));
}

function goToStep(slide, position) {
  const earlier = slide.querySelectorAll(".fragment:not(.step)").length;
  Reveal.slide(slides.indexOf(slide), 0, earlier + position - 1);
}

function followDeck() {
  const slide = Reveal.getCurrentSlide();
  const player = playerOn(slide);
  const position = slide.querySelectorAll(".step.visible").length;
  if (player && player.position !== position) player.position = position;
}

function showFinalBoards() {
  for (const player of slides.map(playerOn)) if (player) player.position = player.positions - 1;
}

// Sets the largest scale in the range at which `isTooLarge` is false, and says whether there was one.
function shrink(element, [largest, smallest], isTooLarge) {
  for (let percent = largest; percent >= smallest; percent -= 3) {
    element.style.setProperty("--fit", percent / 100);
    if (!isTooLarge()) return true;
  }
  return false;
}

// Cells come in every length, so each slide gets the largest type that it can hold.
function fit(slide) {
  const spills = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  const isFull = () => [slide, ...slide.querySelectorAll(".body, .body pre")].some(spills);
  const headline = slide.querySelector(":is(.plays, .shows) h2");
  const hasTwoLines = () => headline.offsetHeight > 2 * parseFloat(getComputedStyle(headline).fontSize);
  if (headline) shrink(headline, [100, 76], hasTwoLines);
  // Printed columns stay aligned if they can at a readable size. Otherwise the lines wrap.
  const largest = slide.matches(".shows") && !slide.querySelector("img, .prose") ? 121 : 100;
  if (shrink(slide, [largest, 76], isFull)) return;
  slide.classList.add("wraps");
  shrink(slide, [slide.matches(".shows") ? 82 : 100, 40], isFull);
}

slides.forEach(fit);
for (const slide of slides.filter(playerOn)) {
  const player = playerOn(slide);
  player.setAttribute("presenting", "");
  player.position = 0;
  countSteps(slide);
  player.addEventListener("seek", (event) => {
    event.preventDefault();
    goToStep(slide, event.detail.position);
  });
  player.addEventListener("picked", () => {
    countSteps(slide);
    Reveal.syncFragments(slide);
    goToStep(slide, 0);
  });
}

// For ?print-pdf, reveal.js moves each slide into a page and attaches the pages a frame later.
// Printing in that frame would give one blank page, so attach them at once.
const container = document.querySelector(".slides");
new MutationObserver(() => {
  container.append(...slides.filter((slide) => !slide.isConnected).map((slide) => slide.closest(".pdf-page")));
}).observe(container, { childList: true });

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 4,
  center: false,
  controls: false,
  display: "flex",
  hash: true,
  fragmentInURL: true,
  transition: "none",
  viewDistance: slides.length,
  scrollActivationWidth: null,
  pdfSeparateFragments: false,
  pdfMaxPagesPerSlide: 1,
  plugins: [RevealNotes],
});
// Listen now: the "ready" event comes after the first slide is shown and keys are taken.
if (Reveal.isPrintView()) showFinalBoards();
else for (const change of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(change, followDeck);
