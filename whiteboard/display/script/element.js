// The custom element. It owns the position, the keys and the room; a view draws what is at a position.
// A view has a `root`, a `count` of positions and `draw(position, moving)`. For the bar it has either a
// `title`, or `counter(position)` and `marks(position)`. It may also have a `start` and a `limit`.

const VIEWS = { player: Player, prediction: Prediction, pair: Pair, quiz: Quiz, picture: Picture, text: Words };
const MOVES = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1, Home: -Infinity, End: Infinity };
const CLICKER_MOVES = { ...MOVES, ArrowDown: 1, ArrowUp: -1 };
const PLAY_INTERVAL = 2000;
const BAR_AND_SENTENCE = 5.4; // their height together, in ems
const PANEL = ".widget-interact";
const PLACES = new WeakMap();
const SHEET = new CSSStyleSheet();
SHEET.replaceSync(STYLE);

// Python's 1.0 is not its 1, but JSON.parse would make them the same.
function parseScene(text) {
  const keepPoint = (_, value, context) => (Number.isInteger(value) && context?.source?.endsWith(".0") ? { $: "number", text: context.source } : value);
  return JSON.parse(text, /\d\.0[,\]}]/.test(text) ? keepPoint : undefined);
}

class Whiteboard extends HTMLElement {
  static observedAttributes = ["presenting", "theme"];
  #levels = []; // the view on show, then each subgraph that has been entered: {title, view, position}
  #parts;
  #timer;
  #size = "";
  #rooms = new WeakMap();
  #watcher = new ResizeObserver(() => requestAnimationFrame(() => this.#resized()));
  #listening;

