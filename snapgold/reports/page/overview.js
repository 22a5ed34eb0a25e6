// What stands above and below the cases: the shares, the findings, the plot, the notes and the next commands.

const MOST_NOTES_OPEN = 8;

function drawOverview() {
  for (const [status, cases] of groupBy(run.cases, standing)) {
    byId("shares").appendChild(h("span", { class: tone(status) })).style.flexGrow = cases.length;
  }
  byId("facts").append(...run.facts.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))));
  byId("findings").append(...run.findings.map((text) => h("p", { class: "finding" }, text)));
  if (run.passRate) byId("findings").append(h("p", { class: "finding plain" }, run.passRate));

  const scored = run.cases.filter((each) => each.similarity !== null);
  const against = run.command === "diff" ? "earlier golden" : run.sides[0];
  const holder = h("div", {});
  // Once the meaning is known, the cases themselves say more than how alike their words are.
  if (scored.length) byId(run.hasMeanings ? "closing" : "overview").append(card(`Similarity to the ${against}`, holder));
  if (run.patterns.length) byId("overview").append(card("The same change in many cases", run.patterns.map(patternButton)));
  if (scored.length) keepPlotted(holder, scored);
}

/** The plot is drawn at the width that it gets, never scaled, so that its labels stay readable. */
function keepPlotted(holder, cases) {
  let drawnAt = 0;
  const draw = () => {
    if (holder.clientWidth === drawnAt) return;
    drawnAt = holder.clientWidth;
    holder.replaceChildren(...plot(cases, drawnAt, narrow));
  };
  draw();
  addEventListener("resize", draw);
}

function patternButton({ text, cases }) {
  const onclick = () => narrow(text, cases.map((at) => run.cases[at]));
  return h("button", { class: "pattern", type: "button", onclick }, h("b", {}, count(cases.length, "case")), " ", h("span", {}, text));
}

function drawClosing() {
  if (run.notes.length) {
    const notes = h("details", { class: "card" }, h("summary", {}, count(run.notes.length, "note")),
      h("ul", {}, run.notes.map((note) => h("li", {}, note))));
    notes.open = run.notes.length <= MOST_NOTES_OPEN;
    byId("closing").append(notes);
  }
  const steps = run.steps.map(([command, purpose]) => h("p", { class: "step" }, h("code", {}, command), purpose));
  if (steps.length) byId("closing").append(card("Next", steps));
}
