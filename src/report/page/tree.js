// How the levels nest: a band for each, in which every group lies under the one that holds it.

/** The leaves in an order that keeps each group of each level together, the larger first. */
function nestedLeaves() {
  const sizes = levels.map((level) => sizesAt(level));
  return [...data.leaves.keys()].sort((a, b) => {
    const parting = levels.findIndex(({ labels }) => labels[a] !== labels[b]);
    const [first, second] = [levels[parting].labels[a], levels[parting].labels[b]];
    return sizes[parting].get(second) - sizes[parting].get(first) || first - second;
  });
}

function treeBand(level, leaves) {
  const sizes = sizesAt(level);
  const total = data.leaves.reduce((sum, size) => sum + size, 0);
  let left = 0;
  const blocks = new Map([...new Set(leaves.map((leaf) => level.labels[leaf]))].map((label) => {
    const [share, rgb] = [sizes.get(label) / total, colour(label, level)];
    const ink = 0.3 * rgb[0] + 0.6 * rgb[1] + 0.1 * rgb[2] > 150 ? "var(--ink)" : "white";
    left += share;
    return [label, element("div", {
      className: share > 0.004 ? "parted" : "",
      style: `left: ${100 * (left - share)}%; width: ${100 * share}%; background: ${css(rgb)}; color: ${ink}`,
      title: `${fullName(label, level)}: ${counted(sizes.get(label), MEMBER)}`,
      onclick: () => (level === view.level ? toggleFocus(label) : showLevel(level)),
    }, share > 0.015 && element("span", {}, shortName(label, level)))];
  }));
  const band = element("div", { className: "band" },
    element("span", { onclick: () => showLevel(level) }, whole(level.k)),
    element("div", {}, [...blocks.values()]));
  watch(() => {
    band.classList.toggle("chosen", level === view.level);
    const focus = level === view.level ? view.focus : null;
    for (const [label, block] of blocks) block.classList.toggle("faint", focus !== null && label !== focus);
  });
  return band;
}

function treeCard() {
  if (levels.length < 2) return null;
  const leaves = nestedLeaves();
  return card("tree", "Tree", "Coarser and finer ways to group the same points, with each group " +
    "under the one that holds it. Warnings, agreement and confidence are about the result's " +
    `${counted(ownLevel.k, "group")} alone.`, levels.map((level) => treeBand(level, leaves)), "wide");
}
