// Building blocks. Strings reach the page only as text nodes and property values, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const run = data.run;
const REJECTED = -1;
const NO_DATA = -2;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function card(id, title, caption, content, className = "") {
  return element("section", { id, className },
    element("h2", {}, title), caption && element("p", {}, caption), content);
}

function table(headings, rows) {
  const head = element("thead", {}, element("tr", {}, headings.map((h) => element("th", {}, h))));
  const cell = (value) => (value instanceof HTMLTableCellElement ? value : element("td", {}, value));
  const body = element("tbody", {}, rows.map((row) => element("tr", {}, row.map(cell))));
  return element("div", { className: "scroll" }, element("table", {}, head, body));
}

const whole = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 2 : 1)}%`;
const spaced = (key) => key.replaceAll("_", " ");
/** The places of some names, with "9" before "10". */
const inNaturalOrder = (names) =>
  [...names.keys()].sort((a, b) => names[a].localeCompare(names[b], "en", { numeric: true }));

function brief(value) {
  if (typeof value !== "number") return String(value);
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return whole(value);
  const rounded = Number(value.toPrecision(3));
  return Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e6 ? rounded.toExponential() : `${rounded}`;
}

function bar(share, fill = "var(--accent)") {
  return element("div", { className: "bar" },
    element("div", { style: `width: ${100 * share}%; background: ${fill}` }));
}

/** The whole numbers that report.cpp packed. */
function unpacked({ width, bytes }) {
  const letters = atob(bytes);
  return Array.from({ length: letters.length / width }, (_, i) => {
    let value = 0;
    for (let byte = width - 1; byte >= 0; byte--) value = 256 * value + letters.charCodeAt(width * i + byte);
    return value + NO_DATA;
  });
}

function picture({ width, height, channels, pixels }, title) {
  const canvas = element("canvas", { width, height, title, role: "img" });
  const bytes = atob(pixels);
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let i = 0; i < width * height; i++) {
    for (let c = 0; c < 3; c++) image.data[4 * i + c] = bytes.charCodeAt(channels * i + (c % channels));
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

/** A canvas for rows of x, y pairs, with a function that puts such a pair on it. */
function plane(rows, title, size, margin, leastHeight = 0) {
  const extent = [1, 1];
  for (const row of rows) row.forEach((v, j) => (extent[j % 2] = Math.max(extent[j % 2], v ?? 0)));
  const scale = (size - 2 * margin) / Math.max(...extent);
  const width = leastHeight > 0 ? size : extent[0] * scale + 2 * margin;
  const height = Math.max(leastHeight, extent[1] * scale + 2 * margin);
  const canvas = element("canvas", { width, height, ariaLabel: title, role: "img", className: "plane" });
  const place = (x, y) =>
    [width / 2 + (x - extent[0] / 2) * scale, height / 2 + (y - extent[1] / 2) * scale];
  return { canvas, pen: canvas.getContext("2d"), place };
}

function dot(pen, [x, y], radius, fill) {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** Round values from low to high, at least `least` apart. */
function ticks(low, high, least) {
  const rough = Math.max((high - low) / 5, least);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const values = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) values.push(i * step);
  return values;
}

/** Plots [x, y] pairs as a line or as dots. `mark` is a labelled upright line. */
function chart(pairs, { xTitle, log, dots, mark, yText = brief, width = 340, height = 300 }) {
  const points = pairs.filter(([, y]) => y !== null && (!log || y > 0))
    .map(([x, y]) => [x, log ? Math.log10(y) : y]);
  if (points.length === 0) return null;
  const ys = points.map(([, y]) => y);
  const x0 = points[0][0] - 0.5;
  const x1 = points.at(-1)[0] + 0.5;
  const y0 = log ? Math.floor(Math.min(...ys)) : 0;
  const y1 = log ? Math.floor(Math.max(...ys)) + 1 : 1.08 * Math.max(...ys) || 1;
  const [left, right, top, bottom] = [50, width - 12, 10, height - 36];
  const across = (x) => left + ((x - x0) / (x1 - x0)) * (right - left);
  const up = (y) => bottom - ((y - y0) / (y1 - y0)) * (bottom - top);
  const label = (x, y, anchor, words) => shape("text", { x, y, "text-anchor": anchor }, words);

  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  for (const y of ticks(y0, y1, log ? 1 : 0)) {
    svg.append(shape("line", { class: "grid", x1: left, x2: right, y1: up(y), y2: up(y) }),
      label(left - 6, up(y) + 4, "end", yText(log ? 10 ** y : y)));
  }
  for (const x of ticks(x0, x1, 1)) svg.append(label(across(x), bottom + 16, "middle", whole(x + 0)));
  svg.append(label((left + right) / 2, height - 3, "middle", xTitle));
  if (mark && mark.x <= x1) {
    const x = across(mark.x);
    svg.append(shape("line", { class: "mark", x1: x, x2: x, y1: top, y2: bottom }),
      label(x - 5, top + 10, "end", mark.text));
  }
  const placed = points.map(([x, y]) => [across(x), up(y)]);
  if (dots || placed.length === 1) {
    const r = placed.length > 30 ? 2.2 : 3.5;
    svg.append(...placed.map(([cx, cy]) => shape("circle", { cx, cy, r })));
  } else {
    svg.append(shape("polyline", { class: "curve", points: placed.join(" ") }));
  }
  return svg;
}

/** A slider over frames, numbered from 0, that calls show(position) now and whenever it moves. */
function frameSlider(frames, show) {
  const input = element("input", { type: "range", min: 0, max: frames.length - 1, ariaLabel: "Frame" });
  const output = element("output", {});
  input.value = Math.floor(frames.length / 2);
  input.oninput = () => {
    output.textContent = `frame ${whole(frames[input.valueAsNumber] + 1)}`;
    show(input.valueAsNumber);
  };
  input.oninput();
  return element("div", { className: "slider" }, input, output);
}
