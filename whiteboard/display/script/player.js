// The view that plays a trace, or the runs of a subgraph.

const stepCounter = (number, last) => (number ? `Step ${number} of ${last}` : `Input · ${plural(last, "step")}`);

class Player {
  constructor(scene, host, innerRuns) {
    this.timeline = innerRuns ? new Timeline(innerRuns) : new Timeline(scene.trace.runs, scene.trace.findings);
    this.stage = new Stage(scene, this.timeline, host);
    this.host = host;
    this.root = this.stage.root;
    this.count = this.timeline.last + 1;
    this.flags = this.timeline.marks();
  }

  counter(position) {
    return stepCounter(position, this.timeline.last);
  }

  marks() {
    return this.flags;
  }

  // A run opens on its input, where trouble further on would go unnoticed.
  outlook() {
    const { frames, last } = this.timeline;
    const failed = frames[last].run.ending.status === "failed";
    const number = failed ? last : this.flags.indexOf("mistake");
    if (number < 1 || this.host.presenting) return null;
    const text = failed ? `This run fails in step ${number}. ` : `Something goes wrong in step ${number}. `;
    return notice("mistake", "", text, LOOKS[0], button("link", () => this.host.scrub(number), "Go there"));
  }

  draw(position, moving) {
    this.stage.show(position, { outlook: position === 0 && this.outlook() });
    this.stage.settle(moving);
  }
}
