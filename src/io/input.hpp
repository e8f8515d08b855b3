#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/arrays/container.hpp"
#include "io/bytes/words.hpp"
#include "lnrsi/io.hpp"
#include "media/picture.hpp"

namespace lnrsi::io {

/// An opened input of any format: arrays, or else the text of a table.
struct Input {
  /// The formats whose axes have a fixed meaning.
  enum class Format { other, images, cube };

  std::unique_ptr<Container> arrays;
  std::string table;
  std::vector<std::string> names;  ///< Of the files, for images.
  std::vector<std::string> notes;
  Format format = Format::other;
};

struct ImageRequest {
  media::PictureForm form = media::PictureForm::seen;
  bool grey = false;
  Index features = 0;  ///< Images are made grey, or colour, if that gives them this many values.
};

/// The format is told from the first bytes. Only images, ENVI and MAT v4 need their extension.
[[nodiscard]] Input open_input(const Path& path, const ImageRequest& images = {});

[[nodiscard]] std::string describe_path(const Path& path);

/// Runs `work`, and puts the file's name before any complaint about it.
template <typename Work>
auto naming_file(const Path& path, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(describe_path(path) + ": " + error.what());
  }
}

void append(std::vector<std::string>& list, const std::vector<std::string>& more);

}  // namespace lnrsi::io
