#include "call.hpp"

#include <limits>
#include <utility>

#include "base/job.hpp"
#include "base/text.hpp"

namespace lnrsi::python {
namespace {

template <typename Field>
void cast_option(const char* name, nb::handle given, Field& field, const std::string& kind) {
  if (nb::try_cast(given, field)) return;
  throw InputError(text(name, " is ", nb::repr(given).c_str(), ", but must be ", kind));
}

template <typename Integer>
std::string whole_number() {
  return text(std::is_signed_v<Integer> ? "an integer up to " : "an integer from 0 to ",
              std::numeric_limits<Integer>::max());
}

}  // namespace

Call::Call(nb::kwargs options) : options_(std::move(options)), progress_(pop("progress")) {
  take("threads", execution_.threads);
  take("memory_limit", execution_.memory);
  execution_.interrupted = [this] {
    const nb::gil_scoped_acquire gil;
    if (!raised_ && PyErr_CheckSignals() != 0)
      raised_ = std::make_exception_ptr(nb::python_error());
    return static_cast<bool>(raised_);
  };
  if (progress_.is_none()) return;
  execution_.progress = [this](std::string_view stage, double done) {
    const nb::gil_scoped_acquire gil;
    try {
      if (!raised_) progress_(std::string(stage), done);
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
    }
  };
}

void Call::run(const std::function<void()>& work) {
  if (!options_.empty()) {
    throw nb::type_error(text("unknown options: ", nb::repr(options_.keys()).c_str()).c_str());
  }
  try {
    const nb::gil_scoped_release released;
    const Job job(execution_);
    work();
  } catch (...) {
    if (!raised_) throw;
  }
  if (raised_) std::rethrow_exception(raised_);
}

nb::object Call::pop(const char* name) {
  if (!options_.contains(name)) return nb::none();
  const nb::object given = options_[name];
  nb::del(options_[name]);
  // NumPy's scalars, as a parameter grid holds them, stand for Python's.
  const bool is_scalar = nb::hasattr(given, "ndim") && nb::cast<int>(given.attr("ndim")) == 0;
  return is_scalar ? given.attr("item")() : given;
}

void Call::convert(const char* name, nb::handle given, bool& field) {
  cast_option(name, given, field, "True or False");
}

void Call::convert(const char* name, nb::handle given, int& field) {
  cast_option(name, given, field, whole_number<int>());
}

void Call::convert(const char* name, nb::handle given, Index& field) {
  cast_option(name, given, field, whole_number<Index>());
}

void Call::convert(const char* name, nb::handle given, std::size_t& field) {
  cast_option(name, given, field, whole_number<std::size_t>());
}

void Call::convert(const char* name, nb::handle given, double& field) {
  cast_option(name, given, field, "a number");
}

void Call::convert(const char* name, nb::handle given, std::string& field) {
  cast_option(name, given, field, "a string");
}

void Call::convert(const char* name, nb::handle given, std::vector<std::string>& field) {
  cast_option(name, given, field, "a list of strings");
}

void Call::convert(const char* name, nb::handle given, ImageShape& field) {
  std::pair<Index, Index> sides;
  cast_option(name, given, sides, "two integers: (height, width)");
  field = {sides.first, sides.second};
}

}  // namespace lnrsi::python
