// What every run has, and the page as a whole.

const ENDINGS = {
  converged: "converged",
  planned_stop: "stopped early, as planned,",
  iteration_limit: "reached its limit without converging",
  breakdown: "broke down",
};

const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1).replace(/\.?$/, ".");
const bullets = (lines) => element("ul", {}, lines.map((line) => element("li", {}, line)));
const factList = (facts) => element("dl", {}, facts.map(([name, value]) =>
  element("div", {}, element("dt", {}, name), element("dd", {}, value))));

function headline() {
  if (!data.groups) return `Background of ${counted(data.shares.at(-1)[0] + 1, "frame")}`;
  const [group, member] = data.tracks ? ["motion", "track"] : ["group", "point"];
  return `${counted(run.k, group)} in ${counted(data.count, member)}`;
}

function header() {
  const more = data.input_count - run.inputs.length;
  const inputs = run.inputs.join(", ") + (more > 0 ? ` and ${whole(more)} more` : "");
  const facts = Object.entries(run)
    .filter(([key, value]) => typeof value === "number" && (key !== "rejected" || value > 0))
    .map(([key, value]) => [key === "k" ? "groups" : spaced(key), whole(value)]);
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
  const doubts = [...run.warnings.map(sentence), ...(data.groups ? groupDoubts() : videoDoubts())];
  if (doubts.length > 0) return card("trust", "Reasons for care", "", bullets(doubts), "wide caution");
  return card("trust", "No warnings", "The run's own checks found nothing amiss. They cannot " +
    "tell whether this result is the one that you are looking for, so look it over.", null, "wide");
}

function notesCard() {
  return run.notes.length > 0 && card("notes", "Notes", "", bullets(run.notes.map(sentence)), "wide");
}

function convergenceCard() {
  const ending = run.convergence;
  if (!ending) return card("convergence", "Convergence", "No solver reported any iterations.", null);
  const residual = Math.max(ending.primal_residual, ending.dual_residual);
  const plot = data.history.length > 1 && chart(data.history.map(([i, value]) => [i + 1, value]),
    { xTitle: "residual at each check", log: true, height: 200 });
  return card("convergence", "Convergence", `The solver ${ENDINGS[ending.status]} after ` +
    `${counted(ending.iterations, "iteration")}, with a residual of ${brief(residual)}.`, plot);
}

function stagesCard() {
  const stages = Object.entries(run.stages);
  const longest = Math.max(1e-9, ...stages.map(([, seconds]) => seconds));
  const time = (s) => (s < 1 ? `${(1000 * s).toFixed(1)} ms` : `${s.toFixed(2)} s`);
  return card("stages", "Time", "", table([], stages.map(([stage, seconds]) => [
    element("th", {}, stage),
    element("span", { className: "tight" }, time(seconds)),
    bar(seconds / longest, PALETTE[0]),
  ])));
}

function settingsCard() {
  const settings = Object.entries(run.settings).map(([key, value]) => [spaced(key), brief(value)]);
  return settings.length > 0 && card("settings", "Settings", "", factList(settings));
}

const results = data.groups
  ? [tracksCard(), affinityCard(), spectrumCard(), embeddingCard(), groupsCard(), confusionCard()]
  : [framesCard(), sharesCard()];
document.title = `${headline()} - lnrsi`;
document.body.append(header(), element("main", {},
  trustCard(), results, convergenceCard(), stagesCard(), settingsCard(), notesCard()));
