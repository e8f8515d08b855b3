#include "select/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "cuts/cutter.hpp"
#include "graphs/neighbour_graphs.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/quantile.hpp"
#include "linalg/scaling.hpp"

namespace lnrsi {
namespace {

constexpr Index kWidestNarrow = 64;
/// The widest column's spread over the typical one's, from which units count as mixed.
constexpr double kMixedUnits = 10;
constexpr double kUnevenSpreads = 2;
constexpr double kEqualLengths = 1.01;
constexpr Index kSignSample = 256;
constexpr double kSignlessShare = 0.35;
constexpr std::size_t kFewValues = 7;
constexpr Index kFlatSample = 512;
constexpr Index kFlatTests = 48;
constexpr Index kFlatNeighbours = 8;
constexpr double kFlatRemainder = 0.2;

struct Member {
  std::string_view graph;  ///< Empty for a cut of the points' positions.
  std::string_view cut;
  bool witness = false;  ///< Unless the options ask for it.
};

/// Cuts that look for one kind of group in different ways.
struct Panel {
  int party;
  double caution;
  std::array<Member, 4> members;
  /// Near neighbours trace a group of more points than this by themselves.
  Index largest_group = std::numeric_limits<Index>::max();
};

/// Groups of any shape, which the near neighbours trace.
constexpr Panel kLocal{
    0, 2, {{{"even", "spectral"}, {"even", "tree"}, {"fitted", "tree"}, {"ranked", "tree"}}}};
/// Among many points a second graph is opinion enough.
constexpr Panel kLocalOfMany{0, 2, {{{"even", "spectral"}, {"even", "tree"}, {"ranked", "tree"}}}};
/// In handwriting, one writer's habit makes a tight clump, which average linkage would keep apart.
constexpr Panel kWriting{
    0, 2, {{{"even", "spectral"}, {"even", "tree"}, {"ranked", "modularity"}, {"ranked", "tree"}}}};
constexpr Panel kWritingOfMany{
    0, 2, {{{"even", "spectral"}, {"ranked", "modularity"}, {"ranked", "tree"}}}};
/// Groups that each lie about a centre.
constexpr Panel kClouds{
    1, 1, {{{"broad", "tree"}, {"fitted", "modularity"}, {"ranked", "tree"}, {"", "kmeans"}}}};
/// Subspaces that meet.
constexpr Panel kMeeting{
    2, 1.2, {{{"tight", "spectral"}, {"tight", "tree", true}, {"fitted", "spectral", true}}}};
/// Subspaces that are independent, or that whitening has turned apart.
constexpr Panel kIndependent{
    3, 1.5, {{{"interaction", "spectral"}, {"interaction", "tree", true}}}, 400};
/// Curves, such as the views of an object that turns.
constexpr Panel kCurves{
    4, 1, {{{"curve", "tree"}, {"curve", "spectral", true}, {"tight", "tree", true}}}, 200};
/// Small groups that show once the strongest directions, such as the light on faces, are levelled.
constexpr Panel kLevelled{5, 1.2, {{{"ranked", "tree"}, {"even", "tree"}, {"tight", "tree"}}}, 100};
constexpr Panel kPiles{7, 1, {{{"", "piles"}}}};
constexpr Panel kReadyMade{6, 1, {{{"", "spectral"}, {"", "tree"}, {"", "modularity"}}}};

struct Row {
  int round;
  std::string_view space;
  int whitening;
  const Panel* panel;
  bool (*suits)(const DataKind& is);
};

constexpr bool plain(const DataKind& is) { return is.narrow && is.one_unit; }
constexpr bool table(const DataKind& is) { return is.narrow && !is.pictures; }
constexpr bool wide(const DataKind& is) { return is.wide; }
constexpr bool sparse(const DataKind& is) { return is.sparse; }
constexpr bool signless(const DataKind& is) { return is.signless; }

/// The earlier row wins a tie.
constexpr std::array kRows{
    Row{0, "angular", 0, &kLocal, signless},
    Row{0, "euclidean", 0, &kLocal,
        [](auto& is) { return plain(is) || (is.wide && !is.unit_length); }},
    Row{0, "rescaled", 0, &kLocal, [](auto& is) { return is.narrow && !is.one_unit; }},
    Row{0, "cosine", 0, &kLocal, [](auto& is) { return is.wide && is.unit_length; }},
    Row{0, "cosine", 0, &kWriting, [](auto& is) { return is.strokes; }},
    Row{0, "angular", 0, &kMeeting, [](auto& is) { return is.flat; }},
    Row{0, "whitened", 8, &kMeeting, [](auto& is) { return is.flat; }},
    Row{1, "euclidean", 0, &kCurves,
        [](auto& is) { return plain(is) && is.columns <= kShapeDimensions; }},
    Row{1, "angular", 0, &kMeeting, [](auto& is) { return is.signless && is.columns > 2; }},
    Row{1, "whitened", 128, &kMeeting, [](auto& is) { return is.signless && is.narrow; }},
    Row{2, "euclidean", 0, &kClouds, plain},
    Row{2, "rescaled", 0, &kClouds, table},
    Row{2, "standardised", 0, &kClouds,
        [](auto& is) {
          return table(is) || (is.wide && !(is.nonnegative ? is.one_unit : is.even_spreads));
        }},
    Row{2, "ranks", 0, &kClouds, table},
    Row{2, "tfidf", 0, &kClouds, sparse},
    Row{2, "cosine", 0, &kClouds, [](auto& is) { return is.wide || is.sparse; }},
    Row{2, "roots", 0, &kClouds, [](auto& is) { return is.sparse || (is.wide && is.nonnegative); }},
    Row{2, "rescaled", 0, &kLocal, [](auto& is) { return table(is) && is.one_unit; }},
    Row{2, "angular", 0, &kIndependent, [](auto& is) { return is.signless && is.columns > 3; }},
    Row{2, "cosine", 0, &kCurves, wide},
    Row{2, "whitened", 32, &kLevelled, wide},
    Row{2, "whitened", 128, &kIndependent, wide},
};

Comparison comparison_in(std::string_view space, int whitening, const Panel& panel) {
  Comparison comparison{
      .party = panel.party, .caution = panel.caution, .largest_group = panel.largest_group};
  for (const auto& [graph, cut, witness] : panel.members) {
    if (cut.empty()) continue;
    comparison.candidates.push_back(
        {std::string(space), whitening, std::string(graph), std::string(cut)});
    comparison.eligible.push_back(!witness);
  }
  return comparison;
}

/// Returns whether any candidate is eligible.
bool narrow_to(Comparison& comparison, const std::optional<std::string>& graph,
               const std::optional<std::string>& cut) {
  for (std::size_t i = 0; i < comparison.candidates.size(); ++i) {
    const Candidate& candidate = comparison.candidates[i];
    comparison.eligible[i] = (comparison.eligible[i] || cut) &&
                             graph.value_or(candidate.graph) == candidate.graph &&
                             cut.value_or(candidate.cut) == candidate.cut;
  }
  return std::ranges::count(comparison.eligible, true) > 0;
}

/// For a graph or a cut that the table does not try here.
void add_asked_for(Comparison& comparison, const ClusterOptions& options) {
  Candidate asked = comparison.candidates[0];
  asked.cut = options.cut.value_or("tree");
  asked.graph = find_cut(asked.cut).needs_positions ? "" : options.graph.value_or(asked.graph);
  comparison.candidates.push_back(asked);
  comparison.eligible.push_back(true);
}

bool space_is_allowed(std::string_view name, const ClusterOptions& options) {
  if (options.space) return name == *options.space;
  if (!options.parameters.affine) return true;
  const SpaceKind& space = find_space(name);
  return *options.parameters.affine ? space.affine : space.metric == Metric::angular;
}

std::vector<Row> rows_for(DataKind kind, const ClusterOptions& options) {
  const std::optional<bool> affine = options.parameters.affine;
  if (affine == false) kind.signless = true;
  std::vector<Row> rows;
  const auto add = [&](const auto& suits) {
    for (const Row& row : kRows) {
      if (space_is_allowed(row.space, options) && suits(row)) rows.push_back(row);
    }
  };
  add([&](const Row& row) { return row.suits(kind); });
  if (rows.empty()) add([&](const Row& row) { return options.space || row.space == "euclidean"; });
  if (affine == true) rows.push_back({1, rows[0].space, 0, &kMeeting});
  return rows;
}

/// The share of the points whose nearest by angle points the other way.
double opposite_share(const Points& points) {
  const MatrixF unit =
      unit_rows<float>(points.middle_rows(0, std::min(kSignSample, points.rows())));
  MatrixF cosines = times_transposed(unit, unit);
  cosines.diagonal().setZero();
  double opposite = 0;
  for (const auto row : cosines.rowwise()) {
    // On a line, the nearest on either side are equally near.
    const float lead = -row.minCoeff() - row.maxCoeff();
    opposite += row.minCoeff() >= 0 ? 0 : std::abs(lead) < 1e-6F ? 0.5 : lead > 0;
  }
  return opposite / static_cast<double>(unit.rows());
}

/// Whether most columns have only a few values.
bool is_coarse(const Points& points) {
  const Matrix rows = points.middle_rows(0, std::min(kSignSample, points.rows())).copy<double>();
  const auto has_few = [](const auto& column) {
    return std::set<double>(column.begin(), column.end()).size() <= kFewValues;
  };
  return 2 * std::count_if(rows.colwise().begin(), rows.colwise().end(), has_few) > rows.cols();
}

/// Whether a point is nearly a sum of a few of its nearest by angle, as on a subspace. A point of
/// a cloud is far from any such sum, and so is one of a curve that is noisy.
bool lies_flat(const Points& points) {
  const Index count = std::min<Index>(kFlatNeighbours, points.cols() / 2);
  if (count < 2 || points.rows() <= 2 * count) return false;
  const MatrixF unit =
      unit_rows<float>(points.middle_rows(0, std::min(kFlatSample, points.rows())));
  const MatrixF cosines =
      times_transposed(MatrixF(unit.topRows(std::min(kFlatTests, unit.rows()))), unit);
  Vector left(cosines.rows());
  for (Index i = 0; i < left.size(); ++i) {
    std::vector<Index> near(unit.rows());
    std::iota(near.begin(), near.end(), 0);
    near.erase(near.begin() + i);
    std::ranges::partial_sort(near, near.begin() + count, std::greater(),
                              [&](Index j) { return cosines(i, j); });
    near.resize(count);
    Matrix span = unit(near, Eigen::all).cast<double>();
    const Eigen::RowVectorXd point = unit.row(i).cast<double>();
    const double usual = (point - span.row(count / 2)).norm();
    orthonormalise_rows(span);
    left[i] = usual > 0 ? (point - point * span.transpose() * span).norm() / usual : 1;
  }
  return median_of(left) < kFlatRemainder;
}

}  // namespace

DataKind kind_of(SpaceSample& sample, bool repeats, const ClusterOptions& options) {
  if (sample.points.is_sparse()) return {.sparse = true};
  if (options.features == Features::strokes) return {.strokes = true};
  const SpaceSample::Spreads& spreads = sample.spreads();
  const Index columns = sample.widths.empty() ? sample.points.cols() : std::ssize(sample.widths);
  std::vector<double> varying{0};  // For the lower median, so that one narrow column of two counts.
  std::ranges::copy_if(spreads.absolute.row(0), std::back_inserter(varying),
                       [](double value) { return std::isnormal(value); });
  const bool narrowed = options.graph || options.parameters.affine == false ||
                        options.space.value_or("rescaled") != "rescaled" ||
                        options.cut.value_or("piles") != "piles";
  if (repeats && !narrowed && columns <= kWidestNarrow && is_coarse(sample.points))
    return {.piled = true};
  DataKind kind{.columns = columns,
                .narrow = columns <= kWidestNarrow,
                .wide = columns > kWidestNarrow,
                .nonnegative = spreads.nonnegative,
                .pictures = options.image_shape.has_value()};
  kind.one_unit =
      kind.pictures ||
      (sample.widths.empty() &&
       (varying.size() <= 2 || std::ranges::max(varying) <= kMixedUnits * median_of(varying)));
  kind.even_spreads =
      kind.pictures || std::ranges::max(varying) <= kUnevenSpreads * median_of(varying);
  const Vector lengths = sample.points.middle_rows(0, std::min(kSignSample, sample.points.rows()))
                             .copy<double>()
                             .rowwise()
                             .stableNorm();
  kind.unit_length = lengths.maxCoeff() < kEqualLengths * lengths.minCoeff();
  kind.signless = !kind.nonnegative && sample.points.cols() > 1 &&
                  opposite_share(sample.points) > kSignlessShare;
  kind.flat = kind.one_unit && kind.even_spreads && !kind.signless && !kind.pictures &&
              lies_flat(sample.points);
  return kind;
}

Rounds comparisons_for(const DataKind& kind, const ClusterOptions& options) {
  if (options.space) {
    const bool affine = find_space(*options.space).affine;
    if (options.parameters.affine.value_or(affine) != affine) {
      throw InputError(text("the space ", *options.space, " cannot be used with ",
                            affine ? "no-affine" : "affine"));
    }
  }
  if (options.graph) (void)find_graph(*options.graph);
  if (options.cut && find_cut(*options.cut).needs_positions && options.graph) {
    throw InputError(
        text("the cut ", *options.cut, " uses no graph, so leave out the option graph"));
  }
  if (kind.piled) return {{comparison_in("rescaled", 0, kPiles)}};
  const std::vector<Row> rows = rows_for(kind, options);
  Rounds rounds(kRows.back().round + 1);
  for (const Row& row : rows) {
    Comparison comparison = comparison_in(row.space, row.whitening, *row.panel);
    if (narrow_to(comparison, options.graph, options.cut))
      rounds[row.round].push_back(std::move(comparison));
  }
  std::erase_if(rounds, [](const auto& round) { return round.empty(); });
  if (!rounds.empty()) return rounds;
  auto& round = rounds.emplace_back();
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (std::ranges::find(rows.begin(), row, row->space, &Row::space) != row) continue;
    Comparison& comparison =
        round.emplace_back(comparison_in(row->space, row->whitening, *row->panel));
    narrow_to(comparison, options.graph, options.cut);
    add_asked_for(comparison, options);
  }
  return rounds;
}

