#include "io/images.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "media/media.hpp"

namespace lnrsi::io {
namespace {

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0;
}

/// A key whose plain order is natural: each number is preceded by its length.
std::string natural_key(std::string_view name) {
  const std::string lower = lower_case(name);
  std::string key;
  for (std::size_t at = 0; at < lower.size();) {
    const std::size_t end = std::min(lower.find_first_not_of("0123456789", at), lower.size());
    if (end == at) {
      key += lower[at] == '/' ? '\1' : lower[at];
      ++at;
      continue;
    }
    const std::size_t start = std::min(lower.find_first_not_of('0', at), end);
    key += {'0', static_cast<char>(end - start)};
    key.append(lower, start, end - start);
    at = end;
  }
  return key;
}

}  // namespace

bool is_folder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool is_image_name(const Path& path) {
  return has_extension(path, {".png", ".jpg", ".jpeg", ".jp2", ".bmp", ".tif", ".tiff", ".webp",
                              ".pgm", ".ppm", ".pbm", ".pnm"});
}

bool is_video_name(const Path& path) {
  return has_extension(path, {".mp4", ".m4v", ".mov", ".mkv", ".avi", ".webm", ".mpg", ".mpeg",
                              ".mts", ".ts", ".wmv", ".flv", ".ogv", ".3gp", ".gif", ".y4m"});
}

std::vector<Path> list_images(const Path& folder, Subfolders subfolders,
                              std::vector<std::string>& notes) {
  namespace fs = std::filesystem;
  std::vector<std::pair<std::string, Path>> images;
  std::vector<std::string> strays;
  std::error_code failure;
  fs::recursive_directory_iterator entry(folder, failure);
  for (; !failure && entry != fs::end(entry); entry.increment(failure)) {
    check_interrupt();
    const Path& path = entry->path();
    const std::string name = path.filename().string();
    const bool is_hidden = name.starts_with('.') || name == "__MACOSX";
    const bool is_inner = is_folder(path);
    // Links to folders are not followed, as they can form a loop.
    if (is_inner && !is_hidden && subfolders == Subfolders::included && !entry->is_symlink() &&
        entry.depth() < kDeepestNesting) {
      continue;
    }
    entry.disable_recursion_pending();
    if (is_hidden) continue;
    if (!is_inner && is_image_name(path)) {
      images.emplace_back(natural_key(path.native()), path);
    } else {
      strays.push_back(cited(name));
    }
  }
  if (failure) throw InputError("the folder cannot be read: " + failure.message());
  if (images.empty())
    throw InputError("the folder holds no images, such as PNG, JPEG or TIFF files");
  std::ranges::sort(strays);
  if (!strays.empty()) notes.push_back("left out what is not an image: " + listed(strays));
  std::ranges::sort(images);
  std::vector<Path> files;
  files.reserve(images.size());
  for (auto& image : images) files.push_back(std::move(image.second));
  return files;
}

Input read_images(const Path& path) {
  Input input;
  const bool is_set = is_folder(path);
  const std::vector<Path> files =
      is_set ? list_images(path, Subfolders::included, input.notes) : std::vector{path};
  for (const Path& file : files)
    input.names.push_back(is_set ? file.lexically_relative(path) : file);
  const MatrixF first = media::read_grey_image(files[0]);
  Array images = allocate_array({std::ssize(files), first.rows(), first.cols()}, true);
  float* const pixels = std::get<MatrixF>(images.values).data();
  parallel_for(std::ssize(files), [&](Index i) {
    const MatrixF image = i == 0 ? first : media::read_grey_image(files[i]);
    if (image.rows() != first.rows() || image.cols() != first.cols()) {
      throw InputError(text(cited(input.names[i]), " is ", image.rows(), "x", image.cols(),
                            ", but ", cited(input.names[0]), " is ", first.rows(), "x",
                            first.cols(), "; resize the images to one size"));
    }
    std::copy_n(image.data(), image.size(), pixels + i * image.size());
  });
  input.arrays = lone_array(std::move(images));
  return input;
}

}  // namespace lnrsi::io
