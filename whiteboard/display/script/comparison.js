// Two runs side by side, stepped together.

import { attrs, h, icon, refill } from "./dom.js";
import { Player, stepCounter } from "./player.js";

export class Comparison {
  constructor({ sides, differences }, host) {
    this.differences = differences;
    this.players = sides.map((side) => new Player(side.payload, host));
    this.players.forEach(({ stage }, n) => (stage.peer = sides[1 - n].payload.layouts[0]));
    this.count = Math.max(...this.players.map((player) => player.count));
    this.flags = Array.from({ length: this.count }, (_, n) => (differences.some((it) => it.step === n) ? "differs" : ""));
    this.verdict = h("div.verdict", attrs({ "aria-live": "polite" }));
    const columns = sides.map((side, n) => h("section.side", h("div.name", side.label), this.players[n].root));
    this.root = h("div.pair", this.verdict, h("div.sides", columns));
  }

  counter(position) {
    return stepCounter(position, this.count - 1);
  }

  marks() {
    return this.flags;
  }

  draw(position, moving) {
    const [first] = this.differences;
    const latest = this.differences.findLast((it) => it.step <= position);
    const here = latest?.step === position;
    const upcoming = first ? `The same so far. The first difference comes in step ${first.step}.` : "No difference: the same steps and the same states.";
    this.verdict.classList.toggle("here", here);
    refill(this.verdict, latest ? [icon("differs"), h("span", h("b", latest === first ? "First difference. " : "The paths part. "), latest.text)] : upcoming);
    for (const { stage, timeline } of this.players) {
      const over = position > timeline.last;
      const say = over ? `This run has no step ${position}. Its last state stays.` : undefined;
      stage.show(Math.min(position, timeline.last), { say, marked: here ? latest.keys : [] });
    }
    for (const { stage, timeline } of this.players) stage.settle(moving && position <= timeline.last);
  }
}
