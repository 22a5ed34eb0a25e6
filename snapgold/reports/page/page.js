// What the reader has chosen, the keys and buttons that change it, and the start.

for (const each of run.cases.slice(run.notable - run.folded, run.notable)) each.folded = true;

const state = {
  filter: run.notable ? ATTENTION : "all",
  // Cases that were picked in the plot or by a shared change: { label, cases }.
  narrowed: null,
  search: "",
  twoColumns: innerWidth > 760,
  opened: true,
  ticked: new Set(),
  // Whether the outputs come from the JSON report at the path `file`.
  elsewhere: false,
  file: "run.json",
  theme: null,
  matching: [],
};

// Named after the page's content: ticks must not carry over to another run that was written to the same file.
const MEMORY = `snapgold ${byId("data").dataset.digest}`;

function remember() {
  const names = (cases) => [...cases].map((each) => each.name);
  const narrowed = state.narrowed && { label: state.narrowed.label, cases: names(state.narrowed.cases) };
  const kept = { ...state, matching: [], narrowed, ticked: names(state.ticked) };
  withStorage((storage) => storage.setItem(MEMORY, JSON.stringify({ kept, place: place() })));
}

/** Takes up what the reader had chosen before they left the page, and returns their place. */
function recall() {
  const memory = withStorage((storage) => JSON.parse(storage.getItem(MEMORY)));
  if (!memory) return null;
  const byName = new Map(run.cases.map((each) => [each.name, each]));
  const cases = (names) => new Set(names.map((name) => byName.get(name)));
  const { narrowed, ticked } = memory.kept;
  Object.assign(state, memory.kept, {
    narrowed: narrowed && { label: narrowed.label, cases: cases(narrowed.cases) },
    ticked: cases(ticked),
  });
  return memory.place;
}

function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    // A CI server may show the page in a sandbox, which has no storage. The page then starts afresh each time.
    return null;
  }
}

function redrawInPlace(changes) {
  const kept = place();
  Object.assign(state, changes);
  redrawAt(kept);
}

function switchTheme() {
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = state.theme = isDark ? "light" : "dark";
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => currentCase()?.querySelector("input")?.click(),
  s: () => currentCase()?.querySelector(".samples > summary")?.click(),
  ...(run.live ? LIVE_KEYS : { c: () => state.ticked.size && copy() }),
  "/": () => byId("search").select(),
};
const KEYS_IN_A_BOX = {
  search: {
    Enter: () => {
      byId("search").blur();
      drawnCases()[0]?.querySelector("summary").focus({ preventScroll: true });
      showFirstMatch();
    },
    Escape: () => {
      byId("search").blur();
      const kept = place();
      state.search = "";
      redrawAt(kept)?.querySelector("summary").focus({ preventScroll: true });
    },
  },
  file: { Enter: () => byId("copy").focus(), Escape: () => byId("file").blur() },
};

function onKey(event) {
  const action = (KEYS_IN_A_BOX[event.target.id] ?? KEYS)[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  event.preventDefault();
  action();
}

const CLICKS = {
  theme: switchTheme,
  columns: () => redrawInPlace({ twoColumns: !state.twoColumns }),
  open: () => redrawInPlace({ opened: !state.opened }),
  narrowed: () => relist({ narrowed: null }),
  outside: () => relist({ filter: "all", narrowed: null }),
  unlisted: () => narrow("ticked", state.ticked),
  tick: () => tick(state.matching, true),
  clear: () => tick(run.cases, false),
  more: () => drawMore(),
  copy,
  ...LIVE_CLICKS,
};
const INPUTS = {
  search: (box) => relist({ search: box.value }),
  from: (box) => setSource({ elsewhere: box.checked }),
  file: (box) => setSource({ elsewhere: true, file: box.value }),
};

function setSource(changes) {
  Object.assign(state, changes);
  drawApproval();
}

for (const [id, action] of Object.entries(CLICKS)) byId(id).addEventListener("click", action);
for (const [id, action] of Object.entries(INPUTS)) byId(id).addEventListener("input", () => action(byId(id)));
document.addEventListener("keydown", onKey);
addEventListener("resize", padScrolling);
addEventListener("pagehide", remember);

const lastPlace = recall();
// The browser would restore an offset in pixels, though the folds that were open are closed again.
history.scrollRestoration = lastPlace ? "manual" : "auto";
if (state.theme) document.documentElement.dataset.theme = state.theme;
for (const help of document.querySelectorAll("[data-needs]")) help.hidden = !run.cases.some((each) => each[help.dataset.needs]);
byId("elsewhere").hidden = run.command !== "check";
for (const part of document.querySelectorAll(`[data-only="${run.live ? "file" : "live"}"]`)) part.hidden = true;
drawOverview();
drawClosing();
drawFilters();
redrawAt(lastPlace);
if (run.live) send("decisions");
