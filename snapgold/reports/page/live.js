// Only under `review --web`: buttons that approve the ticked cases at once, in place of the command to copy.

let busy = false;

/** Asks the command that serves this page. Its answer always has every decision so far. */
async function send(action, wishes = {}) {
  if (busy) return;
  busy = true;
  try {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(wishes) };
    const response = await fetch(action, request);
    if (!response.ok) throw new Error(await response.text());
    take(await response.json());
    if (action === "finish") end("The review is finished. Commit the goldens, and close this tab.");
  } catch {
    end("This review has ended. To go on, run: snapgold review --web");
  }
  busy = false;
}

function take({ decisions, message, failed, can_undo: canUndo }) {
  for (const each of run.cases) {
    each.decision = decisions[each.number];
    if (each.decision) state.ticked.delete(each);
  }
  say(message, failed);
  byId("undo").disabled = !canUndo;
  redrawInPlace({});
}

function say(message, failed) {
  offer("said", message, message);
  byId("said").classList.toggle("failed", Boolean(failed));
  padScrolling();
}

function end(message) {
  for (const button of byId("live").querySelectorAll("button")) button.hidden = true;
  run.ended = true;
  state.ticked.clear();
  redrawInPlace({});
  say(message);
}

/** A case that breaks a check has a button of its own, so that ticking all does not wave it through. */
function approve(force) {
  const cases = [...state.ticked].filter((each) => each.needsForce === force);
  if (cases.length) send("approve", { cases: cases.map((each) => each.number), force });
}

function drawButtons(ticked) {
  const failing = ticked.filter((each) => each.needsForce).length;
  const [done, waiting] = [(each) => each.decision, (each) => each.selector && !each.decision].map((which) => run.cases.filter(which).length);
  byId("ticked").textContent = `${figure(done)} approved, ${figure(waiting)} waiting`;
  byId("approve").textContent = ticked.length > failing ? `Approve ${count(ticked.length - failing, "case")}` : "Approve";
  byId("approve").disabled = ticked.length === failing;
  offer("force", failing, `Approve ${figure(failing)} with failed checks`);
}

const LIVE_KEYS = { a: () => approve(false), u: () => send("undo") };
const LIVE_CLICKS = { approve: LIVE_KEYS.a, force: () => approve(true), undo: LIVE_KEYS.u, finish: () => send("finish") };
