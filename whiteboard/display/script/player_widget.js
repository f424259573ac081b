// Mounts the player in a widget, and keeps its position and the widget's `step` the same.

export function render({ model, el }) {
  const player = () => el.querySelector(".whiteboard") ?? {};
  const follow = () => (player().position = model.get("step"));
  const mount = () => {
    const hadFocus = el.matches(":focus-within");
    el.innerHTML = model.get("_markup");
    follow();
    if (hadFocus) player().focus?.({ preventScroll: true });
  };
  mount();
  model.on("change:_markup", mount);
  model.on("change:step", follow);
  el.addEventListener("seek", (event) => {
    model.set("step", event.detail.position);
    model.save_changes();
  });
  return () => {
    model.off("change:_markup", mount);
    model.off("change:step", follow);
  };
}
