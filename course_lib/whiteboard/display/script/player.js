// A view has a `root`, a `count` of positions and `draw(position, moving)`. If it wants the buttons
// and the scrubber, it also has `counter(position)` and `marks()`. This one plays a trace or a subgraph.

const stepCounter = (number, last) => (number ? `Step ${number} of ${last}` : `Input · ${plural(last, "step")}`);

class Player {
  constructor(scene, host, innerRuns) {
    this.timeline = innerRuns ? new Timeline(innerRuns) : new Timeline(scene.trace.runs, scene.trace.findings);
    this.stage = new Stage(scene, this.timeline, host);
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

  draw(position, moving) {
    this.stage.show(position);
    this.stage.settle(moving);
  }
}
