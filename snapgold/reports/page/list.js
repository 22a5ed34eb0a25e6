// The list of cases, and the filters above it.

// Only so many cases are in the document at first, which keeps a run of thousands quick.
const PAGE_SIZE = 40;
const ATTENTION = "to look at";
const filters = new Map([[ATTENTION, run.cases.slice(0, run.notable)], ...byLabel(run.cases), ["all", run.cases]]);

function byLabel(cases) {
  const labels = new Set(cases.flatMap((each) => each.labels));
  return [...labels].map((label) => [label, cases.filter((each) => each.labels.includes(label))]);
}

function drawFilters() {
  for (const [name, cases] of filters) {
    const onclick = () => relist({ filter: name, narrowed: null });
    const button = h("button", { type: "button", "data-filter": name, onclick }, name, " ", h("b", {}, figure(cases.length)));
    if (cases.length) byId("filters").append(button);
  }
}

/** Lists other cases, and brings the first of them into view. */
function relist(changes) {
  Object.assign(state, changes);
  drawCases();
  showFirstMatch();
}

function narrow(label, cases) {
  relist({ filter: "all", search: "", narrowed: { label, cases: new Set(cases) } });
  scrollToList();
  byId("narrowed").focus({ preventScroll: true });
}

function drawCases() {
  const chosen = filters.get(state.filter).filter((each) => !state.narrowed || state.narrowed.cases.has(each));
  const [named, others] = [true, false].map((exact) => chosen.filter((each) => isNamed(each) === exact));
  state.matching = [...named, ...others.filter(matchesQuery)];
  drawTools();
  drawApproval();
  byId("cases").replaceChildren();
  drawMore();
}

function drawTools() {
  for (const button of byId("filters").children) button.ariaPressed = button.dataset.filter === state.filter;
  if (byId("search").value !== state.search) byId("search").value = state.search;
  byId("columns").ariaPressed = state.twoColumns;
  byId("open").ariaPressed = state.opened;
  byId("count").textContent = `${figure(state.matching.length)} of ${count(run.cases.length, "case")}`;
  offer("narrowed", state.narrowed, `${state.narrowed?.label} ✕`);
  const outside = query() ? run.cases.filter(matchesQuery).length - state.matching.length : 0;
  offer("outside", outside, `Show ${count(outside, "matching case")} that the filter hides`);
  const approvable = state.matching.filter(canTick).length;
  offer("tick", approvable, `Tick ${approvable > 1 ? "these " : ""}${count(approvable, "case")}`);
}

function drawMore(more = PAGE_SIZE) {
  const drawn = byId("cases").children.length;
  byId("cases").append(...state.matching.slice(drawn, drawn + more).map((each, at) =>
    h("div", {}, promptElements(each, state.matching[drawn + at - 1]), caseElement(each))));
  const left = state.matching.length - drawn - more;
  offer("more", left > 0, `Show more (${figure(left)} left)`);
  highlightHits();
}
