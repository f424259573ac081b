// What a frame has to say beyond its sentence: how a run ended, findings, and what went unseen.

import { foldedItems, foldedText, h, icon, plural, present, prose } from "./dom.js";
import { errorLine } from "./repr.js";

export function notice(kind, label, text, detail, ...more) {
  const words = h("div", label && h("b", `${label} `), foldedText(text, detail.notice, prose), more);
  return h(`div.notice.${kind}`, icon(kind), words);
}

function drawEnding(run, detail) {
  const { status, say, error } = run.ending;
  const unsaid = error?.text && !say.includes(error.text);
  const exception = unsaid && h("div.atom.exception", foldedText(errorLine(error), Math.round(detail.notice / 2)));
  return notice(status, "", say, detail, exception);
}

export function drawNotices(frame, detail) {
  const unseen = [...(frame.step?.unseen ?? []), ...((frame.ends && frame.run.unseen) || [])];
  const finding = (n) => {
    const { level, text } = frame.findings[n];
    return notice(level, level === "mistake" ? "Mistake." : "Note.", text, detail);
  };
  return [
    frame.ends && drawEnding(frame.run, detail),
    frame.later.map((run) => [notice("enter", "", run.opening.say, detail), drawEnding(run, detail)]),
    foldedItems(frame.findings.length, 0, detail.cards, finding, " to read"),
    unseen.map((text) => notice("note", "Not seen.", text, detail)),
  ];
}

export function usageLine({ calls, tokens, models }) {
  return calls ? present([plural(calls, "model call"), tokens > 0 && plural(tokens, "token"), models.join(", ")]).join(" · ") : "";
}
