#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hdf5.h>

#include "io/arrays/container.hpp"

namespace lnrsi::io {

/// An open group or data set, which keeps its file open. The library is not thread-safe, so each
/// call takes a lock. Nothing outside the file is ever opened.
class Hdf5Object {
 public:
  struct Link {
    std::string name;
    H5L_type_t type = H5L_TYPE_HARD;
  };
  /// The same for every name of an object.
  using Address = hobj_ref_t;

  /// The root group.
  explicit Hdf5Object(const std::filesystem::path& path);

  [[nodiscard]] bool is_group() const;
  [[nodiscard]] bool is_dataset() const;
  [[nodiscard]] Address address() const;
  /// Any object of the same file.
  [[nodiscard]] Hdf5Object at(Address address) const;

  /// A group's members, by name.
  [[nodiscard]] std::vector<Link> links() const;
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] Hdf5Object operator[](const std::string& name) const;

  /// An attribute. Each is empty if there is none of its kind.
  [[nodiscard]] std::string word(const char* attribute) const;
  [[nodiscard]] Vector numbers(const char* attribute) const;

  /// A data set as a variable of this name.
  [[nodiscard]] Variable describe(std::string name) const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] bool holds_addresses() const;
  [[nodiscard]] std::vector<Address> read_addresses() const;
  /// Its numbers or words.
  [[nodiscard]] Array read() const;

 private:
  Hdf5Object(std::shared_ptr<const hid_t> file, hid_t id);

  std::shared_ptr<const hid_t> file_;
  std::shared_ptr<const hid_t> id_;
};

}  // namespace lnrsi::io
