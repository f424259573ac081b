// Where the graph goes, and how large it is drawn.

import { SMALLEST_SCALE } from "./graph.js";
import { isChat, isShort } from "./repr.js";

export const PHONE = 560; // pixels
export const NARROW = 720; // pixels, below which the graph, the cards and the board stack

// Where the graph goes, which of its two layouts is used, and how large it is drawn.
// The room is the same for every step, so that the graph does not jump about.
// `peer` holds the layouts of a graph shown next to this one, which gets the same direction and size.
export function arrange(layouts, { width, height, presenting }, peer = layouts) {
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
export function isSparse(timeline) {
  const light = (frame) => {
    const values = [...timeline.boards(frame).after.values()];
    return (frame.step?.tasks.length ?? 0) <= 2 && values.length <= 4 && !values.some(isChat) && isShort(values, 120);
  };
  return timeline.last <= 12 && timeline.frames.every(light);
}
