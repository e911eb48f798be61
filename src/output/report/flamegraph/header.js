// The heading, the controls and the line of details. They are made here, so that a viewer without
// scripts shows no controls, and as HTML, so that the browser wraps them.
import { CHARACTER_WIDTH } from "../web/constants.js";
import { html, setAttributes } from "../web/dom.js";
import { withoutMiddle } from "../web/text.js";
import { SVG } from "./panel.js";

const LINE_HEIGHT = 16;
const DETAIL_CHARACTERS = 150;

export class Header {
  /** @param {SVGGElement} heading the lines that it replaces */
  constructor(heading) {
    const { title = "", subtitle, quiet = "" } = heading.dataset;
    this.matched = html("output", { id: "matched" });
    this.search = html("input", { id: "search", type: "search", placeholder: "Search (text or regex)", "aria-label": "Search" });
    this.reset = html("button", { id: "reset" }, "Reset");
    this.details = html("div", { id: "details" });
    this.content = html(
      "div",
      { id: "header" },
      html("div", { class: "title" }, title),
      html("div", { id: "controls" }, this.matched, this.search, this.reset),
      ...(subtitle ? [html("div", {}, subtitle)] : []),
      html("div", { class: "quiet" }, quiet),
      this.details,
    );
    this.holder = document.createElementNS(SVG, "foreignObject");
    this.holder.append(this.content);
    this.room = 0;
    heading.remove();
    document.documentElement.append(this.holder, html("meta", { name: "viewport", content: "width=device-width" }));
  }

  /** Returns the height that it then has. @param {number} width */
  fit(width) {
    const perLine = Math.floor((width - 24) / CHARACTER_WIDTH);
    const lines = Math.ceil(DETAIL_CHARACTERS / perLine);
    this.room = lines * (perLine - 1);
    this.details.style.height = `${lines * LINE_HEIGHT}px`;
    setAttributes(this.holder, { width });
    const height = this.content.offsetHeight;
    setAttributes(this.holder, { height });
    return height;
  }

  /** The name gives way to the numbers. @param {string} name @param {string} about */
  describe(name, about) {
    this.details.textContent = withoutMiddle(name, Math.max(this.room - about.length, 30)) + about;
  }
}
