// The groups of the chosen level: what sets each apart, its examples, and how they meet the truth.

const GROUPS_AT_FIRST = 20;
const TRAITS_AT_FIRST = 6;
const MOST_RELATIVES = 12;

const members = new Map(data.members?.map((member) => [member.row, member]));

function examples(title, rows) {
  if (rows.length === 0) return null;
  const shown = rows.map((row) => {
    const { name = rowName(row), picture: pixels } = members.get(row) ?? {};
    return pixels ? picture(pixels, name) : element("span", {}, name);
  });
  return chipLine(title, shown);
}

const chipLine = (title, chips) => chips.length > 0 &&
  element("div", { className: `line ${title.toLowerCase()}` }, element("span", {}, title),
    element("div", { className: "chips" }, chips));

/** Both numbers, with enough digits to tell them apart. */
function comparison(mean, others, isShare) {
  if (isShare) return `${Math.round(100 * mean)}% vs ${Math.round(100 * others)}%`;
  const largest = Math.max(Math.abs(mean), Math.abs(others));
  const digits = Math.min(7, Math.max(3, 2 + Math.floor(Math.log10(largest / Math.abs(mean - others)))));
  const notation = largest < 1e-4 || largest >= 1e9 ? "scientific" : "standard";
  const { format } = new Intl.NumberFormat("en", { maximumSignificantDigits: digits, notation });
  return `${format(mean)} vs ${format(others)}`;
}

function traitList(traits) {
  const name = (feature) => (data.named_columns ? feature : `${data.pixels ? "band" : "column"} ${feature}`);
  if (data.sparse) {
    const chips = (sign) => traits.filter(([, effect]) => sign * effect > 0).map(([feature, , ...numbers]) =>
      element("span", { title: comparison(...numbers) }, name(feature)));
    return [chipLine("High", chips(1)), chipLine("Low", chips(-1))];
  }
  const cells = ([feature, effect, ...numbers]) => {
    const length = 50 * Math.min(1, Math.abs(effect) / 3);
    return [
      element("span", {}, name(feature)),
      element("div", { className: "effect", title: `${effect} standard deviations` },
        element("div", { className: effect > 0 ? "above" : "below",
          style: `width: ${length}%; margin-left: ${effect > 0 ? 50 : 50 - length}%` })),
      element("span", {}, comparison(...numbers)),
    ];
  };
  const grid = (some) => element("div", { className: "traits" }, some.flatMap(cells));
  const rest = traits.slice(TRAITS_AT_FIRST);
  return [grid(traits.slice(0, TRAITS_AT_FIRST)),
    rest.length > 0 && element("details", {}, element("summary", {}, `${rest.length} more`), grid(rest))];
}

/** How a group of another level stands to the result's. */
function relatives(label) {
  const own = [...sizesAt(ownLevel, (leaf) => labelOf(leaf) === label).keys()].sort((a, b) => a - b);
  if (view.level.own || own.length === 0) return null;
  const names = own.slice(0, MOST_RELATIVES).map((other) => shortName(other, ownLevel)).join(", ");
  if (own.length > 1) {
    return `joins the result's groups ${names}` +
      (own.length > MOST_RELATIVES ? ` and ${whole(own.length - MOST_RELATIVES)} more` : "");
  }
  const split = sizesAt(view.level, (leaf) => ownLevel.labels[leaf] === own[0]).size > 1;
  return `${split ? "part" : "all"} of the result's group ${names}`;
}

function groupEntry({ label, size, confidence, traits = [], typical = [], doubtful = [] }) {
  const grouped = data.count - (data.pixels?.blank ?? 0);
  const facts = [`${counted(size, MEMBER)}, ${percent(size / grouped)}`,
    confidence !== undefined && label !== REJECTED && `confidence ${confidence.toFixed(2)}`,
    relatives(label)];
  const name = element("button", { ariaPressed: label === view.focus, onclick: () => toggleFocus(label) },
    groupName(label));
  return element("article", { className: label === view.focus ? "chosen" : "" },
    element("h3", {}, name, element("span", {}, facts.filter(Boolean).join(" · "))), traitList(traits),
    label === REJECTED ? examples("Worst", doubtful)
      : [examples("Typical", typical), examples("Doubtful", doubtful)]);
}

function groupsCard() {
  const list = element("div", {});
  let most = GROUPS_AT_FIRST;
  const draw = () => {
    const { groups, k } = view.level;
    const listed = groups.filter(({ label }) => label !== REJECTED).length;
    const shown = groups.filter(({ label }, i) => i < most || label === REJECTED || label === view.focus);
    const more = element("button", { className: "more", onclick: () => draw((most = Infinity)) },
      `Show ${listed < k ? `the ${whole(listed)} largest of` : "all"} ${whole(k)} groups`);
    list.replaceChildren(...shown.map(groupEntry));
    if (shown.length < groups.length) list.append(more);
    else if (listed < k) list.append(element("p", {}, `${counted(k - listed, "smaller group")} left out.`));
  };
  watch(draw);
  const profiled = levels.some(({ groups }) => groups[0]?.traits?.length > 0);
  const features = data.sparse ? "Features are high or low against the other groups. "
    : "Each feature shows its mean in the group vs that in the rest. ";
  const ranking = data.confidence_bars ? "have the most confidence, and doubtful ones the least"
    : "fit their group best, and doubtful ones worst";
  return card("groups", "Groups",
    `The largest first. ${profiled ? features : ""}Typical members ${ranking}. ` +
    `${data.pixels ? "x and y" : "Rows"} are counted from 1.`, list);
}

function confusionTable({ classes, rows }) {
  // Groups follow their matches, with the unmatched last, which puts agreement on the diagonal.
  const columns = inNaturalOrder(classes);
  const rank = ({ match }) => (match === undefined ? columns.length : columns.indexOf(match));
  const lines = rows.sort((a, b) => rank(a) - rank(b)).map(({ label, counts, match }) => {
    const total = counts.reduce((sum, count) => sum + count, 0) || 1;
    return [element("th", {}, groupName(label)), ...columns.map((column) => {
      const count = counts[column];
      const tint = column === match ? "46 145 80" : "207 58 58";
      const style = `background: rgb(${tint} / ${0.55 * Math.sqrt(count / total)})`;
      return element("td", { className: column === match ? "match" : "", style }, count || "");
    })];
  });
  return table(["", ...columns.map((column) => classes[column])], lines);
}

function confusionCard() {
  if (!ownLevel.confusion) return null;
  const holder = element("div", {});
  watch(() => holder.replaceChildren(confusionTable(view.level.confusion),
    view.level.confusion.whole ? "" : element("p", {}, "Only the largest are shown.")));
  return card("confusion", "Against the truth", "Groups found (rows) and true labels (columns), " +
    "for the points that have one. Green is the best one-to-one matching, and red counts as error.",
    holder, "wide");
}
