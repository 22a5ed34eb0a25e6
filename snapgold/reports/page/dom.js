"use strict";
// The run, and helpers that build elements.

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId("data").textContent);
const figure = (number) => number.toLocaleString("en");
const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Strings become text nodes, so nothing that a model wrote is ever parsed. */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) element.append(child);
  return element;
}

const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), ...children);

/** Shows a button with this text, or hides it. */
function offer(id, applies, text) {
  byId(id).hidden = !applies;
  byId(id).textContent = applies ? text : "";
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}

// Each status has a sign as well as a colour.
const SIGNS = { fail: "✕", REGRESSION: "✕", error: "!", drift: "◆", changed: "◆", stale: "▲", new: "+", added: "+",
  removed: "−", pass: "✓", same: "✓", fixed: "↑", "as before": "=", "carried over": "=", reworded: "≈", unclear: "?",
  "changed in meaning": "≠", "only reworded": "≈", "meaning unclear": "?", shifted: "»", accepted: "✓" };
const sign = (status) => SIGNS[status] ?? "○";
const tone = (status) => `is-${status.replaceAll(" ", "-")}`;
/** What a chart shows a case as. When a prompt was edited, `stale` would be the same for all. */
const standing = (each) => each.behaviour || each.status;
const badge = (status) =>
  h("span", { class: `badge ${tone(status)}` }, h("span", { "aria-hidden": "true" }, `${sign(status)} `), status);
