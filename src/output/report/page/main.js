// Loads the profile, and shows each state in every view.
/** @import { Go } from "./state.js" */
import { element, setUpControls, showControls } from "./controls.js";
import { decode } from "./decode.js";
import { showDetails } from "./details.js";
import { matchOf } from "./figures.js";
import { Flame } from "./flame.js";
import { Scope, remember } from "./scope.js";
import { showSource } from "./source.js";
import { Address, isGraph } from "./state.js";
import { showTable } from "./table.js";
import { TimelineView } from "./timeline.js";

async function start() {
  const profile = await decode(element("data").textContent ?? "");
  /** @type {Go} */
  const go = (change, isRefinement) => address.go(change, isRefinement);
  const show = () => {
    const { state } = (scope = new Scope(profile, address.state));
    showControls(scope);
    timeline.show(scope);
    flame.show(scope);
    element("matched").textContent = matchOf(scope, isGraph(state) ? flame.view?.layout.shown : undefined);
    if (state.view === "table") showTable(element("table"), scope, go);
    if (state.view === "source") showSource(element("source"), scope);
    const keys = [scope.sums, state.frame, state.search, state.more, state.widths, element("details").clientWidth];
    remember("details", keys, () => showDetails(element("details"), scope, go));
  };
  const graph = profile.header.isReversed ? "up" : "down";
  const address = new Address({ view: element("report").hasChildNodes() ? "report" : graph }, show);
  let scope = new Scope(profile, address.state);
  const [flame, timeline] = [new Flame(scope, go), new TimelineView(scope, go)];
  setUpControls(profile, () => scope, go);
  window.addEventListener("resize", show);
  show();
  document.body.dataset.ready = "true";
}

start().catch((error) => (element("summary").textContent = `This page cannot be shown: ${error}`));
