// The matrix page: the ranking, the grid of cases by candidates, the diff that a cell opens, and the move.

// The first three are what the scripts of a run's page draw a case by.
const state = { search: "", opened: true, twoColumns: true, rows: run.rows, drawn: 0, row: 0, column: 0 };
Object.assign(SIGNS, { fact: "◆", wording: "≈", unclear: "?", failed: "✕" });
const OUTCOMES = ["same", "wording", "unclear", "fact", "failed", "error", "skipped"];
const ROWS_AT_ONCE = 100;
const NARROWEST_WORDED_CELL = 120;

const named = (at) => h("span", { class: "named" },
  h("span", { class: at ? "rank" : "rank best" }, String(at + 1)), h("span", { class: "name" }, run.candidates[at].name));
const casesWith = (outcome, column) => run.rows.filter((row) => row[column].status === outcome).length;

function shareBar(column) {
  return h("div", { class: "bar", "aria-hidden": "true" }, OUTCOMES.filter((each) => casesWith(each, column)).map((outcome) => {
    const part = h("span", { class: `is-${outcome}` });
    part.style.flex = casesWith(outcome, column);
    return part;
  }));
}

function drawRanking() {
  const cell = (text, at) => {
    const title = run.titles[at];
    return h("td", { "data-title": title, class: text === "0" ? "none" : OUTCOMES.includes(title) ? `is-${title}` : "" }, text);
  };
  const rows = run.candidates.map((each, at) => h("tr", {}, h("th", { scope: "row" }, named(at), shareBar(at)), each.figures.map(cell)));
  byId("ranking").append(
    h("table", {}, h("thead", {}, h("tr", {}, ["candidate", ...run.titles].map((title) => h("th", {}, title)))), h("tbody", {}, rows)),
    h("p", { class: "quiet" }, run.legend));
}

function drawGrid() {
  const atStake = (row) => row.some((cell) => !["same", "wording"].includes(cell.status));
  Object.assign(state, { rows: byId("differing").checked ? run.rows.filter(atStake) : run.rows, drawn: 0 });
  const heads = run.candidates.map((each, at) => h("th", { scope: "col", title: each.name }, named(at)));
  byId("cells").replaceChildren(h("thead", {}, h("tr", {}, h("th", {}, count(state.rows.length, "case")), heads)), h("tbody", {}));
  drawRows(ROWS_AT_ONCE);
}

function drawRows(upTo) {
  for (; state.drawn < Math.min(upTo, state.rows.length); state.drawn++) {
    const row = state.drawn;
    const cells = state.rows[row].map(({ name, status, why }, column) => h("td", {}, h("button",
      { type: "button", class: `is-${status}`, title: why[0] ?? status, onclick: () => openCell(row, column),
        "aria-label": `${name} on ${run.candidates[column].name}: ${status}` },
      sign(status), h("span", { class: "word" }, ` ${status}`))));
    byId("cells").tBodies[0].append(h("tr", {}, h("th", { scope: "row" }, state.rows[row][0].name), cells));
  }
  offer("more", state.drawn < state.rows.length, `Show more of the other ${count(state.rows.length - state.drawn, "case")}`);
}

function openCell(row, column) {
  const cell = state.rows[row]?.[column];
  if (!cell) return;
  Object.assign(state, { row, column, twoColumns: innerWidth > 760 });
  const hadFocus = byId("tabs").contains(document.activeElement) || byId("cases").contains(document.activeElement);
  byId("tabs").replaceChildren(...state.rows[row].map(({ status }, at) =>
    h("button", { type: "button", "aria-pressed": at === column, onclick: () => openCell(row, at) },
      `${at + 1} ${sign(status)}`, h("span", { class: "name" }, ` ${run.candidates[at].name}`))));
  byId("cases").replaceChildren(caseElement(cell));
  if (!byId("opened").open) byId("opened").showModal();
  if (hadFocus) byId("tabs").children[column].focus();
}

/** The keyboard goes on from the cell that was seen last. */
function returnToGrid() {
  drawRows(state.row + 1);
  byId("cells").tBodies[0].rows[state.row].cells[state.column + 1].firstChild.focus();
}

function drawMove() {
  const { steps, edit } = run.candidates[byId("target").selectedIndex];
  const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}:`;
  byId("steps").replaceChildren(h("ol", {},
    steps.map(([command, purpose]) => h("li", {}, sentence(purpose), h("code", {}, command))), h("li", {}, edit.replaceAll("`", ""))));
}

function fitToWidth() {
  const crowded = (byId("scroller").clientWidth * 0.72) / run.candidates.length < NARROWEST_WORDED_CELL || innerWidth <= 760;
  byId("cells").classList.toggle("crowded", crowded);
  byId("key").hidden = !crowded;
  byId("plot").replaceChildren(pricePlot(run.candidates, byId("plot").clientWidth));
}

function start() {
  const step = (down, right) => openCell(state.row + down, state.column + right);
  const keys = { j: [1, 0], k: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1] };
  fill(byId("opened"), {
    onclose: returnToGrid,
    onclick: ({ target }) => target === byId("opened") && target.close(),
    onkeydown: (event) => !(event.altKey || event.ctrlKey || event.metaKey) && keys[event.key] && step(...keys[event.key]),
  }, []);
  byId("previous").onclick = () => step(-1, 0);
  byId("next").onclick = () => step(1, 0);
  byId("close").onclick = () => byId("opened").close();
  byId("more").onclick = () => drawRows(state.drawn + 5 * ROWS_AT_ONCE);
  byId("differing").onchange = drawGrid;
  fill(byId("target"), { onchange: drawMove }, run.candidates.map((each) => h("option", {}, each.name)));
  fill(byId("key"), {}, OUTCOMES.filter((each) => run.candidates.some((_, at) => casesWith(each, at))).map(badge));
  addEventListener("resize", fitToWidth);
  for (const draw of [drawRanking, drawGrid, drawMove, fitToWidth]) draw();
}

const notes = [...run.candidates.flatMap((each) => each.findings.map((text) => `${each.name}: ${text}`)), ...run.notes];
fill(byId("facts"), {}, run.facts.filter(([, value]) => value).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
fill(byId("findings"), {}, run.warnings.map((text) => h("p", { class: "finding" }, text)));
fill(byId("notes"), {}, [h("h2", {}, "Notes"), h("ul", {}, notes.map((text) => h("li", {}, text)))]).hidden = !notes.length;
if (run.candidates.length) start();