Comparison comparison_of_cuts(const std::optional<std::string>& cut) {
  if (cut && find_cut(*cut).needs_positions) {
    throw InputError(
        text("the cut ", *cut, " uses no graph, so it applies only to the default method"));
  }
  Comparison comparison = comparison_in("", 0, kReadyMade);
  if (!narrow_to(comparison, {}, cut)) add_asked_for(comparison, {.cut = cut});
  return comparison;
}

Comparison local_comparison(const Candidate& space, const ClusterOptions& options) {
  Comparison comparison =
      comparison_in(space.space, space.whitening,
                    options.features == Features::strokes ? kWritingOfMany : kLocalOfMany);
  narrow_to(comparison, options.graph, options.cut);
  return comparison;
}

void fit_to_groups(Comparison& comparison, int k, const std::optional<std::string>& cut) {
  const Comparison given = comparison;
  comparison.candidates.clear();
  comparison.eligible.clear();
  for (std::size_t i = 0; i < given.candidates.size(); ++i) {
    Candidate candidate = given.candidates[i];
    if (k > find_cut(candidate.cut).most_groups && cut != candidate.cut)
      candidate.cut = "modularity";
    if (std::ranges::count(comparison.candidates, candidate) > 0) continue;
    comparison.eligible.push_back(cut ? given.eligible[i] ||
                                            (candidate.space.empty() && cut == candidate.cut)
                                      : given.eligible[i]);
    comparison.candidates.push_back(std::move(candidate));
  }
  // Two trees over the same communities are hardly two opinions.
  const auto opinions = static_cast<double>(comparison.candidates.size());
  if (opinions > 1 && comparison.candidates != given.candidates)
    comparison.caution *= opinions / (opinions - 1);
}

}  // namespace lnrsi
