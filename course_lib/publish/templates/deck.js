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

// Type shrinks until the slide holds it; an instructor's own cells may be any length.
function fit(slide) {
  const boxes = [slide, ...slide.querySelectorAll(".body, .body > pre, .prose pre")];
  const spills = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  for (let percent = 97; percent >= 40 && boxes.some(spills); percent -= 3) {
    slide.style.setProperty("--fit", percent / 100);
  }
}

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

// Typing an answer or choosing a run is not a command to the deck, but the clicker's keys always are.
const isForDeck = (event) => event.key.startsWith("Page") || !event.composedPath()[0].matches?.("input, select, textarea");

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 4,
  center: false,
  controls: false,
  display: "flex",
  hash: true,
  transition: "none",
  viewDistance: slides.length,
  scrollActivationWidth: null,
  pdfSeparateFragments: false,
  pdfMaxPagesPerSlide: 1,
  keyboardCondition: isForDeck,
  plugins: [RevealNotes],
}).then(() => {
  slides.forEach(fit);
  if (Reveal.isPrintView()) return showFinalBoards();
  for (const change of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(change, followDeck);
  followDeck();
});
