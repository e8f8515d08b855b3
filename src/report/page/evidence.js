// What the run tried, and what spoke for its result. The page passes no judgement of its own.

const CANDIDATES_AT_FIRST = 6;

function agreementCard() {
  if (run.agreement === undefined && !data.confidence_bars) return null;
  const bars = data.confidence_bars ?? [];
  const tallest = Math.max(1, ...bars);
  const edge = (i) => (i / bars.length).toFixed(2);
  const histogram = element("div", { className: "histogram" }, bars.map((count, i) => element("div", {
    title: `${edge(i)} to ${edge(i + 1)}: ${counted(count, MEMBER)}`,
    style: `height: ${count > 0 ? 2 + (98 * count) / tallest : 0}%; ` +
      `background: ${css(confidenceColour((i + 0.5) / bars.length))}`,
  })));
  const axis = element("div", { className: "axis" },
    ["0", `${MEMBER}s by confidence in their label`, "1"].map((words) => element("span", {}, words)));
  const [title, caption] = run.agreement === undefined ? ["Confidence", ""]
    : [`Agreement ${run.agreement.toFixed(2)}`, "From 0 to 1: how far to trust the groups."];
  return card("agreement", title, caption, bars.length > 0 && [histogram, axis]);
}

const measured = (words, share) =>
  element("div", { className: "measured" }, element("span", {}, words), bar(share));

function candidatesCard() {
  if (!run.candidates) return null;
  const tried = [...run.candidates].sort((a, b) =>
    b.weight - a.weight || b.points - a.points || b.agreement - a.agreement);
  const varies = (key) => tried.some((one) => one[key] !== tried[0][key]);
  const columns = [
    tried.some((one) => one.space) &&
      ["Space", (one) => one.space + (one.whitening > 0 ? ` ${one.whitening}` : "")],
    tried.some((one) => one.graph) && ["Graph", (one) => one.graph || "none"],
    ["Cut", (one) => one.cut],
    varies("k") && ["k", (one) => whole(one.k)],
    varies("points") && ["Points", (one) => whole(one.points)],
    ["Agreement", (one) => measured(one.agreement.toFixed(2), one.agreement)],
    ["Weight", (one) => measured(one.weight > 0 ? percent(one.weight) : "0", one.weight)],
  ].filter(Boolean);
  const listing = (some) =>
    table(columns.map(([heading]) => heading), some.map((one) => columns.map(([, cell]) => cell(one))));
  const first = Math.min(CANDIDATES_AT_FIRST, tried.filter((one) => one.weight > 0).length);
  const rest = tried.slice(first);
  const share = rest.reduce((sum, one) => sum + one.weight, 0);
  return card("candidates", "What was tried", "Each candidate compares the points in a space, links " +
    "them in a graph and cuts that. Its agreement with other cuts earns it a weight in the result." +
    (varies("points") ? " Those on a sample chose what to run on all points." : ""),
    [listing(tried.slice(0, first)), rest.length > 0 && element("details", {},
      element("summary", {},
        `${whole(rest.length)} more, with ${share > 0 ? `${percent(share)} of the` : "no"} weight`),
      listing(rest))]);
}

function countsCard() {
  if (run.k_candidates.length === 0) return null;
  const best = Math.max(1e-9, ...run.k_candidates.map(({ score }) => score));
  return card("counts", "Number of groups", "It was estimated. The choice comes first, and a higher " +
    "score is stronger evidence.", table(["k", "Score"], run.k_candidates.map(({ k, score }) =>
    [whole(k), measured(score.toFixed(2), Math.max(0, score) / best)])));
}

function affinityCard() {
  if (!data.affinity) return null;
  const canvas = picture(data.affinity, "The affinity, sorted by group");
  canvas.className = "square";
  return card("affinity", "Affinity", "The graph's links, with the points sorted by the result's " +
    "groups. Ink outside the diagonal blocks links one group to another.", canvas);
}

function spectrumCard() {
  if (!(data.eigenvalues?.length > 0)) return null;
  const plot = chart(data.eigenvalues.map((value, i) => [i + 1, value]),
    { xTitle: "eigenvalue number", dots: true, mark: { x: run.k + 0.5, text: `k = ${run.k}` } });
  return card("spectrum", "Spectrum", "The smallest eigenvalues of the graph's Laplacian. There is " +
    "one near 0 for each piece of the graph that hardly touches the rest.", plot);
}
