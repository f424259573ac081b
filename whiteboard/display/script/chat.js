// Messages as a chat. A tool call and its result carry the same number.

import { breakable, foldedItems, foldedText, h, tag } from "./dom.js";
import { atomOf, brief, isDict, textOf } from "./repr.js";

function drawCall(call, number, detail) {
  const args = isDict(call.args) ? Object.entries(call.args).map(([name, value]) => `${name}=${brief(value, 2000)}`) : [brief(call.args, 2000)];
  return h("div.call", h("span.pairing", number), h("span.atom", foldedText(`${call.name}(${args.join(", ")})`, detail.chars, breakable)));
}

export function drawChat(messages, detail, fresh = null) {
  // Ids may repeat from turn to turn, so a result belongs to the latest call with its id.
  const latest = new Map();
  const numbers = new Map();
  const answers = new Map();
  messages.forEach((message, index) => {
    for (const call of message.tool_calls ?? []) {
      numbers.set(call, numbers.size + 1);
      latest.set(call.id, call);
    }
    if (message.tool_call_id) answers.set(index, latest.get(message.tool_call_id));
  });

  const drawMessage = (index) => {
    const message = messages[index];
    const isFresh = fresh && index >= fresh[0] && index < fresh[1];
    if (message.$ === "remove") return h("div.message", h("span.role", "remove"), h("span.atom", atomOf(message)));
    const role = ["human", "ai", "tool", "system"].includes(message.role) ? message.role : "";
    const call = answers.get(index);
    const tool = role === "tool" && (call?.name ?? message.name);
    const text = textOf(message.content);
    const bubble = h(`div.bubble.${isFresh ? "fresh" : ""}`,
      call && h("span.pairing", numbers.get(call)),
      tool && h("span.atom.label", `${tool} → `),
      message.status === "error" && [tag("error", "bad"), " "],
      text ? foldedText(text, detail.chars) : !message.tool_calls?.length && h("i.faint", "empty"),
      (message.tool_calls ?? []).map((each) => drawCall(each, numbers.get(each), detail)));
    return h(`div.message.${role}`, h("span.role", isFresh && "+ ", message.role), bubble);
  };

  const to = fresh && fresh[1] > 0 ? fresh[1] : messages.length;
  const from = Math.max(0, to - detail.messages);
  return h("div.chat", foldedItems(messages.length, from, from + detail.messages, drawMessage));
}
