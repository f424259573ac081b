// A card for each node that ran: what it was sent, what it returned, and what else it did.

import { FULL_DETAIL } from "./detail.js";
import { attrs, breakable, button, foldedItems, foldedText, h, icon, keyName, nameOf, present, tag } from "./dom.js";
import { TASK_BADGES } from "./graph.js";
import { errorLine, isChat, isDict, isMessage, summary } from "./repr.js";
import { drawValue } from "./values.js";

function drawModelCalls(node, calls) {
  const whole = { ...FULL_DETAIL, chars: 1200, messages: 12 };
  return calls.map((call, n) => {
    const tokens = present([call.tokens_in >= 0 && `${call.tokens_in} tokens in`, call.tokens_out >= 0 && `${call.tokens_out} out`]);
    const title = `${node} called ${call.model}${calls.length > 1 ? ` (${n + 1} of ${calls.length})` : ""}`;
    return h("section",
      h("p", h("b", title), " ", h("span.faint", tokens.join(", ") || "tokens not reported")),
      h("div.heading", "Prompt"), drawValue(call.prompt, whole),
      "reply" in call && [h("div.heading", "Reply"), drawValue(call.reply, whole)],
      call.error && h("p.bad", errorLine(call.error)));
  });
}

function drawCard(task, title, { host, enter, secret }, detail) {
  const width = Math.max(Math.min(detail.chars, detail.cardChars), 12);
  const small = { ...detail, chars: width, items: 0 };
  const value = (it) => (isChat(it) || isMessage(it) ? h("span", summary(it, width)) : drawValue(it, small));
  const fact = (label, content, kind = "") => h(`div.fact.${kind}`, h("span.faint", label), " ", content);
  const pair = (kind) => ([key, it]) => h(`div.write.${kind}`, attrs({ "data-key": key }), h("span.key", keyName(key)), " ", value(it));
  const listed = (label, names, kind) => names?.length > 0 && fact(label, h("span.atom", foldedText(names.map(nameOf).join(", "), width)), kind);
  const silent = task.status === "done" && !task.writes?.length && !task.dropped && !("returned" in task);
  const calls = task.calls ?? [];
  const models = [...new Set(calls.map((call) => call.model))].join(", ");
  const badge = TASK_BADGES[task.status];

  return h(`div.card.${task.status}`,
    h("div.title", h("b", breakable(title)), badge && tag(badge, { failed: "bad", paused: "warn" }[task.status])),
    "input" in task && fact("given", value(task.input)),
    task.resumed && h("div.faint", "ran again from its first line"),
    (task.retries ?? []).slice(-detail.cards).map((error) => fact("retried after", foldedText(errorLine(error), width), "warn")),
    detail.cardChars > 0 ? (task.writes ?? []).map(pair("")) : listed("wrote", task.writes?.map(([key]) => key)),
    (task.dropped ?? []).map(pair("dropped")),
    "returned" in task && fact(task.to_parent ? "for the parent" : "returned", value(task.returned)),
    silent && h("i.faint", "no update"),
    listed("changed in place", task.mutated, "warn"),
    listed("set on its own copy", task.assigned, "warn"),
    listed("chose what is no node:", task.lost, "warn"),
    (task.interrupts ?? []).map((it) => fact("asks", value(it), "warn")),
    task.error && h("div.fact.bad", foldedText(errorLine(task.error), width)),
    !secret && listed(task.to_parent ? "goto, in the parent," : "goto", task.goto),
    !secret && (task.routes ?? []).map((route) => listed(`${route.router} chose`, route.chose)),
    !secret && calls.length > 0 && button("link", () => host.openSheet("Model calls", () => drawModelCalls(task.node, calls)),
      calls.length > 1 ? `${calls.length} calls to ${models}` : `call to ${models}`),
    task.inner && button("link", () => enter(task, title), icon("enter"), `Step inside ${title}`));
}

function drawOpening({ value, kind, routes, lost, calls }, context, detail) {
  if (value === undefined || value === null) return null;
  const update = kind === "input" && isDict(value) && Object.keys(value).length > 0;
  const content = update ? { writes: Object.entries(value) } : { input: value };
  return drawCard({ status: "given", node: "The router on START", routes, lost, calls, ...content }, kind, context, detail);
}

function drawUpdates(step, context, detail) {
  // Those that did not simply finish must not be the ones folded away.
  const troubled = (tasks) => Number(tasks.some((task) => task.status === "failed" || task.status === "paused"));
  const groups = Map.groupBy(step.tasks, (task) => task.node);
  const drawGroup = ([node, tasks]) => {
    const numbered = tasks.map((task, n) => ({ task, title: tasks.length > 1 ? `${node} ${n + 1}` : node }));
    if (tasks.length > detail.cards) numbered.sort((one, other) => troubled([other.task]) - troubled([one.task]));
    const card = (n) => drawCard(numbered[n].task, numbered[n].title, context, detail);
    return foldedItems(tasks.length, 0, detail.cards, card, ` of ${node}`);
  };
  const all = [...groups].sort(([, one], [, other]) => troubled(other) - troubled(one));
  return foldedItems(all.length, 0, detail.cards * 2, (n) => drawGroup(all[n]));
}

export function drawCards(frame, context, detail) {
  const given = frame.opens && drawOpening(frame.run.opening, context, detail);
  if (!frame.step) return [h("div.heading", "Given"), given || h("i.faint", "no new input")];
  return [given && [h("div.heading", "Given"), given], h("div.heading", `Step ${frame.number}: updates`), drawUpdates(frame.step, context, detail)];
}
