// What a frame has to say beyond its sentence: how a run ended, findings, and what went unseen.

function notice(kind, label, text, look, ...more) {
  const words = h("div", label && h("b", `${label} `), foldedText(text, look.notice, prose), more);
  return h(`div.notice.${kind}`, icon(kind), words);
}

function drawEnding(run, look) {
  const { status, say, error } = run.ending;
  const unsaid = error?.text && !say.includes(error.text);
  const exception = unsaid && h("div.atom.exception", foldedText(errorLine(error), Math.round(look.notice / 2)));
  return notice(status, "", say, look, exception);
}

function drawNotices(frame, look) {
  const unseen = [...(frame.step?.unseen ?? []), ...((frame.ends && frame.run.unseen) || [])];
  const finding = (n) => {
    const { level, text } = frame.findings[n];
    return notice(level, level === "mistake" ? "Mistake." : "Note.", text, look);
  };
  return [
    frame.ends && drawEnding(frame.run, look),
    frame.later.map((run) => [notice("enter", "", run.opening.say, look), drawEnding(run, look)]),
    foldedItems(frame.findings.length, 0, look.cards, finding, " to read"),
    unseen.map((text) => notice("note", "Not seen.", text, look)),
  ];
}

function usageLine({ calls, tokens, models }) {
  return calls ? present([plural(calls, "model call"), tokens > 0 && plural(tokens, "token"), models.join(", ")]).join(" · ") : "";
}
