// Saved models. One that loads must also label a point, and be saved again.

#include "lnrsi/model.hpp"

#include "archive.hpp"

void fuzz(std::string_view bytes) {
  attempt([&] {
    const lnrsi::Model model = lnrsi::load_model(archive_of(bytes));
    lnrsi::Matrix points = lnrsi::Matrix::Ones(2, std::min<lnrsi::Index>(model.features(), 999));
    points(1, 0) = NAN;
    const lnrsi::Prediction found = lnrsi::predict_in_full(
        model, points, {.columns = model.columns, .keep_probabilities = true});
    require(found.labels.size() == 2 && found.probabilities.cols() == std::ssize(model.groups()));
    lnrsi::Summary remarks;
    (void)lnrsi::model_to_save(model, remarks);
  });
}
