// Saved models. One that loads must also label a point.

#include "lnrsi/model.hpp"

#include "archive.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] {
    const lnrsi::Model model = lnrsi::load_model(archive_of(bytes));
    lnrsi::Matrix points = lnrsi::Matrix::Ones(2, model.parameters.at("fill_mean").cols());
    points(1, 0) = NAN;
    require(lnrsi::predict(model, points).size() == 2);
  });
}
