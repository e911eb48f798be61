"use strict";
(() => {
  const svg = document.documentElement;
  const [group, header, details] = ["frames", "header", "details"].map((id) => document.getElementById(id));
  const [margin, padding, shareWidth] = ["margin", "padding", "shareWidth"].map((key) => +group.dataset[key]);

  // Depth first, so a frame's descendants follow it.
  const frames = Array.from(group.children, (element) => {
    const [first, more] = element.firstChild.textContent.split("\n");
    const { offset, weight, depth, short } = element.dataset;
    const name = first.slice(0, first.lastIndexOf(" ("));
    const rect = element.children[1];
    return { element, rect, name, short, about: `${first}, ${more}`, offset: +offset, weight: +weight, depth: +depth };
  });
  const root = frames[0];
  const byElement = new Map(frames.map((frame) => [frame.element, frame]));
  const percent = (weight) => `${((100 * weight) / (root.weight || 1)).toFixed(1)}%`;
  let zoomed = root;
  let width = +svg.getAttribute("width");

  const add = (parent, tag, attributes, space = svg.namespaceURI) => {
    const element = parent.appendChild(document.createElementNS(space, tag));
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    return element;
  };

  // The controls are made here, so that a viewer without scripts shows none.
  const html = "http://www.w3.org/1999/xhtml";
  const controls = add(header, "foreignObject", { id: "controls", y: 6, height: 32 });
  const bar = add(controls, "div", {}, html);
  const matched = add(bar, "output", { id: "matched" }, html);
  const search = add(bar, "input", { id: "search", type: "search", placeholder: "Search (regex)", "aria-label": "Search" }, html);
  const reset = add(bar, "button", { id: "reset" }, html);
  reset.textContent = "Reset";

  const ruler = document.createElementNS(html, "canvas").getContext("2d");
  const font = getComputedStyle(details);
  ruler.font = `${font.fontSize} ${font.fontFamily}`;
  const measure = (text) => ruler.measureText(text).width;
  const characterWidth = measure("0");

  function fit(text, room) {
    if (measure(text) <= room) return text;
    const characters = Array.from(text).slice(0, Math.floor(room / characterWidth));
    while (characters.length && measure(`${characters.join("")}…`) > room) characters.pop();
    return characters.length < 2 ? "" : `${characters.join("")}…`;
  }

  function place(frame, x, span) {
    frame.rect.setAttribute("x", x);
    frame.rect.setAttribute("width", span > 3 ? span - 0.75 : span);
    while (frame.rect.nextSibling) frame.rect.nextSibling.remove();
    const room = span - 2 * padding;
    if (room < characterWidth) return;
    const y = +frame.rect.getAttribute("y") + 13;
    const label = measure(frame.name) <= room ? frame.name : fit(frame.short, room);
    add(frame.element, "text", { x: x + padding, y }).textContent = label;
    if (room - measure(label) >= shareWidth) {
      add(frame.element, "text", { x: x + span - padding, y, class: "share end" }).textContent = percent(frame.weight);
    }
  }

  function zoom(target) {
    zoomed = target;
    const full = width - 2 * margin;
    const scale = full / (target.weight || 1);
    const middleOf = (frame) => frame.offset + frame.weight / 2;
    const covers = (a, b) => a.offset <= middleOf(b) && middleOf(b) <= a.offset + a.weight;
    for (const frame of frames) {
      const isOuter = frame.depth < target.depth && covers(frame, target);
      const isInner = frame.depth >= target.depth && covers(target, frame);
      frame.element.classList.toggle("outer", isOuter);
      frame.element.classList.toggle("away", !isOuter && !isInner);
      if (isOuter) place(frame, margin, full);
      if (isInner) place(frame, margin + (frame.offset - target.offset) * scale, frame.weight * scale);
    }
  }

  function highlight() {
    let pattern = null;
    matched.textContent = "";
    try {
      // As in ripgrep's smart case: a capital letter makes the search exact.
      if (search.value) pattern = new RegExp(search.value, /[A-Z]/.test(search.value) ? "" : "i");
    } catch {
      matched.textContent = "Not a regular expression";
    }
    let weight = 0;
    let matchDepth = Infinity;
    for (const frame of frames) {
      const isMatch = pattern !== null && frame !== root && pattern.test(frame.name);
      frame.element.classList.toggle("match", isMatch);
      // A match inside another is counted already.
      if (frame.depth <= matchDepth) {
        matchDepth = isMatch ? frame.depth : Infinity;
        if (isMatch) weight += frame.weight;
      }
    }
    // Frames that were left out might match too.
    if (pattern) matched.textContent = `Matched: ${+group.dataset.leftOut ? "≥ " : ""}${percent(weight)}`;
  }

  function resetAll() {
    search.value = "";
    highlight();
    zoom(root);
  }

  function resize() {
    if (group.dataset.fluid === "true") {
      svg.removeAttribute("viewBox");
      svg.setAttribute("width", "100%");
      width = svg.getBoundingClientRect().width;
    }
    controls.setAttribute("x", width * 0.4);
    controls.setAttribute("width", width * 0.6 - margin);
    zoom(zoomed);
  }

  const frameAt = (event) => byElement.get(event.target.parentNode);
  group.addEventListener("click", (event) => zoom(frameAt(event) ?? zoomed));
  group.addEventListener("mouseover", (event) => {
    details.textContent = frameAt(event)?.about ?? "";
  });
  group.addEventListener("mouseleave", () => {
    details.textContent = "";
  });
  search.addEventListener("input", highlight);
  reset.addEventListener("click", resetAll);
  window.addEventListener("resize", resize);
  window.addEventListener("scroll", () => header.setAttribute("transform", `translate(0 ${window.scrollY})`));
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape") resetAll();
    const wantsSearch = event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey));
    if (wantsSearch && document.activeElement !== search) {
      event.preventDefault();
      search.focus();
    }
  });
  resize();
  // A tall graph opens at its root, not at its thinnest towers.
  window.addEventListener("load", () => window.scrollTo(0, +root.rect.getAttribute("y") - window.innerHeight + 40));
})();
