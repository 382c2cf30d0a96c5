// Charts over time. A series is {name, colour, values}, with a value or null for each bucket.

import { fill, html, svg } from "./dom.js";
import { amount, clock, sum } from "./format.js";

const LEFT = 40, RIGHT = 8, TOP = 8, BOTTOM = 22;
const TICK_SECONDS = [60, 120, 600, 900, 1800, 3 * 3600, 6 * 3600, 12 * 3600];

export const swatch = (colour) => html("i", { class: `swatch ${colour}` });

function roundUp(number) {
  const unit = 10 ** Math.floor(Math.log10(number));
  return [1, 2, 4, 6, 8, 10].find((times) => times * unit >= number) * unit;
}

const short = (number) => (number >= 1000 ? `${amount(number / 1000)}k` : amount(number));

function lines(series, { x, y }) {
  return series.map(({ colour, values }) => {
    // Steps of a trainer come with pauses, so a line runs on through buckets that had no answers.
    const points = values.flatMap((value, index) => (value == null ? [] : [[x(index + 0.5), y(value)]]));
    const dots = points.map(([cx, cy], index) => svg("circle", { cx, cy, r: index === points.length - 1 ? 3.5 : 1.5 }));
    return svg("g", { class: `line ${colour}` }, svg("polyline", { points: points.join(" ") }), dots);
  });
}

function bars(series, { x, y }) {
  const below = [];
  return series.map(({ colour, values }) => {
    const boxes = values.map((value, index) => {
      if (!value) return "";
      const low = below[index] ?? 0;
      below[index] = low + value;
      return `M${x(index + 0.08)} ${y(low)}V${y(low + value)}H${x(index + 0.92)}V${y(low)}Z`;
    });
    return svg("path", { class: `bars ${colour}`, d: boxes.join("") });
  });
}

function axes({ start, step, size }, { x, y }, top, label, width) {
  const levels = [0, top / 2, top].map((level) => [
    svg("line", { class: "rule", x1: x(0), x2: x(size), y1: y(level), y2: y(level) }),
    svg("text", { x: LEFT - 6, y: y(level) + 4, "text-anchor": "end" }, label(level)),
  ]);
  const every = TICK_SECONDS.find((seconds) => (seconds / (step * size)) * width > 64) ?? TICK_SECONDS.at(-1);
  const zone = new Date().getTimezoneOffset() * 60;
  const times = [];
  for (let time = Math.ceil((start - zone) / every) * every + zone; time < start + step * size; time += every) {
    const at = x((time - start) / step);
    if (at < width - 16) times.push(svg("text", { x: at, y: y(0) + 16, "text-anchor": "middle" }, clock(time, false)));
  }
  return [levels, times];
}

// The pointer outlives the charts, which are replaced at each poll.
let pointer = null;

function point(figure, picture, { history, series, show }, { x }) {
  const cursor = svg("line", { class: "cursor", y1: TOP, y2: picture.height.baseVal.value - BOTTOM });
  const tip = html("div", { class: "tip", "aria-hidden": "true" });

  function follow() {
    const box = picture.getBoundingClientRect();
    const index = pointer ? Math.floor((pointer.x - box.left - LEFT) / (x(1) - x(0))) : -1;
    if (index < 0 || index >= history.size || pointer.y < box.top || pointer.y > box.bottom) {
      cursor.remove();
      tip.remove();
      return;
    }
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(index + 0.5));
    const rows = series
      .filter(({ values }) => values[index] != null)
      .map(({ name, colour, values }) => html("div", {}, swatch(colour), name, html("b", {}, show(values[index]))));
    fill(tip, clock(history.start + index * history.step, history.step < 60), rows);
    tip.classList.toggle("left", index >= history.size / 2);
    picture.append(cursor);
    figure.append(tip);
  }

  for (const type of ["pointerdown", "pointermove", "pointerleave"]) {
    picture.addEventListener(type, (event) => {
      pointer = type === "pointerleave" && event.pointerType === "mouse" ? null : { x: event.x, y: event.y };
      follow();
    });
  }
  follow();
}

// Draws into a figure that is already in the page, since it needs the figure's width.
export function draw(figure, chart) {
  const { history, series, stacked, height, summary, least = 1, label = short } = chart;
  const width = figure.clientWidth;
  const totals = Array.from({ length: history.size }, (_, index) => sum(series.map(({ values }) => values[index])));
  const highest = stacked ? Math.max(...totals) : 0;
  const top = chart.top ?? (highest > least * 1.01 ? roundUp(highest) : least);
  const scale = {
    x: (index) => +(LEFT + (index / history.size) * (width - LEFT - RIGHT)).toFixed(2),
    y: (value) => +(height - BOTTOM - (value / top) * (height - TOP - BOTTOM)).toFixed(2),
  };
  const marks = stacked ? bars(series, scale) : lines(series, scale);
  const attributes = { width, height, role: "img", "aria-label": summary };
  const picture = svg("svg", attributes, axes(history, scale, top, label, width), marks);
  fill(figure, picture);
  point(figure, picture, chart, scale);
}
