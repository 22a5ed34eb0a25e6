// The similarities of all cases, as a picture.

const PLOT = { mostDots: 14, barsHeight: 130, top: 22, namesWidth: 190, letterWidth: 6.8, narrowest: 480 };

/** A row for each of a few cases; a histogram for many. `narrow` is given a label and the cases picked. */
function plot(cases, width, narrow) {
  const few = cases.length <= PLOT.mostDots;
  // On a phone there is no room for a name beside its row, so it stands above it.
  const tight = width < PLOT.narrowest;
  const left = few && !tight ? PLOT.namesWidth : 12;
  const x = (value) => left + Math.max(0, value) * (width - left - 12);
  const rowHeight = tight ? 36 : 20;
  const bottom = PLOT.top + (few ? cases.length * rowHeight : PLOT.barsHeight);
  const ticks = [0, 0.2, 0.4, 0.6, 0.8, 1].map((value) => [
    svg("line", { class: "grid", x1: x(value), x2: x(value), y1: PLOT.top, y2: bottom }),
    svg("text", { x: x(value), y: bottom + 15, "text-anchor": "middle" }, String(value)),
  ]);
  const tolerances = [...new Set(cases.map((each) => each.tolerance))].filter((value) => value !== null).slice(0, 4);
  const limits = tolerances.map((value) => [
    svg("line", { class: "limit", x1: x(value), x2: x(value), y1: PLOT.top - 6, y2: bottom }),
    svg("text", { x: x(value), y: 11, "text-anchor": value > 0.85 ? "end" : value < 0.15 ? "start" : "middle" },
      tolerances.length > 1 ? String(value) : `tolerance ${value}`),
  ]);
  const marks = few ? dots(cases, x, rowHeight, tight, narrow) : bars(cases, x, tight ? 10 : 25, narrow);
  const statuses = [...new Set(cases.map(standing))];
  const usual = few ? "its usual range" : "the median usual range";
  return [
    svg("svg", { viewBox: `0 0 ${width} ${bottom + 20}`, width, role: "group", "aria-label": "Similarities" },
      ticks, marks, limits),
    h("p", { class: "legend" }, statuses.map(badge),
      cases.some((each) => each.usual) && h("span", {}, h("i", { class: "swatch" }), usual)),
  ];
}

function pickable(label, cases, narrow, ...shapes) {
  const pick = () => narrow(label, cases);
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    // The focus moves on, and the key would press the next button too.
    event.preventDefault();
    pick();
  };
  return svg("g", { role: "button", tabindex: 0, onclick: pick, onkeydown }, svg("title", {}, label), ...shapes);
}

const band = (x, [low, high], y, height) =>
  svg("rect", { class: "usual", x: x(low) - 3, width: Math.max(0, x(high) - x(low)) + 6, y, height, rx: 3 });

function dots(cases, x, rowHeight, tight, narrow) {
  const letters = Math.floor((tight ? x(1) - x(0) : x(0) - 12) / PLOT.letterWidth);
  return cases.map((each, at) => {
    const y = PLOT.top + (at + 1) * rowHeight - 10;
    const name = each.name.length > letters ? `…${each.name.slice(1 - letters)}` : each.name;
    const placed = tight ? { x: x(0), y: y - 12 } : { x: x(0) - 12, y: y + 4, "text-anchor": "end" };
    return pickable(`${each.name}: ${each.score}`, [each], narrow,
      svg("text", placed, name),
      svg("line", { class: "grid", x1: x(0), x2: x(1), y1: y, y2: y }),
      each.usual && band(x, each.usual, y - 6, 12),
      svg("circle", { class: `mark ${tone(standing(each))}`, cx: x(each.similarity), cy: y, r: 8 }),
      svg("text", { class: "sign", x: x(each.similarity), y: y + 3.5, "text-anchor": "middle" }, sign(standing(each))));
  });
}

function bars(cases, x, binCount, narrow) {
  const binOf = (each) => Math.min(binCount - 1, Math.floor(Math.max(0, each.similarity) * binCount + 1e-9));
  const bins = [...groupBy(cases, binOf)].sort(([one], [other]) => one - other);
  const tallest = Math.max(...bins.map(([, inside]) => inside.length));
  const ranges = cases.map((each) => each.usual).filter(Boolean);
  const median = (end) => ranges.map((range) => range[end]).sort((a, b) => a - b)[ranges.length >> 1];
  const columns = bins.map(([bin, inside]) => {
    const [from, to] = [bin / binCount, (bin + 1) / binCount];
    let y = PLOT.top + PLOT.barsHeight;
    const parts = [...groupBy(inside, standing)].map(([status, same]) => {
      const height = Math.max(2, (same.length / tallest) * (PLOT.barsHeight - 14));
      y -= height;
      return svg("rect", { class: `mark ${tone(status)}`, x: x(from) + 1, width: x(to) - x(from) - 2, y, height });
    });
    const total = svg("text", { class: "total", x: (x(from) + x(to)) / 2, y: y - 3 }, String(inside.length));
    return pickable(`similarity ${from.toFixed(2)} to ${to.toFixed(2)}`, inside, narrow, parts, total);
  });
  return [ranges.length > 0 && band(x, [median(0), median(1)], PLOT.top, PLOT.barsHeight), ...columns];
}
