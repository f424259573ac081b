// How much is shown before things fold. A notebook uses the first look and scrolls. A slide cannot
// scroll: it takes the first look with which everything fits, and then gives back what it can.
//   chars, items, messages, cards, notice: how many show     cardChars: the same for a value on a card
//   quiet: the limits for untouched keys                     resting: how many of those keys get a row
//   sums: whether a merge shows its parts                    small: smaller type

const LOOKS = [
  { chars: 260, items: 8, messages: 8, cards: 4, cardChars: 90, notice: 900, quiet: { chars: 160, items: 4 } },
  { chars: 200, items: 5, messages: 6, cards: 3, cardChars: 48, notice: 600, quiet: { chars: 80, items: 0 } },
  { chars: 200, items: 4, messages: 5, cards: 3, cardChars: 36, notice: 500, quiet: { chars: 44, items: 0, messages: 3 }, small: true },
  { chars: 140, items: 3, messages: 4, cards: 2, cardChars: 24, notice: 400, small: true, resting: 4 },
  { chars: 110, items: 3, messages: 3, cards: 2, cardChars: 24, notice: 400, small: true, resting: 2, sums: false },
  { chars: 80, items: 2, messages: 2, cards: 2, cardChars: 0, notice: 320, small: true, resting: 0, sums: false },
  { chars: 44, items: 0, messages: 1, cards: 1, cardChars: 0, notice: 200, small: true, resting: 0, sums: false },
  { chars: 20, items: 0, messages: 1, cards: 1, cardChars: 0, notice: 90, small: true, resting: 0, sums: false },
].map((look) => ({ sums: true, resting: Infinity, quiet: { chars: 26, items: 0, messages: 2 }, ...look }));

// What a board gets back when there is room, most useful first.
const LOOSENINGS = {
  chars: [110, 200],
  messages: [2, 3, 4, 5, 6],
  items: [2, 3],
  resting: [1, 2, 3, 4, 6, 8, 10, Infinity],
  sums: [true],
};

// Draws the roomiest look for which `tooLarge` is false, and returns it.
function tighten(draw, tooLarge, from = 0) {
  return LOOKS.slice(from).find((look) => (draw(look), !tooLarge())) ?? LOOKS.at(-1);
}

function loosen(look, draw, tooLarge) {
  for (const [name, values] of Object.entries(LOOSENINGS)) {
    for (const value of values.filter((it) => it > look[name])) {
      draw({ ...look, [name]: value });
      if (tooLarge()) break;
      look = { ...look, [name]: value };
    }
  }
  draw(look);
}

const NARROW = 720; // pixels, below which the graph, the cards and the board stack
const overflows = (element) => element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;

// Where the graph goes, which of its two layouts is used, and how large it is drawn.
// The room is the same for every step, so that the graph does not jump about.
// `peer` holds the layouts of a graph shown next to this one, which gets the same direction and size.
function arrange(layouts, { width, height, presenting }, peer = layouts) {
  const narrow = width < NARROW;
  const option = (place, way, across, down) => {
    const [wide, tall] = ["width", "height"].map((side) => Math.max(layouts[way][side], peer[way][side]));
    return { place, layout: layouts[way], tall, fit: Math.min(across / wide, down / tall, presenting && !narrow ? 1.6 : 1.15) };
  };
  const band = presenting ? height * (narrow ? 0.42 : 0.36) : 300;
  const above = option("above", 0, width - 8, band);
  const upright = narrow
    ? option("above", 1, width - 8, presenting ? band : 400)
    : option("beside", 1, width * 0.37, presenting ? height - 8 : 520);
  const corners = presenting && !narrow ? [0, 1].map((way) => option("corner", way, width * 0.52, height * 0.62)) : [];
  const goodEnough = presenting ? [upright, above].find((it) => !narrow && it.fit >= 1.05) : above.fit >= (narrow ? 0.75 : 0.9) && above;
  const chosen = goodEnough || [above, upright, ...corners].reduce((best, it) => (it.fit > best.fit ? it : best));
  // A somewhat smaller graph is better than one that scrolls, above all on a slide.
  const scrolls = chosen.fit < (presenting ? 0.5 : 0.72);
  return { ...chosen, scrolls, scale: scrolls ? SMALLEST_SCALE : chosen.fit };
}

// A run that never has much on its board can use larger type on a slide.
function isSparse(timeline) {
  const light = (frame) => {
    const values = [...timeline.boards(frame).after.values()];
    return (frame.step?.tasks.length ?? 0) <= 2 && values.length <= 4 && !values.some(isChat) && isShort(values, 120);
  };
  return timeline.last <= 12 && timeline.frames.every(light);
}