  connectedCallback() {
    this.#build();
    if (!this.#listening) this.#takeOverPlace();
    this.#watcher.observe(this);
    this.#listening = new AbortController();
    const { signal } = this.#listening;
    addEventListener("beforeprint", () => this.#print(true), { signal });
    addEventListener("afterprint", () => this.#print(false), { signal });
    matchMedia("print").addEventListener("change", (event) => this.#print(event.matches), { signal });
  }

  disconnectedCallback() {
    this.#watcher.disconnect();
    this.#listening.abort();
    this.#stop();
  }

  attributeChangedCallback() {
    if (this.#parts) this.#draw();
  }

  get positions() {
    this.#build();
    return this.#levels[0].view.count;
  }

  get position() {
    this.#build();
    return this.#levels[0].position;
  }

  set position(wanted) {
    const position = clamp(Math.trunc(wanted) || 0, 0, this.positions - 1);
    if (position === this.position) return;
    this.#levels.length = 1;
    this.#moveTo(position);
  }

  get presenting() {
    return this.hasAttribute("presenting") || this.matches(":fullscreen");
  }

  set presenting(on) {
    this.toggleAttribute("presenting", Boolean(on));
  }

  // On first use, which for a widget comes before the element is in the page.
  #build() {
    if (this.#parts) return;
    const scene = parseScene(this.dataset.scene);
    const parts = { controls: new Controls(this), trail: h("nav.trail"), body: h("div.body"), sheet: h("div.sheet", attrs({ role: "dialog", hidden: "" })) };
    const picker = scene.kind === "picker" && drawPicker(scene, (index) => this.#pick(scene.choices[index].scene));
    parts.frame = h("div.frame", picker, parts.controls.root, parts.trail, parts.body, parts.sheet);
    this.attachShadow({ mode: "open" }).append(parts.frame);
    this.shadowRoot.adoptedStyleSheets = [SHEET];
    this.#parts = parts;
    Object.assign(this, { tabIndex: 0, role: "group", ariaLabel: "Whiteboard player. The arrow keys step through it." });
    this.addEventListener("keydown", (event) => this.#keyPressed(event));
    this.addEventListener("fullscreenchange", () => this.#draw());
    for (const name of ["transitionend", "transitioncancel"]) this.addEventListener(name, () => this.#matchTheme());
    this.#load(scene);
    this.#top.position = this.hasAttribute("presenting") ? 0 : this.#top.view.start ?? 0;
    this.#draw();
  }

  #load(scene) {
    if (scene.kind === "picker") return this.#load(scene.choices[0].scene);
    this.#levels = [{ view: new VIEWS[scene.kind](scene, this), position: 0 }];
  }

  #pick(scene) {
    this.#stop();
    this.#load(scene);
    this.#draw();
    if (this.presenting) this.focus({ preventScroll: true });
    this.dispatchEvent(new CustomEvent("picked", { bubbles: true }));
  }

  get #top() {
    return this.#levels.at(-1);
  }

  #moveTo(position) {
    const moving = position === this.#top.position + 1;
    this.#top.position = position;
    this.#draw(moving);
    const panel = this.closest(PANEL);
    if (panel) PLACES.set(panel, this.position === this.positions - 1 ? Infinity : this.position);
  }

  // A panel replaces its player whenever a control moves. The new one opens where the reader was.
  #takeOverPlace() {
    const place = PLACES.get(this.closest(PANEL));
    const { view } = this.#top;
    if (!place || !(view instanceof Player || view instanceof Pair)) return;
    this.#top.position = Math.min(place, view.count - 1);
    this.#draw();
  }

  #draw(moving = false) {
    const { frame, controls, trail, body, sheet } = this.#parts;
    const { view } = this.printing ? this.#levels[0] : this.#top;
    const position = this.printing ? view.count - 1 : this.#top.position;
    const focused = this.shadowRoot.activeElement;
    const size = this.#measure();
    if (size !== this.#size) this.#rooms = new WeakMap();
    this.#size = size;
    this.#matchTheme();
    frame.classList.toggle("presenting", this.presenting);
    frame.style.fontSize = this.presenting ? `${clamp(Math.min(this.clientWidth / 58, this.clientHeight / 27), 18, 34)}px` : "";
    sheet.hidden = true;
    body.inert = false;
    controls.expand.hidden = this.hasAttribute("presenting");
    refill(trail, this.#levels.length > 1 && [
      button("link", () => this.#leave(), icon("back"), "Back out"),
      h("span", "Inside ", h("b.atom", this.#levels.slice(1).map((level) => level.title).join(" › "))),
    ]);
    if (view.root.parentNode !== body) refill(body, view.root);
    view.position = position;
    controls.update(view, position, Boolean(this.#timer));
    view.draw(position, moving);
    if (focused && (!focused.isConnected || sheet.contains(focused))) this.focus({ preventScroll: true });
  }

  #measure() {
    return `${this.clientWidth} ${this.presenting && this.clientHeight}`;
  }

  #resized() {
    this.#matchTheme();
    if (this.clientWidth && this.#measure() !== this.#size) this.#draw();
  }

  // Light text around the player means a dark page, in any host. A transition reports each change of it.
  #matchTheme() {
    const [red, green, blue] = getComputedStyle(this).color.match(/[\d.]+/g)?.map(Number) ?? [];
    const theme = this.printing ? "light" : this.getAttribute("theme");
    this.#parts.frame.classList.toggle("dark", theme === "dark" || (theme !== "light" && red + green + blue > 420));
  }

  #print(printing) {
    this.printing = printing;
    this.#draw();
  }

  #keyPressed(event) {
    const { key } = event;
    const target = event.composedPath()[0];
    if (event.altKey || event.ctrlKey || event.metaKey || (event.shiftKey && key === "Enter")) return;
    // A key that belongs to a field or a button must not reach the notebook's or the deck's shortcuts.
    const typing = target.matches("input[type=text], select") && !key.startsWith("Page");
    if (typing || (target.matches("button") && [" ", "Enter"].includes(key))) return event.stopPropagation();
    const action = !event.shiftKey && this.#actionFor(key);
    if (action) {
      action();
      event.preventDefault();
      event.stopPropagation();
    } else if (this.hasAttribute("presenting") && key in CLICKER_MOVES) {
      // The deck acts on this key, so a scrubber or a menu that has the focus must not act as well.
      if (target.matches("input, select")) event.preventDefault();
      this.focus({ preventScroll: true });
    }
  }

  #actionFor(key) {
    if (key === "Escape" && !this.#parts.sheet.hidden) return () => this.#closeSheet();
    if (["Escape", "Backspace"].includes(key) && this.#levels.length > 1) return () => this.#leave();
    if (this.hasAttribute("presenting") || this.#top.view.title) return null;
    const move = (this.presenting ? CLICKER_MOVES : MOVES)[key];
    if (move) return () => this.#step(move);
    return { " ": () => this.togglePlay(), f: () => this.toggleFullScreen() }[key];
  }

  #step(move) {
    this.scrub(this.#top.position + move);
  }

  #leave() {
    this.#levels.pop();
    this.#stop();
    this.#draw();
  }

  #closeSheet() {
    this.#parts.sheet.hidden = true;
    this.#parts.body.inert = false;
    this.focus({ preventScroll: true });
  }

  #stop() {
    this.#timer = clearInterval(this.#timer);
  }

  get #limit() {
    const { view } = this.#top;
    return Math.min(view.limit ?? Infinity, view.count - 1);
  }

  // What follows is for the views and the controls.

  press(key) {
    this.#step(MOVES[key]);
  }

  scrub(position) {
    this.#stop();
    this.seek(position);
  }

  // A move that the reader asked for. A deck cancels the event and sets the position itself.
  seek(wanted) {
    const position = clamp(wanted, 0, Math.max(this.#limit, this.#top.position));
    const event = new CustomEvent("seek", { bubbles: true, cancelable: true, detail: { position } });
    const isNew = () => position !== this.#top.position;
    if (isNew() && (this.#levels.length > 1 || this.dispatchEvent(event)) && isNew()) this.#moveTo(position);
    this.#parts.controls.update(this.#top.view, this.#top.position, Boolean(this.#timer));
  }

  togglePlay() {
    if (this.#timer) return this.scrub(this.#top.position);
    const advance = (position) => {
      if (position >= this.#limit || !this.clientWidth) this.#stop();
      this.seek(position);
    };
    this.#timer = setInterval(() => advance(this.#top.position + 1), PLAY_INTERVAL);
    advance(this.#top.position >= this.#limit ? 0 : this.#top.position + 1);
  }

  toggleFullScreen() {
    if (this.matches(":fullscreen")) document.exitFullscreen();
    else this.requestFullscreen().then(() => this.focus());
  }

  enter(title, view) {
    this.#stop();
    this.#levels.push({ title, view, position: 0 });
    this.#draw();
  }

  openSheet(title, content) {
    const { sheet, body } = this.#parts;
    const close = button("option", () => this.#closeSheet(), "Close");
    this.scrub(this.#top.position);
    refill(sheet, h("div.top", h("b", title), close), h("div.content", content));
    Object.assign(sheet, { hidden: false, ariaLabel: title });
    body.inert = true;
    close.focus({ preventScroll: true });
  }

  // Measuring in mid-draw makes the browser lay the page out, so it is done once for each size.
  room(element) {
    if (!this.#rooms.has(element)) {
      const height = this.clientHeight - BAR_AND_SENTENCE * parseFloat(this.#parts.frame.style.fontSize);
      this.#rooms.set(element, { width: element.clientWidth || 900, height, presenting: this.presenting });
    }
    return this.#rooms.get(element);
  }
}

customElements.define(NAME, Whiteboard);
