// One case: its tick box, heading, reasons and diff, and above it the prompt's change.

const canTick = (each) => Boolean(each.selector) && !each.decision && !run.ended;

function caseElement(each) {
  const fields = { Input: [each.input], Why: each.why, Note: each.notes };
  const about = Object.entries(fields).filter(([, values]) => values[0]).map(([name, values]) =>
    [h("dt", {}, name), h("dd", {}, values.map((value) => h("div", { class: searched("", value) }, value)))]);
  const details = h("details", {},
    h("summary", {}, badge(each.decision ?? each.status), each.behaviour && badge(each.behaviour),
      h("b", { class: searched("name", each.name), title: each.place }, each.name),
      h("span", { class: "reason" }, !each.folded && each.why[0]), h("span", { class: "score" }, each.score)),
    h("dl", {}, about),
    h("div", { class: "beside" },
      each.attachments.length > 0 && h("div", { class: "attachments" }, each.attachments.map(attachmentElement)),
      each.rows.length > 0 && diffTable(each.rows, run.sides, state.twoColumns)),
    each.samples && samplesElement(each.samples));
  details.open = (state.opened && !isFolded(each) && !each.decision) || query() !== "";
  return h("article", { class: `case ${tone(standing(each))}` }, canTick(each) && tickBox(each), details);
}

/** The reworded cases and those that behave as before start closed, unless the reader has asked for just those. */
const isFolded = (each) => each.folded && state.filter !== standing(each) && !state.narrowed;

/** What the verdict rests on and an approval stores. Each text is [title, spans]. */
function samplesElement({ title, stored, new: drawn }) {
  const text = ([name, spans]) => h("div", { class: "sample" }, h("h3", {}, name),
    h("div", { class: searched("text", textWithout(spans)) },
      spans.map(([kind, part]) => (kind === "same" ? part : h(kind === "cited" ? "mark" : "i", {}, part)))));
  const all = [...stored, ...drawn].map(([, spans]) => spans);
  const cites = all.some((spans) => spans.some(([kind]) => kind === "cited"));
  const details = h("details", { class: "samples" },
    h("summary", {}, title, cites && ", with the cited words marked"),
    h("div", { class: state.twoColumns ? "two" : "" },
      [stored, drawn].map((texts) => texts.length > 0 && h("div", {}, texts.map(text)))));
  details.open = all.some((spans) => holdsQuery(textWithout(spans)));
  return details;
}

function attachmentElement([digest, mediaType, name]) {
  const caption = h("figcaption", { class: searched("", name) }, name);
  if (!Object.hasOwn(run.thumbnails, digest)) {
    return h("figure", {}, h("div", { class: "tile" }, mediaType === "application/pdf" ? "PDF" : "no preview"), caption);
  }
  const onclick = ({ currentTarget }) => (currentTarget.ariaPressed = currentTarget.ariaPressed !== "true");
  const image = h("img", { src: run.thumbnails[digest], alt: name });
  return h("figure", {}, h("button", { type: "button", "aria-pressed": false, title: "Enlarge", onclick }, image), caption);
}

/** A prompt's change stands above the first of the cases that it moved. */
function promptElements(each, previous) {
  if (each.prompt === (previous?.prompt ?? "") && each.folded === previous?.folded) return [];
  const alike = state.matching.filter((other) => other.prompt === each.prompt);
  const group = alike.filter((other) => other.folded === each.folded);
  const diffs = alike[0] === each || !each.folded ? promptDiffs(each.prompt) : [];
  if (each.folded) return [...diffs, foldHeading(group)];
  const title = each.prompt ? `Its effect on ${count(group.length, "case")}` : "With no template change to show";
  return [...diffs, h("h2", { class: "effect" }, title)];
}

function foldHeading(cases) {
  const reworded = cases.filter((each) => each.reworded).length;
  const says = (number, one, many) => number > 0 && `${count(number, "case")} ${number === 1 ? one : many}`;
  const title = [says(reworded, "was only reworded", "were only reworded"),
    says(cases.length - reworded, "behaves as before", "behave as before")].filter(Boolean).join(", and ");
  const onclick = () => tick(cases, true);
  return h("div", { class: "as-before" },
    h("h2", {}, title),
    cases.some(canTick) && h("button", { type: "button", onclick }, cases.length === 1 ? "Tick it" : "Tick them"),
    cases.every((each) => canTick(each) && each.unchanged) &&
      h("span", {}, "This approves the new prompt, and keeps the goldens as they are."));
}

function promptDiffs(key) {
  return (run.prompts[key] ?? []).map(({ title, rows }) =>
    h("details", { class: "prompt", open: "" }, h("summary", {}, title), diffTable(rows, ["before", "now"], state.twoColumns)));
}
