// A trace's values, written as Python writes them. `look` says how much shows before a value folds.

const isDict = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !value.$;
const isMessage = (value) => value?.$ === "message" || value?.$ === "remove";
const isChat = (value) => Array.isArray(value) && value.length > 0 && isMessage(value[0]) && value.every(isMessage);

function textOf(content) {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return brief(content, 2000);
  return content.map((block) => (typeof block === "string" ? block : block?.text ?? `[${block?.type ?? "block"}]`)).join("");
}

// A container as brackets and entries; entry(n) gives [label, value]. Null for anything else.
function partsOf(value) {
  if (value === null || typeof value !== "object") return null;
  const listed = (open, close, items) => ({ open, close, count: items.length, entry: (n) => ["", items[n]] });
  const named = (open, close, fields, label) => {
    const names = Object.keys(fields);
    return { open, close, count: names.length, entry: (n) => [label(names[n]), fields[names[n]]] };
  };
  if (Array.isArray(value)) return listed("[", "]", value);
  switch (value.$) {
    case undefined: return named("{", "}", value, (name) => `${JSON.stringify(name)}: `);
    case "record": return named(`${value.type}(`, ")", value.fields, (name) => `${name}=`);
    case "tuple": return listed("(", value.items.length === 1 ? ",)" : ")", value.items);
    case "set": return value.items.length ? listed("{", "}", value.items) : listed("set(", ")", []);
    case "overwrite": return listed("Overwrite(", ")", [value.value]);
    case "map": {
      const entry = (n) => [`${brief(value.items[n][0], 60)}: `, value.items[n][1]];
      return { open: "{", close: "}", count: value.items.length, entry };
    }
    default: return null;
  }
}

const quoted = (text) => (text.includes('"') && !/['\\\n]/.test(text) ? `'${text}'` : JSON.stringify(text));

function atomOf(value, limit) {
  if (value === null || value === undefined) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") return String(value);
  if (typeof value === "string") return quoted(value.slice(0, Math.max(0, limit + 1)));
  if (value.$ === "remove") return `RemoveMessage(${brief(value.id, 24)})`;
  if (value.$ === "cycle") return `<this same ${value.type}>`;
  if (value.$ === "cut") return `${brief(value.value, limit)} (${value.text})`;
  if (value.$ !== "message") return String(value.text);
  const calls = (value.tool_calls ?? []).map((call) => call.name).join(", ");
  return `${value.role}: ${calls ? `calls ${calls}` : atomOf(textOf(value.content), limit)}`;
}

// One line of at most `limit` characters. It never walks more of the value than it shows.
function brief(value, limit) {
  const parts = partsOf(value);
  let text = parts ? parts.open : atomOf(value, limit);
  for (let n = 0; parts && n < parts.count && text.length <= limit; n++) {
    const [label, item] = parts.entry(n);
    text += (n ? ", " : "") + label + brief(item, limit - text.length + 1);
  }
  if (parts) text += parts.close;
  return text.length > limit ? `${text.slice(0, Math.max(0, limit - 1))}…` : text;
}

const isShort = (value, limit) => brief(value, limit + 1).length <= limit;

// A container reads better on a line than as a list if it is short, has one item, or has only small ones.
function isInline(value, parts, look) {
  if (!isShort(value, look.chars)) return false;
  return parts.count === 1 || isShort(value, 72) || isShort(value, 16 * parts.count);
}

// `fresh` is the range of a list's items that this step brought, as [from, to].
function drawValue(value, look, fresh = null, depth = 0) {
  if (typeof value === "string") return h("span.text", '"', foldedText(value, look.chars), '"');
  if (isChat(value) || isMessage(value)) return drawChat([value].flat(), look, fresh);
  if (value?.$ === "cut") return h("span", drawValue(value.value, look), " ", tag(value.text, "warn"));
  const parts = partsOf(value);
  if (!parts) return h("span", foldedText(atomOf(value, look.chars), look.chars));

  const isFresh = (n) => (fresh && n >= fresh[0] && n < fresh[1] ? "fresh" : "");
  if (!parts.count || isInline(value, parts, look)) {
    const entries = Array.from({ length: parts.count }, (_, n) => {
      const [label, item] = parts.entry(n);
      return [n > 0 && ", ", h(`span.${isFresh(n)}`, label, brief(item, look.chars))];
    });
    return h("span.inline", parts.open, entries, parts.close);
  }
  if (depth > 0 || look.items === 0) {
    const width = Math.min(look.chars, 110);
    const grown = fresh?.[0] > 0 && fresh[1] > fresh[0];
    const line = grown
      ? h("span.inline", `[${fresh[0]} earlier, `, h("span.fresh", brief(value.slice(...fresh), width).slice(1).replace(/[…\]]$/, "")))
      : h("span", brief(value, width).replace(/…$/, ""));
    const more = unfold("…", () => refill(line, drawValue(value, LOOKS[0], fresh)));
    more.ariaLabel = "Show the whole value";
    return h("span", line, (grown || !isShort(value, width)) && more);
  }
  const from = fresh ? clamp(fresh[1] - look.items, 0, parts.count) : 0;
  const inner = { ...look, chars: Math.max(36, Math.round(look.chars / 2)) };
  const entry = (n) => {
    const [label, item] = parts.entry(n);
    return h(`div.item.${isFresh(n)}`, label && h("span.label", label), drawValue(item, inner, null, 1));
  };
  const kind = { "[": "list", "{": value.$ === "set" ? "set" : "dict", "(": "tuple" }[parts.open];
  const heading = kind ? `${kind} of ${parts.count.toLocaleString("en")}` : parts.open.slice(0, -1);
  return h("div.items", h("span.kind", heading), foldedItems(parts.count, from, from + look.items, entry));
}
