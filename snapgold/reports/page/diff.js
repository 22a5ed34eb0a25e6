// The rows of a diff, in one column or two.

const ROW_SIGNS = { removed: "−", added: "+", edited: "~", same: "" };

/** Rows are [kind, spans, label, rows that a fold opens to], and spans are [kind, text]. */
function diffTable(rows, titles, wantsTwoColumns) {
  const two = wantsTwoColumns && rows.some(([kind]) => kind === "removed" || kind === "edited" ||
    (kind === "same" && rows.some(([other]) => other === "added")));
  return h("div", { class: two ? "diff two" : "diff" },
    two && titles.map((title) => h("div", { class: "side" }, title)), diffCells(rows, two));
}

function diffCells(rows, two) {
  const cells = [];
  let waiting = { removed: [], added: [] };
  const closeRun = () => {
    for (let at = 0; at < Math.max(waiting.removed.length, waiting.added.length); at++) {
      cells.push(diffCell(waiting.removed[at], "removed"), diffCell(waiting.added[at], "added"));
    }
    waiting = { removed: [], added: [] };
  };
  for (const row of rows) {
    const [kind, , label] = row;
    if (two && kind in waiting) {
      waiting[kind].push(row);
      if (!label) continue;
    }
    closeRun();
    if (kind === "fold") cells.push(...(holdsQuery(rowText(row)) ? diffCells(row[3], two) : [foldCell(row, two)]));
    else if (!two) cells.push(diffCell(row));
    else if (!(kind in waiting)) cells.push(diffCell(row, "removed"), diffCell(row, "added"));
  }
  closeRun();
  return cells;
}

function diffCell(row, side) {
  if (!row) return h("div", { class: "line absent" });
  const [kind, spans, label] = row;
  const shownAs = kind === "edited" && side ? side : kind;
  const parts = spans.map(([part, text]) => {
    if (part === "gap") return h("i", {}, text);
    if (part === "same" || kind !== "edited") return text;
    return (!side || part === side) && h(part === "removed" ? "del" : "ins", {}, text);
  });
  const other = side === "added" ? "removed" : "added";
  const text = kind === "edited" && side ? `${label} ${textWithout(spans, other)}` : rowText(row);
  return h("div", { class: `line ${shownAs}` }, h("span", { class: "gutter" }, ROW_SIGNS[shownAs]),
    h("span", { class: searched("text", text) }, label && h("span", { class: "path" }, `${label} `), parts));
}

/** A fold that stands for no left-out text is a heading, as between an agent's steps and its answer. */
function foldCell([, [[part, text]], , hidden], two) {
  if (!hidden.length) return h("div", { class: part === "gap" ? "fold" : "fold heading" }, text);
  const onclick = (event) => {
    const cells = diffCells(hidden, two);
    event.target.replaceWith(...cells);
    // The focus would vanish with the button, and the keys would lose their place.
    cells[0].tabIndex = -1;
    cells[0].focus({ preventScroll: true });
  };
  return h("button", { class: "fold", type: "button", onclick }, `Show ${text}`);
}
