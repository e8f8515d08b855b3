// What the reader has chosen to look at, and the colours and names that follow from it.

const MEMBER = data.tracks ? "track" : data.pixels ? "pixel" : "point";
const PALETTE = ["2563a8", "e07b1a", "2e9150", "cf3a3a", "8659b8", "8a5a44", "d963b0", "17a5b5",
  "a3a019", "27324a", "7fb2e8", "f2bc3c", "86cf74", "f59a8c", "c0a3e6", "c49c7c", "8c1d57",
  "0c635f", "5c6614", "4a3fd6"].map((hex) => hex.match(/../g).map((pair) => parseInt(pair, 16)));
const GREY = [154, 163, 175];
const PALE = [221, 225, 231];
/** From no confidence to full. */
const RAMP = [[165, 15, 21], [236, 96, 36], [246, 190, 70], [128, 190, 176], [37, 99, 168]];

const levels = data.levels ?? [];
const ownLevel = levels.find((level) => level.own);
/** `focus` is the label of the one group that stands out, or null. */
const view = { level: ownLevel, paint: "group", focus: null };
const watchers = [];

/** Calls draw() now, and whenever the view changes. */
function watch(draw) {
  watchers.push(draw);
  draw();
}

function change(changes) {
  Object.assign(view, changes);
  for (const draw of watchers) draw();
}

const showLevel = (level) => change({ level, focus: null });
const toggleFocus = (label) => change({ focus: label === view.focus ? null : label });

const css = (rgb) => `rgb(${rgb.join(" ")})`;
const blend = (from, to, share) => from.map((value, c) => Math.round(value + share * (to[c] - value)));

/** Past the palette, hues follow by the golden angle. */
function nthColour(n) {
  const wave = (third) => Math.cos(2.399963 * n + (2 * Math.PI * third) / 3);
  return PALETTE[n] ?? [0, 1, 2].map((third) => Math.round(105 + 25 * (n % 3) + 85 * wave(third)));
}

function confidenceColour(confidence) {
  const place = confidence * (RAMP.length - 1);
  const below = Math.min(Math.floor(place), RAMP.length - 2);
  return blend(RAMP[below], RAMP[below + 1], place - below);
}

/** The number of points with each label of a level, in the leaves that pass the test. */
function sizesAt(level, passes = () => true) {
  const sizes = new Map();
  level.labels.forEach((label, leaf) => {
    if (passes(leaf)) sizes.set(label, (sizes.get(label) ?? 0) + data.leaves[leaf]);
  });
  return sizes;
}

/** Of the groups that merge or split between two levels, the largest keeps its colour. */
function colourLevels() {
  const ascending = (level) => [...new Set(level.labels)].sort((a, b) => a - b);
  ownLevel.colours = new Map(ascending(ownLevel).map((label, n) => [label, nthColour(n)]));
  let used = ownLevel.colours.size;
  const inherit = (level, from, finer) => {
    const sizes = sizesAt(finer);
    const size = (leaf) => sizes.get(finer.labels[leaf]);
    const taken = new Set();
    level.colours = new Map();
    for (const leaf of [...data.leaves.keys()].sort((a, b) => size(b) - size(a))) {
      if (level.colours.has(level.labels[leaf])) continue;
      const source = from.labels[leaf];
      level.colours.set(level.labels[leaf], taken.has(source) ? nthColour(used++) : from.colours.get(source));
      taken.add(source);
    }
  };
  const own = levels.indexOf(ownLevel);
  for (let i = own + 1; i < levels.length; i++) inherit(levels[i], levels[i - 1], levels[i]);
  for (let i = own - 1; i >= 0; i--) inherit(levels[i], levels[i + 1], levels[i + 1]);
}

/** A true class takes the colour of the group that it matches, so that errors stand out. */
function colourClasses() {
  const { rows = [], classes = [] } = ownLevel.confusion ?? {};
  const matched = new Map(rows.map(({ label, match }) => [classes[match], ownLevel.colours.get(label)]));
  let used = ownLevel.colours.size;
  return data.classes.map((name) => matched.get(name) ?? nthColour(used++));
}

if (ownLevel) colourLevels();
const classColours = data.classes && colourClasses();
const knownWords = new Map(ownLevel?.groups.map(({ label, word }) => [label, word]));

/** A label is undefined where the group is too small to be listed. */
const labelOf = (leaf) => (leaf < 0 ? leaf : view.level.labels[leaf]);
const colour = (label, level = view.level) => (label === REJECTED ? GREY : level.colours.get(label) ?? PALE);
const shortName = (label, level = view.level) => (level.own && knownWords.get(label)) || `${label}`;

function fullName(label, level = view.level) {
  if (label === undefined) return "A small group";
  if (label === REJECTED) return "Rejected";
  return (level.own && knownWords.get(label)) || `Group ${label}`;
}

const swatch = (rgb) => element("span", { className: "swatch", style: `background: ${css(rgb)}` });
const groupName = (label) => element("span", {}, swatch(colour(label)), fullName(label));

/** Radio buttons for [value, words] pairs, which follow one field of the view. */
function chooser(title, field, options, choose) {
  if (options.length < 2) return null;
  const inputs = options.map(([value]) =>
    element("input", { type: "radio", name: field, onchange: () => choose(value) }));
  watch(() => options.forEach(([value], i) => (inputs[i].checked = value === view[field])));
  return element("div", { className: "chooser", role: "radiogroup", ariaLabel: title },
    element("span", {}, title), options.map(([, words], i) => element("label", {}, inputs[i], words)));
}

function controls() {
  const marks = (data.pixels ?? data.map)?.marks ?? {};
  const paints = ["group", ...["confidence", "truth"].filter((paint) => marks[paint])];
  const levelName = ({ k, own }) => whole(k) + (own ? " (result)" : "");
  const choosers = [
    chooser("Groups", "level", levels.map((level) => [level, levelName(level)]), showLevel),
    chooser("Colour", "paint", paints.map((paint) => [paint, paint]), (paint) => change({ paint })),
  ];
  return choosers.some(Boolean) && element("div", { id: "controls" }, choosers);
}
