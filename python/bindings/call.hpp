#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "lnrsi/execution.hpp"
#include "lnrsi/types.hpp"

namespace lnrsi::python {

namespace nb = nanobind;

/// One call from Python: its keyword options, and the running of its work without the GIL.
class Call {
 public:
  /// Takes the options that every call has: threads, memory_limit and progress.
  explicit Call(nb::kwargs options);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Sets a field from its option. One that is absent or None leaves the core's default.
  template <typename Field>
  void take(const char* name, Field& field) {
    const nb::object given = pop(name);
    if (!given.is_none()) convert(name, given, field);
  }

  /// The same for an option that names one of several choices.
  template <typename Field, typename Parse>
  void take(const char* name, Field& field, Parse parse) {
    std::optional<std::string> word;
    take(name, word);
    if (word) field = parse(*word);
  }

  /// Runs `work` as one job, so the core's calls inside it need no Execution of their own.
  /// Refuses any option that was not taken.
  void run(const std::function<void()>& work);

  /// Takes an option as it is; None if it is absent.
  nb::object pop(const char* name);

 private:
  static void convert(const char* name, nb::handle given, bool& field);
  static void convert(const char* name, nb::handle given, int& field);
  static void convert(const char* name, nb::handle given, Index& field);
  static void convert(const char* name, nb::handle given, std::size_t& field);
  static void convert(const char* name, nb::handle given, double& field);
  static void convert(const char* name, nb::handle given, std::string& field);
  static void convert(const char* name, nb::handle given, std::vector<std::string>& field);
  static void convert(const char* name, nb::handle given, ImageShape& field);
  template <typename Value>
  static void convert(const char* name, nb::handle given, std::optional<Value>& field) {
    convert(name, given, field.emplace());
  }

  nb::kwargs options_;
  nb::object progress_;
  Execution execution_;
  std::exception_ptr raised_;  ///< By a signal handler or by `progress_`, while the job ran.
};

}  // namespace lnrsi::python
