#pragma once

#include "lnrsi/rpca.hpp"

namespace lnrsi {

/// Whether the noise is given, or is to be looked for.
[[nodiscard]] bool may_have_noise(Index n, Index d, const RpcaOptions& options);

/// The points as they are fitted. A wide matrix in one unit, such as a video's frames, is turned,
/// and the components of a long one are learned on a sample of its rows.
class Layout {
 public:
  Layout(const Points& points, const RpcaOptions& options);

  [[nodiscard]] bool is_turned() const { return is_turned_; }
  [[nodiscard]] Index rows() const { return rows_.rows(); }
  [[nodiscard]] Index cols() const { return rows_.cols(); }
  [[nodiscard]] Index sampled_rows() const { return sampled_rows_; }

  [[nodiscard]] Matrix sample(Index count) const;
  [[nodiscard]] Matrix block(Index first, Index count) const;

 private:
  bool is_turned_ = false;
  Points rows_;
  Index sampled_rows_ = 0;
};

}  // namespace lnrsi
