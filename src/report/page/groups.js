// What a grouping looks like, and what about it calls for care.

const WEAK_GAP = 1.25; // The ratio of the eigenvalues on either side of k.
const HIGH_LEAK = 0.25;
const SMALL_GROUP = 0.05; // Of the mean group size.
const MANY_REJECTED = 0.2;
const HIGH_ERROR = 0.1;

const realGroups = () => data.groups.filter((group) => group.label !== REJECTED);
const labelList = (groups) =>
  `${groups.length === 1 ? "Group" : "Groups"} ${groups.map((group) => group.label).join(", ")}`;

function groupDoubts() {
  const doubts = [];
  if (run.scores?.error > HIGH_ERROR) {
    doubts.push(`${percent(run.scores.error)} of the points disagree with the true labels.`);
  }
  // Motions are settled by their geometry; the spectrum only proposes them.
  const [last, next] = data.tracks ? [] : data.eigenvalues.slice(run.k - 1, run.k + 1);
  if (next === 0) {
    doubts.push(`The graph falls into more than ${counted(run.k, "piece")}, so nothing in it says ` +
      "which pieces belong together.");
  } else if (next < WEAK_GAP * last) {
    doubts.push(`The spectrum has no clear gap after ${counted(run.k, "group")}. Another number ` +
      "of groups may fit as well, and some groups may be split or merged.");
  }
  const leaky = realGroups().filter((group) => group.leak > HIGH_LEAK);
  if (leaky.length > 0) {
    doubts.push(`${labelList(leaky)}: over ${100 * HIGH_LEAK}% of the links, by weight, lead to ` +
      "other groups, so the borders are uncertain.");
  }
  const small = realGroups().filter((group) => group.size < (SMALL_GROUP * data.count) / run.k);
  if (small.length > 0) {
    doubts.push(`${labelList(small)}: under ${100 * SMALL_GROUP}% of the average size. Stray ` +
      "points may have taken the place of a real group.");
  }
  if (run.rejected > MANY_REJECTED * data.count) {
    doubts.push(`${percent(run.rejected / data.count)} of the points fit no group.`);
  }
  return doubts;
}

function affinityCard() {
  if (!data.affinity) return null;
  const canvas = picture(data.affinity, "The affinity, sorted by group");
  canvas.className = "square";
  return card("affinity", "Affinity", "Links between points, sorted by group. Clean groups are " +
    `dark blocks on the diagonal; ${percent(data.leak)} of the weight lies outside them.`, canvas);
}

function spectrumCard() {
  if (data.eigenvalues.length === 0) return null;
  const plot = chart(data.eigenvalues.map((value, i) => [i + 1, value]),
    { xTitle: "eigenvalue number", dots: true, mark: { x: run.k + 0.5, text: `k = ${run.k}` } });
  const candidates = run.k_candidates.slice(0, 5).map(({ k, score }) => `${k} (${brief(score)})`);
  return card("spectrum", "Spectrum", "The smallest eigenvalues of the graph's Laplacian. A jump " +
    "just after the dashed line supports this number of groups.",
    [plot, candidates.length > 0 &&
      element("p", {}, `k was estimated. Candidates and their scores: ${candidates.join(", ")}.`)]);
}

function embeddingCard() {
  if (data.positions.length === 0) return null;
  const [size, spread] = [900, 30];
  const { canvas, pen, place } = plane(data.positions, "The embedding", size, 2.4 * spread, true);
  const sums = new Map();
  pen.globalAlpha = data.positions.length > 1000 ? 0.5 : 0.8;
  data.positions.forEach((position, i) => {
    const label = data.sample_labels[i];
    const [x, y] = place(...position);
    // A sunflower pattern parts the points that coincide.
    const [radius, angle] = [spread * Math.sqrt((i * 0.7548777) % 1), i * 2.399963];
    dot(pen, [x + radius * Math.cos(angle), y + radius * Math.sin(angle)], 4, colour(label));
    const [sumX, sumY, count] = sums.get(label) ?? [0, 0, 0];
    sums.set(label, [sumX + x, sumY + y, count + 1]);
  });
  Object.assign(pen, { globalAlpha: 1, textAlign: "center", textBaseline: "middle", lineWidth: 7,
    font: `bold ${sums.size > 20 ? 24 : 34}px sans-serif`, strokeStyle: "white", fillStyle: "#1c2430" });
  sums.delete(REJECTED);
  for (const [label, [x, y, count]] of sums) {
    pen.strokeText(label, x / count, y / count);
    pen.fillText(label, x / count, y / count);
  }
  const shown = data.positions.length;
  return card("embedding", "Embedding",
    `Spectral coordinates${shown < data.count ? ` of ${whole(shown)} points` : ""}, each group ` +
    "on its own spoke, slightly scattered. Points between groups are in doubt.", canvas);
}

function memberList(members) {
  const name = (member) => member.name ?? `row ${member.row}`;
  return element("div", { className: members[0]?.picture ? "members pictures" : "members" },
    members.map((m) => (m.picture ? picture(m.picture, name(m)) : element("span", {}, name(m)))));
}

function groupsCard() {
  const largest = Math.max(...data.groups.map((group) => group.size));
  const rows = data.groups.map((group) => [
    groupName(group.label),
    element("div", { className: "tight" }, whole(group.size),
      bar(group.size / largest, colour(group.label))),
    element("span", { className: "tight" }, percent(group.leak)),
    memberList(group.typical),
    memberList(group.doubtful),
  ]);
  const shown = realGroups().length;
  return card("groups", "Groups",
    (shown < run.k ? `The ${shown} largest of ${whole(run.k)} groups. ` : "") +
    "Typical members fit their group best, and doubtful ones worst. Rows are counted from 1.",
    table(["Group", "Size", "Links to others", "Typical", "Doubtful"], rows), "wide");
}

function confusionCard() {
  if (!data.confusion) return null;
  const { classes, rows, whole: complete } = data.confusion;
  // Groups follow their matches, with the unmatched last, which puts agreement on the diagonal.
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const columns = [...classes.keys()].sort((a, b) => byName(classes[a], classes[b]));
  const rank = ({ match }) => (match === undefined ? columns.length : columns.indexOf(match));
  const lines = rows.sort((a, b) => rank(a) - rank(b)).map(({ label, counts, match }) => {
    const total = counts.reduce((sum, count) => sum + count, 0) || 1;
    return [groupName(label), ...columns.map((column) => {
      const count = counts[column];
      const tint = column === match ? "46 145 80" : "207 58 58";
      const style = `background: rgb(${tint} / ${0.55 * Math.sqrt(count / total)})`;
      return element("td", { className: column === match ? "match" : "", style }, count || "");
    })];
  });
  return card("confusion", "Against the truth",
    "Groups found (rows) and true labels (columns). Green is the best one-to-one matching, and " +
    `red counts as error.${complete ? "" : " Only the largest are shown."}`,
    table(["Group", ...columns.map((column) => classes[column])], lines),
    classes.length > 6 ? "wide" : "");
}
