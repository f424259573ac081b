// How much is shown before things fold. A notebook uses the first look and scrolls;
// a slide cannot scroll, so it takes the first look with which everything fits.

const LOOKS = [
  { chars: 260, items: 8, messages: 8, cards: 4, cardChars: 90, notice: 900, quiet: { chars: 160, items: 4 } },
  { chars: 200, items: 5, messages: 6, cards: 3, cardChars: 48, notice: 600, quiet: { chars: 80, items: 0 } },
  { chars: 200, items: 4, messages: 5, cards: 3, cardChars: 36, notice: 500, quiet: { chars: 44, items: 0, messages: 3 }, small: true },
  { chars: 140, items: 3, messages: 4, cards: 2, cardChars: 24, notice: 400, quiet: { chars: 28, items: 0, messages: 2 }, small: true, resting: "set" },
  { chars: 110, items: 3, messages: 4, cards: 2, cardChars: 24, notice: 400, quiet: { chars: 24, items: 0, messages: 1 }, small: true, resting: "set", sums: false },
  { chars: 110, items: 2, messages: 3, cards: 2, cardChars: 0, notice: 320, small: true, resting: "names", sums: false },
  { chars: 50, items: 0, messages: 2, cards: 1, cardChars: 0, notice: 200, small: true, resting: "names", sums: false },
  { chars: 20, items: 0, messages: 1, cards: 1, cardChars: 0, notice: 90, small: true, resting: "names", sums: false },
].map((look) => ({ sums: true, ...look }));

const NARROW = 720; // pixels, below which the graph, the cards and the board stack
const overflows = (element) => element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;

// Where the graph goes, which of its two layouts is used, and how large it is drawn.
// The room is the same for every step, so that the graph does not jump about.
function arrange(layouts, { width, height, presenting }) {
  const option = (place, layout, across, down) => {
    const fit = Math.min(across / layout.width, down / layout.height, presenting ? 1.6 : 1.15);
    return { place, layout, fit };
  };
  const narrow = width < NARROW;
  const band = presenting ? height * (narrow ? 0.42 : 0.36) : 300;
  const above = option("above", layouts[0], width - 8, band);
  const upright = narrow
    ? option("above", layouts[1], width - 8, presenting ? band : 400)
    : option("beside", layouts[1], width * 0.37, presenting ? height - 8 : 520);
  const goodEnough = presenting ? !narrow && upright.fit >= 1.1 && upright : above.fit >= (narrow ? 0.75 : 0.9) && above;
  const chosen = goodEnough || (upright.fit > above.fit ? upright : above);
  // On a slide a somewhat smaller graph is better than one that scrolls.
  const smallest = presenting && chosen.fit >= 0.5 ? 0.5 : narrow ? 0.7 : SMALLEST_SCALE;
  return { ...chosen, scale: Math.max(chosen.fit, smallest), scrolls: chosen.fit < smallest };
}
