// The points where the graph puts them, and pixels in their picture.

const MOST_NAMED_GROUPS = 30;

function rowName(row) {
  if (!data.pixels) return `row ${row + 1}`;
  return `x ${(row % data.pixels.width) + 1}, y ${Math.floor(row / data.pixels.width) + 1}`;
}

/** The colours and descriptions of some points, under the current view. */
class Marks {
  constructor(marks) {
    for (const [name, values] of Object.entries(marks)) this[name] = unpacked(values);
  }

  label(i) {
    return labelOf(this.leaf[i]);
  }

  isFaint(i) {
    return view.focus !== null && this.label(i) !== view.focus;
  }

  colour(i) {
    const rgb = view.paint === "truth" ? classColours[this.truth[i]] ?? PALE
      : view.paint === "confidence" && this.leaf[i] !== REJECTED ? confidenceColour(this.confidence[i] / 100)
      : colour(this.label(i));
    return this.isFaint(i) ? blend(rgb, [240, 242, 245], 0.85) : rgb;
  }

  lines(i) {
    const truth = data.classes?.[this.truth[i]];
    return [groupName(this.label(i)),
      this.confidence && `confidence ${(this.confidence[i] / 100).toFixed(2)}`, truth && `truth: ${truth}`];
  }
}

/** Names what the pointer is on. find(x, y) takes the canvas's coordinates, and may give null. */
function withPointer(canvas, marks, find, name) {
  const tip = element("div", { className: "tip", role: "tooltip", hidden: true });
  const under = ({ offsetX, offsetY }) => find((offsetX * canvas.width) / canvas.clientWidth,
    (offsetY * canvas.height) / canvas.clientHeight);
  canvas.onpointermove = canvas.onpointerdown = (event) => {
    const i = under(event);
    tip.hidden = i === null;
    if (tip.hidden) return;
    tip.replaceChildren(element("strong", {}, name(i)),
      ...marks.lines(i).filter(Boolean).map((line) => element("div", {}, line)));
    const room = canvas.parentElement.clientWidth - tip.offsetWidth;
    const left = canvas.offsetLeft + event.offsetX - tip.offsetWidth / 2;
    tip.style.left = `${Math.max(0, Math.min(room, left))}px`;
    tip.style.top = `${event.offsetY - tip.offsetHeight - 14}px`;
  };
  canvas.onpointerleave = (event) => (tip.hidden ||= event.pointerType === "mouse");
  canvas.onclick = (event) => {
    const i = under(event);
    toggleFocus(i === null ? null : marks.label(i) ?? null);
  };
  return element("div", { className: "pointed" }, canvas, tip);
}

function legend(marks) {
  const box = element("div", { className: "legend" });
  const ramp = element("span", { className: "ramp",
    style: `background: linear-gradient(to right, ${RAMP.map(css)})` });
  const keyed = (rgb, words) => element("span", {}, swatch(rgb), words);
  const keys = {
    group: () => (view.level.k <= MOST_NAMED_GROUPS ? view.level.groups.map(({ label }) => label) : [])
      .sort((a, b) => a - b)
      .map((label) => keyed(colour(label), label === REJECTED ? "rejected" : shortName(label))),
    confidence: () => [element("span", {}, "0, in doubt", ramp, "1, sure")],
    truth: () => [
      ...(data.classes.length <= MOST_NAMED_GROUPS ? inNaturalOrder(data.classes) : [])
        .map((i) => keyed(classColours[i], data.classes[i])),
      ...(marks.truth.includes(REJECTED) ? [keyed(PALE, "no true label")] : []),
    ],
  };
  watch(() => box.replaceChildren(...keys[view.paint]()));
  return box;
}

