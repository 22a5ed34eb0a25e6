// Finding the searched words in the cases, and showing where they are.

const query = () => state.search.trim().toLowerCase();
const holdsQuery = (text) => query() !== "" && text.toLowerCase().includes(query());
/** The classes of an element that shows `text`. */
const searched = (classes, text) => (holdsQuery(text) ? `${classes} hit` : classes);

const textWithout = (spans, leftOut) => spans.map(([kind, text]) => (kind === leftOut ? "" : text)).join("");

/** An edited row reads in two ways: as it was, and as it is now. */
function rowText([kind, spans, label, hidden]) {
  if (kind === "fold") return hidden.map(rowText).join("\n");
  const sides = kind === "edited" ? ["added", "removed"] : [null];
  return sides.map((leftOut) => `${label} ${textWithout(spans, leftOut)}`).join("\n");
}

/** Whether the search is for just this case, by its name or its id. Its name may be the start of many others. */
const isNamed = (each) => query() !== "" && [each.name, each.name.replace(/^[^/]*\//, "")].some((name) => name.toLowerCase() === query());

function matchesQuery(each) {
  if (!query()) return true;
  each.text ??= [
    each.name, each.input, ...each.why, ...each.notes, ...each.attachments.map(([, , name]) => name),
    ...each.rows.map(rowText),
    ...(each.samples ? [...each.samples.stored, ...each.samples.new] : []).map(([, spans]) => textWithout(spans)),
  ].join("\n").toLowerCase();
  return each.text.includes(query());
}

/** Colours the words themselves. Where a browser cannot, or an edit splits them, their line is still marked. */
function highlightHits() {
  if (!CSS.highlights) return;
  const highlight = new Highlight();
  for (const element of byId("cases").querySelectorAll(".hit")) {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    const text = element.textContent.toLowerCase();
    for (let at = text.indexOf(query()); at >= 0; at = text.indexOf(query(), at + query().length)) {
      const range = new Range();
      range.setStart(...placeIn(nodes, at));
      range.setEnd(...placeIn(nodes, at + query().length));
      highlight.add(range);
    }
  }
  CSS.highlights.set("hit", highlight);
}

function placeIn(nodes, offset) {
  for (const node of nodes) {
    if (offset <= node.length) return [node, offset];
    offset -= node.length;
  }
  return [nodes.at(-1), nodes.at(-1).length];
}
