// The plot of agreement against price. It is drawn at the width that it has, so that its text keeps its size.

const PLOT = { height: 260, left: 44, right: 18, top: 18, bottom: 42, radius: 10, unknownWidth: 76 };
const LETTER_WIDTH = 6.8;

/** From a price to a place between 0 and 1, and the prices to mark. It is logarithmic if they lie far apart. */
function priceScale(prices, mostTicks) {
  const [least, most] = [Math.min(...prices), Math.max(...prices)];
  if (least > 0 && most / least > 12) {
    const [from, to] = [Math.floor(Math.log10(least)), Math.ceil(Math.log10(most))];
    const ticks = Array.from({ length: to - from + 1 }, (_, at) => 10 ** (from + at));
    return { place: (price) => (Math.log10(price) - from) / (to - from), ticks };
  }
  const rough = (most || 1) / mostTicks;
  const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough);
  const ticks = Array.from({ length: Math.ceil((most || 1) / step) + 1 }, (_, at) => at * step);
  return { place: (price) => price / ticks.at(-1), ticks };
}

const overlap = (one, other) => one.left < other.right && other.left < one.right && Math.abs(one.y - other.y) < 18;

/** Points that would hide each other move aside, and a name is left out where it has no room. */
function layOut(points, width) {
  const taken = [];
  for (const point of points) {
    const box = () => ({ left: point.x - PLOT.radius, right: point.x + PLOT.radius, y: point.y });
    const away = point.x > width / 2 ? -2 : 2;
    while (taken.some((other) => overlap(box(), other))) point.x += away;
    taken.push(box());
  }
  for (const point of points) {
    const [length, gap] = [point.name.length * LETTER_WIDTH, PLOT.radius + 5];
    const centred = Math.max(PLOT.left, Math.min(point.x - length / 2, width - length));
    const boxes = [[point.x + gap, 0], [point.x - gap - length, 0], [centred, 20], [centred, -20]]
      .map(([left, down]) => ({ left, right: left + length, y: point.y + down }));
    point.label = boxes.find((box) => box.left >= PLOT.left && box.right <= width && box.y > 8 &&
      box.y <= PLOT.height - PLOT.bottom && !taken.some((other) => overlap(box, other)));
    if (point.label) taken.push(point.label);
  }
  return points;
}

function pricePlot(candidates, width) {
  const prices = candidates.map((each) => each.price).filter((price) => price !== null);
  const hasUnknown = prices.length < candidates.length;
  const [floor, right] = [PLOT.height - PLOT.bottom, width - PLOT.right];
  const pricedTo = right - (hasUnknown ? PLOT.unknownWidth : 0);
  const unknownAt = prices.length ? right - PLOT.unknownWidth / 4 : (PLOT.left + right) / 2;
  const scale = prices.length ? priceScale(prices, width < 500 ? 3 : 6) : { ticks: [] };
  const x = (price) => (price === null ? unknownAt : PLOT.left + 14 + scale.place(price) * (pricedTo - PLOT.left - 14));
  const lowest = Math.min(...candidates.map((each) => each.agreement)) > 0.62 ? 0.6 : 0;
  const y = (share) => floor - ((share - lowest) / (1 - lowest)) * (floor - PLOT.top);
  const text = (at, down, anchor, words) => svg("text", { x: at, y: down, "text-anchor": anchor }, words);
  const points = candidates.map((each) => ({ ...each, x: x(each.price), y: y(each.agreement) }));
  const told = (each) => `${each.name}: agrees on ${each.figures[0]}, price ${each.figures.at(-1)}`;
  return svg("svg", { width, height: PLOT.height, role: "img", "aria-label": candidates.map(told).join("; ") },
    [0, 1, 2, 3, 4].map((quarter) => lowest + (quarter * (1 - lowest)) / 4).map((share) => [
      svg("line", { class: "grid", x1: PLOT.left, x2: right, y1: y(share), y2: y(share) }),
      text(PLOT.left - 6, y(share) + 4, "end", `${Math.round(share * 100)}%`)]),
    scale.ticks.map((price) => [
      svg("line", { class: "grid", x1: x(price), x2: x(price), y1: PLOT.top, y2: floor }),
      text(x(price), floor + 22, "middle", `$${Number(price.toPrecision(3))}`)]),
    hasUnknown && text(unknownAt, floor + 22, "middle", "unknown"),
    text(width / 2, PLOT.height - 3, "middle", prices.length ? "price of 1,000 outputs" : "Set prices in snapgold.toml."),
    layOut(points, width).map((point, at) => svg("g", {}, svg("title", {}, told(point)),
      svg("circle", { class: at ? "point" : "point best", cx: point.x, cy: point.y, r: PLOT.radius }),
      svg("text", { class: "number", x: point.x, y: point.y + 4 }, String(at + 1)),
      point.label && svg("text", { class: "name", x: point.label.left, y: point.label.y + 4 }, point.name))));
}
