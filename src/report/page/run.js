// What every run has, and the page as a whole.

const ENDINGS = {
  converged: "converged",
  planned_stop: "stopped early, as planned,",
  iteration_limit: "reached its limit without converging",
  breakdown: "broke down",
};
const WARNING_SUBJECTS = { groups: "groups", convergence: "solver" };

/** With a capital and a full stop, and no line break within the name of an option. */
const sentence = (words) => (words.charAt(0).toUpperCase() + words.slice(1).replace(/\.?$/, "."))
  .split(/(?<= )(--?[a-z][a-z-]*)/)
  .map((piece, i) => (i % 2 ? element("span", { className: "tight" }, piece) : piece));
const bullets = (lines) => element("ul", {}, lines.map((line) => element("li", {}, line)));
const factList = (facts) => element("dl", {}, facts.map(([name, value]) =>
  element("div", {}, element("dt", {}, name), element("dd", {}, value))));

function headline() {
  if (data.overlays) return masksHeadline();
  if (!data.levels) return `Background of ${counted(data.shares.at(-1)[0] + 1, "frame")}`;
  return `${counted(run.k, data.tracks ? "motion" : "group")} in ${counted(data.count, MEMBER)}`;
}

function header() {
  const more = data.input_count - run.inputs.length;
  const inputs = run.inputs.join(", ") + (more > 0 ? ` and ${whole(more)} more` : "");
  const { k, rejected = 0, agreement, ...sizes } = run;
  const facts = Object.entries(sizes).filter(([, value]) => typeof value === "number")
    .map(([key, value]) => [spaced(key), whole(value)]);
  const blank = data.pixels?.blank ?? 0;
  if (k !== undefined) facts.push([run.k_candidates.length > 0 ? "groups, estimated" : "groups", whole(k)]);
  if (rejected > blank) facts.push(["rejected", whole(rejected - blank)]);
  if (blank > 0) facts.push(["without data", whole(blank)]);
  if (agreement !== undefined) facts.push(["agreement", agreement.toFixed(2)]);
  if (run.scores) {
    const { error, nmi, ari } = run.scores;
    facts.push(["error", percent(error)], ["NMI", nmi.toFixed(3)], ["ARI", ari.toFixed(3)]);
  }
  return element("header", {},
    element("h1", {}, headline()),
    element("p", {}, `lnrsi ${run.version} ${run.command}: ${inputs}`),
    factList(facts));
}

function trustCard() {
  const warnings = run.warnings.map((warning, i) => {
    const subject = WARNING_SUBJECTS[run.warning_kinds[i]];
    return element("span", {}, sentence(warning), subject && element("small", {}, subject));
  });
  const notes = run.notes.length > 0 && element("div", { id: "notes" }, bullets(run.notes.map(sentence)));
  if (warnings.length > 0) {
    return card("trust", "Reasons for care", "", [bullets(warnings), notes], "caution");
  }
  return card("trust", "No warnings", "The run's own checks found nothing amiss. They cannot " +
    "tell whether this result is the one that you are looking for, so look it over.", notes);
}

function solverEnding() {
  const ending = run.convergence;
  if (!ending) return "";
  const residual = Math.max(ending.primal_residual, ending.dual_residual);
  return `The solver ${ENDINGS[ending.status]} after ` +
    `${counted(ending.iterations, "iteration")}, with a residual of ${brief(residual)}.`;
}

const hasHistory = () => run.convergence && data.history.length > 1;

function convergenceCard() {
  return hasHistory() && card("convergence", "Convergence", solverEnding(),
    chart(data.history.map(([i, value]) => [i + 1, value]),
      { xTitle: "residual at each check", log: true, height: 200 }));
}

function stagesCard() {
  const stages = Object.entries(run.stages);
  const longest = Math.max(1e-9, ...stages.map(([, seconds]) => seconds));
  const time = (s) => (s < 1 ? `${(1000 * s).toFixed(1)} ms` : `${s.toFixed(2)} s`);
  return card("stages", "Time", "", table([], stages.map(([stage, seconds]) => [
    element("th", {}, stage),
    element("span", { className: "tight" }, time(seconds)),
    bar(seconds / longest),
  ])));
}

function settingsCard() {
  const settings = Object.entries(run.settings).map(([key, value]) => [spaced(key), brief(value)]);
  return settings.length > 0 &&
    card("settings", "Settings", hasHistory() ? "" : solverEnding(), factList(settings));
}

function groupingCards() {
  const maps = element("div", { className: "maps" }, pixelsCard(), mapCard());
  return [
    agreementCard(), tracksCard(),
    element("div", { className: "explorer" }, controls(), treeCard(),
      maps.hasChildNodes() && maps, groupsCard(), confusionCard()),
    candidatesCard(), countsCard(), affinityCard(), spectrumCard(),
  ];
}

const results = data.levels ? groupingCards()
  : data.overlays ? masksCards() : [framesCard(), sharesCard()];
document.title = `${headline()} - lnrsi`;
document.body.append(header(), element("main", {},
  trustCard(), results, stagesCard(), convergenceCard(), settingsCard()));
