// Ticking cases, and the command that approves just those.

// A shell word that stands for a text which starts with a dash, and so would be read as an option.
const DASHED = /^("\$\(printf %b )?'?-/;

function tickBox(each) {
  const onchange = (event) => tick([each], event.target.checked);
  // Otherwise a browser that comes back to the page restores the ticks by position, onto other cases.
  const box = h("input", { type: "checkbox", autocomplete: "off", "aria-label": `Approve ${each.name}`, onchange });
  box.checked = state.ticked.has(each);
  return box;
}

function tick(cases, on) {
  for (const each of cases) if (canTick(each)) state.ticked[on ? "add" : "delete"](each);
  drawnCases().forEach((element, at) => {
    const box = element.querySelector("input");
    if (box) box.checked = state.ticked.has(state.matching[at]);
  });
  drawApproval();
}

/** A path as it is typed, or as a file manager or a terminal copies it. */
function plainPath(typed) {
  const path = typed.trim().replace(/^(["'])(.*)\1$/, "$2");
  if (path.startsWith("file://")) return path.replace(/^file:\/\/[^/]*/, "").replace(/(%[\da-f]{2})+/gi, unescaped);
  return path.replace(/\\([ ()'&])/g, "$1") || "run.json";
}

function unescaped(escapes) {
  const bytes = escapes.slice(1).split("%").map((hex) => parseInt(hex, 16));
  return new TextDecoder().decode(Uint8Array.from(bytes));
}

/** One word for a POSIX shell. The home folder stays outside the quotes, where the shell can expand it. */
function pathWord(typed) {
  const [, home = "", rest] = plainPath(typed).match(/^(~[\w.-]*\/|\$HOME\/|\$\{HOME\}\/)?(.*)$/s);
  const quoted = /^[\w./-]*$/.test(rest) ? rest : `'${rest.replaceAll("'", "'\\''")}'`;
  return (home.startsWith("$") ? "~/" : home) + quoted;
}

/** It names every case and its run, so that it stores just this page's outputs, and fails for any that it cannot. */
function updateCommand(cases, flags) {
  const selectors = cases.map((each) => each.selector);
  const runs = [...new Set(cases.flatMap((each) => each.runs))].flatMap((id) => ["--run", id]);
  const from = state.elsewhere ? ["--from", pathWord(state.file)] : [];
  const options = [...run.options, ...flags, ...runs, ...from];
  const dashed = selectors.some((word) => DASHED.test(word));
  const words = dashed ? [...options, "--", ...selectors] : [...selectors, ...options];
  return `snapgold update ${words.join(" ")}`;
}

/** One command stores new outputs, and another carries over the goldens of the cases that behave as before. */
function commandFor(cases) {
  const [stored, kept] = [false, true].map((unchanged) => cases.filter((each) => each.unchanged === unchanged));
  const force = stored.some((each) => each.needsForce) ? ["--force"] : [];
  // Where no case is ticked there is no command, since without a selector it would approve everything.
  return [
    stored.length && updateCommand(stored, force),
    kept.length && updateCommand(kept, ["--unchanged"]),
  ].filter(Boolean).join(" && ");
}

function drawApproval() {
  const cases = run.cases.filter((each) => state.ticked.has(each));
  const listed = new Set(state.matching);
  const unlisted = cases.filter((each) => !listed.has(each)).length;
  offer("unlisted", unlisted, `${figure(unlisted)} not in this list`);
  byId("approval").hidden = !cases.length && !run.live;
  byId("clear").hidden = !cases.length;
  (run.live ? drawButtons : drawCommand)(cases);
  padScrolling();
}

function drawCommand(cases) {
  const failing = cases.filter((each) => each.needsForce).length;
  const kept = cases.filter((each) => each.unchanged).length;
  byId("command").textContent = commandFor(cases);
  byId("from").checked = state.elsewhere;
  if (byId("file").value !== state.file) byId("file").value = state.file;
  byId("ticked").textContent = [`Approve ${count(cases.length, "case")}`,
    failing && `${figure(failing)} with failed checks`, kept && `${figure(kept)} carried over`].filter(Boolean).join(", ");
  byId("copy").textContent = "Copy";
}

async function copy() {
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(byId("command"));
    byId("copy").textContent = "Selected: press Ctrl+C";
  }
}
