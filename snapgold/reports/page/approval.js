// Ticking cases, and the command that approves just those.

function tickBox(each) {
  const onchange = (event) => tick([each], event.target.checked);
  // Otherwise a browser that comes back to the page restores the ticks by position, onto other cases.
  const box = h("input", { type: "checkbox", autocomplete: "off", "aria-label": `Approve ${each.name}`, onchange });
  box.checked = state.ticked.has(each);
  return box;
}

function tick(cases, on) {
  for (const each of cases) if (each.selector) state.ticked[on ? "add" : "delete"](each);
  drawnCases().forEach((element, at) => {
    const box = element.querySelector("input");
    if (box) box.checked = state.ticked.has(state.matching[at]);
  });
  drawCommand();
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

function drawCommand() {
  const cases = run.cases.filter((each) => state.ticked.has(each));
  const failing = cases.filter((each) => each.status === "fail").length;
  const from = state.elsewhere ? ["--from", pathWord(state.file)] : [];
  const options = [...run.options, ...(failing ? ["--force"] : []), ...from];
  const selectors = cases.map((each) => each.selector);
  const dashed = cases.some((each) => each.name.startsWith("-"));
  const words = dashed ? [...options, "--", ...selectors] : [...selectors, ...options];
  // Without a selector the command would approve everything.
  byId("command").textContent = cases.length ? `snapgold update ${words.join(" ")}` : "";
  byId("approval").hidden = !cases.length;
  byId("from").checked = state.elsewhere;
  if (byId("file").value !== state.file) byId("file").value = state.file;

  const listed = new Set(state.matching);
  const unlisted = cases.filter((each) => !listed.has(each)).length;
  byId("ticked").textContent = `Approve ${count(cases.length, "case")}` + (failing ? `, ${figure(failing)} with failed checks` : "");
  offer("unlisted", unlisted, `${figure(unlisted)} not in this list`);
  byId("copy").textContent = "Copy";
  padScrolling();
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