/** Writes each group's name amid its points, or above a small island, unless another is there. */
function nameGroups(pen, places, marks) {
  const size = innerWidth < 600 ? 44 : 30;
  Object.assign(pen, { textAlign: "center", textBaseline: "middle",
    font: `600 ${size}px system-ui, sans-serif` });
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const taken = [];
  const labels = view.focus === null ? view.level.groups.map(({ label }) => label) : [view.focus];
  for (const label of labels.length <= MOST_NAMED_GROUPS ? labels : []) {
    const own = places.filter((_, i) => marks.label(i) === label);
    if (label === REJECTED || own.length === 0) continue;
    const medians = [0, 1].map((axis) => median(own.map((place) => place[axis])));
    const middle = own[nearest(own, ...medians, Infinity)];
    const radius = median(own.map(([x, y]) => Math.hypot(x - middle[0], y - middle[1])));
    const words = [...shortName(label)].slice(0, 20).join("");
    const half = pen.measureText(words).width / 2 + 6;
    const x = Math.max(half, Math.min(pen.canvas.width - half, middle[0]));
    const y = Math.max(size / 2, middle[1] - (radius < size ? 1.5 * radius + 0.8 * size : 0));
    const overlaps = (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < size;
    if (taken.some(overlaps)) continue;
    taken.push({ x, y, half });
    pen.fillStyle = "#fffd";
    pen.fillRect(x - half, y - 0.55 * size, 2 * half, size);
    pen.fillStyle = "#1c2430";
    pen.fillText(words, x, y);
  }
}

/** Which of the places is nearest to x, y, or null if none is within reach. */
function nearest(places, x, y, reach) {
  let best = null;
  places.forEach((place, i) => {
    const distance = Math.hypot(place[0] - x, place[1] - y);
    if (distance < reach) [best, reach] = [i, distance];
  });
  return best;
}

function mapCard() {
  if (!data.map) return null;
  const [marks, rows] = [new Marks(data.map.marks), unpacked(data.map.rows)];
  const { canvas, pen, place } = plane(data.map.positions, "The map", 1200, 48, 600);
  const places = data.map.positions.map((position) => place(...position));
  const radius = Math.max(2.6, Math.min(9, 170 / Math.sqrt(rows.length)));
  watch(() => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    for (const faint of [true, false]) {
      places.forEach((at, i) => marks.isFaint(i) === faint && dot(pen, at, radius, css(marks.colour(i))));
    }
    if (view.paint !== "truth") nameGroups(pen, places, marks);
  });
  const pointed = withPointer(canvas, marks, (x, y) => nearest(places, x, y, 30),
    (i) => data.map.names?.[i] ?? rowName(rows[i]));
  return card("map", "Map",
    (rows.length < data.count ? `${whole(rows.length)} of the ${MEMBER}s, placed` : "Placed") +
    " by the graph's links alone, without their labels. Groups that are really apart are islands; " +
    "one cloud in several colours has been cut through. Distances between islands mean little.",
    [pointed, !data.pixels && legend(marks)]);
}

function pixelsCard() {
  if (!data.pixels) return null;
  const { step } = data.pixels;
  const [height, width] = [data.pixels.height, data.pixels.width].map((side) => Math.ceil(side / step));
  const marks = new Marks(data.pixels.marks);
  const canvas = element("canvas", { width, height, role: "img", ariaLabel: "The pixels' labels" });
  canvas.style.maxWidth = `${Math.max(40, (480 * width) / height)}px`;
  watch(() => {
    const image = new ImageData(width, height);
    marks.leaf.forEach((leaf, i) => leaf === NO_DATA || image.data.set([...marks.colour(i), 255], 4 * i));
    canvas.getContext("2d").putImageData(image, 0, 0);
  });
  const find = (x, y) => {
    const i = Math.floor(y) * width + Math.floor(x);
    return marks.leaf[i] > NO_DATA ? i : null;
  };
  const name = (i) => rowName(step * (Math.floor(i / width) * data.pixels.width + (i % width)));
  return card("pixels", "Picture", `${whole(data.pixels.height)} x ${whole(data.pixels.width)} pixels` +
    (step > 1 ? `, with one row and column in ${step} shown.` : ".") +
    (data.pixels.blank > 0 ? " Those without data are blank." : ""),
    [withPointer(canvas, marks, find, name), legend(marks)]);
}
