// The reader's place in the list, whether the keys or the mouse took them there.

// With less of it in view than this, in pixels, a case no longer counts as the one being read.
const LEAST_IN_VIEW = 30;

const drawnCases = () => [...byId("cases").querySelectorAll(".case")];
const heading = (element) => element.querySelector("summary");

/** The part of the window that neither the tools nor the approval bar cover. */
function clearArea() {
  const sticky = [byId("tools"), byId("search")].find((each) => getComputedStyle(each).position === "sticky");
  return { top: sticky?.offsetHeight ?? 0, bottom: innerHeight - byId("approval").offsetHeight };
}

/** Tells the browser what is covered, so that nothing is scrolled to a place behind a bar. */
function padScrolling() {
  const { top, bottom } = clearArea();
  document.documentElement.style.scrollPadding = `${top + 8}px 0 ${innerHeight - bottom + 8}px`;
  document.body.style.paddingBottom = `${innerHeight - bottom}px`;
}

function isInView(element) {
  const [box, area] = [element.getBoundingClientRect(), clearArea()];
  return box.bottom > area.top + LEAST_IN_VIEW && box.top < area.bottom - LEAST_IN_VIEW;
}

/** The case that has the focus, unless the reader has scrolled away from it. */
function focusedCase() {
  const element = document.activeElement.closest("#cases > *")?.querySelector(".case");
  return element && isInView(element.parentNode) ? element : null;
}

/** The first case whose heading is in view, or else the one that fills the window. */
function topCase() {
  const { top } = clearArea();
  const inView = drawnCases().filter(isInView);
  return inView.find((element) => element.getBoundingClientRect().top >= top) ?? inView[0];
}

function goTo(element) {
  if (!element) return;
  heading(element).focus({ preventScroll: true });
  // Its parent also holds the prompt's change, if one stands above it.
  element.parentNode.scrollIntoView();
  heading(element).scrollIntoView({ block: "nearest" });
}

/** To the next case, or with -1 to the previous one. */
function move(step) {
  const from = focusedCase();
  if (!from) return goTo(topCase() ?? drawnCases().at(byId("cases").getBoundingClientRect().top > 0 ? 0 : -1));
  const at = drawnCases().indexOf(from) + step;
  if (at === drawnCases().length) drawMore();
  goTo(drawnCases()[at]);
}

/** The case that a key acts on. It takes the focus, which shows the reader which one that was. */
function currentCase() {
  if (!focusedCase() && topCase()) heading(topCase()).focus({ preventScroll: true });
  return focusedCase();
}

function scrollToList() {
  scrollBy(0, byId("list").getBoundingClientRect().top);
}

function showFirstMatch() {
  if (byId("list").getBoundingClientRect().top < 0) scrollToList();
  if (!query()) return;
  const hit = byId("cases").querySelector(".case .hit") ?? byId("listed");
  hit.scrollIntoView({ block: "nearest" });
}

/** Which case is being read and how far down the window it is, or null if none is in view. */
function place() {
  const element = focusedCase() ?? topCase();
  if (!element) return null;
  return { name: state.matching[drawnCases().indexOf(element)].name, top: element.getBoundingClientRect().top };
}

/** Draws the list again, with the case of `kept` where it was in the window. Returns that case's element. */
function redrawAt(kept) {
  drawCases();
  const at = state.matching.findIndex((each) => each.name === kept?.name);
  if (at < 0) return null;
  if (at >= PAGE_SIZE / 2) drawMore(at);
  const element = drawnCases()[at];
  // A case that has shrunk would be out of view at its old offset.
  const highest = clearArea().top - element.offsetHeight + 2 * LEAST_IN_VIEW;
  scrollBy(0, element.getBoundingClientRect().top - Math.max(kept.top, highest));
  return element;
}
