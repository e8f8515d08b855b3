#include "io/images.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/bytes/words.hpp"
#include "io/natural_order.hpp"
#include "media/media.hpp"

namespace lnrsi::io {
namespace {

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0;
}

/// Opacity that is all or nothing marks the pixels without data. Any other is one more band.
bool has_mask_band(const media::Picture& picture) {
  const auto is_mask = [&](const auto& samples) {
    for (std::size_t at = picture.channels - 1; at < samples.size(); at += picture.channels) {
      if (samples[at] != 0 && samples[at] != std::max(picture.white, 1.)) return false;
    }
    return true;
  };
  return picture.has_alpha && std::visit(is_mask, picture.samples);
}

media::Pages frames_as_pages(const Path& video) {
  return [frames = media::open_video(video).frames]() -> std::optional<media::Picture> {
    std::optional<Frame> frame = frames();
    if (!frame) return std::nullopt;
    if (frame->deep_pixels.empty()) {
      return media::Picture{frame->shape, frame->channels, std::move(frame->pixels), UINT8_MAX};
    }
    return media::Picture{frame->shape, frame->channels, std::move(frame->deep_pixels), UINT16_MAX};
  };
}

/// The pages of some image files, which become one array on one scale.
class ImageStack {
 public:
  ImageStack(const std::vector<Path>& files, const std::vector<std::string>& names,
             media::PictureForm form) {
    std::vector<std::vector<media::Picture>> pages(files.size());
    const auto decode = [&](Index i, Index at_once) {
      const media::Pages next = is_video_name(files[i])
                                    ? frames_as_pages(files[i])
                                    : media::open_image(files[i], form, static_cast<int>(at_once));
      while (std::optional<media::Picture> page = next()) {
        check_interrupt();
        if (form != media::PictureForm::bands) media::drop_equal_channels(*page);
        if (i > 0) check_size(*page, names[i], pages[0][0], names[0]);
        pages[i].push_back(std::move(*page));
        if (at_once == 1) require_room(pages[i][0], std::ssize(pages[i]) * std::ssize(files));
      }
    };
    decode(0, 1);
    parallel_for(std::ssize(files) - 1, [&](Index i) { decode(i + 1, thread_count()); });
    for (std::size_t i = 0; i < files.size(); ++i) {
      for (std::size_t page = 0; page < pages[i].size(); ++page) {
        names_.push_back(pages[i].size() > 1 ? text(names[i], ":", page + 1) : names[i]);
        pictures_.push_back(std::move(pages[i][page]));
        check_size(pictures_.back(), names_.back(), pictures_[0], names_[0]);
      }
    }
  }

  Input take(const ImageRequest& request) {
    const auto [height, width] = pictures_[0].shape;
    const int channels = common_channels(request);
    const std::vector<double> gains = gains_to_one_scale();
    const bool as_float = std::ranges::none_of(pictures_, [](const media::Picture& picture) {
      return std::holds_alternative<std::vector<double>>(picture.samples);
    });
    Shape shape{std::ssize(pictures_), height, width};
    if (channels > 1) shape.push_back(channels);
    Array images = allocate_array(shape, as_float);
    const Index size = height * width * channels;
    const auto fill = [&]<typename Scalar>(RowMatrix<Scalar>& values) {
      parallel_for(std::ssize(pictures_), [&](Index i) {
        const media::Picture picture = std::move(pictures_[i]);
        const auto absent = static_cast<Scalar>(picture.no_data.value_or(NAN));
        const auto gain = static_cast<Scalar>(gains[i]);
        media::copy_channels(picture, channels, values.data() + i * size,
                             [=](Scalar value) { return value == absent ? NAN : gain * value; });
      });
    };
    const bool is_masked = has_mask_band(pictures_[0]) && pictures_.size() == 1;
    std::visit(fill, images.values);
    if (is_masked) apply_mask_band(images);
    return {.arrays = lone_array(std::move(images)),
            .names = std::move(names_),
            .format = Input::Format::images};
  }

 private:
  static void check_size(const media::Picture& picture, const std::string& name,
                         const media::Picture& first, const std::string& first_name) {
    if (picture.shape == first.shape) return;
    throw InputError(text(cited(name), " is ", picture.shape.height, "x", picture.shape.width,
                          ", but ", cited(first_name), " is ", first.shape.height, "x",
                          first.shape.width, "; resize the images to one size"));
  }

  /// For `count` pictures like this one, as they were decoded and in the array.
  static void require_room(const media::Picture& picture, Index count) {
    const auto bytes = [](const auto& samples) {
      return samples.size() * (sizeof(samples[0]) + std::max(sizeof(samples[0]), sizeof(float)));
    };
    require_memory(double(count) * double(std::visit(bytes, picture.samples)),
                   text("reading ", count, count == 1 ? " image of " : " images of ",
                        picture.shape.height, "x", picture.shape.width));
  }

  /// Grey and colour mix, as colour. Other numbers of bands must agree.
  [[nodiscard]] int common_channels(const ImageRequest& request) const {
    const auto is_plain = [](int channels) { return channels == 1 || channels == 3; };
    const int first = pictures_[0].channels;
    int most = first;
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      const int own = pictures_[i].channels;
      most = std::max(most, own);
      if (own == first || (is_plain(own) && is_plain(first))) continue;
      throw InputError(text(cited(names_[i]), " has ", own, " bands, but ", cited(names_[0]),
                            " has ", first, "; save the images with the same bands"));
    }
    if (!is_plain(most)) return most;
    const Index pixels = pictures_[0].shape.height * pictures_[0].shape.width;
    if (request.grey || request.features == pixels) return 1;
    return request.features == 3 * pixels ? 3 : most;
  }

  /// Whole numbers of several depths are stretched to the deepest. Beside them, floating point must
  /// run from 0 to 1.
  [[nodiscard]] std::vector<double> gains_to_one_scale() const {
    constexpr double kLeastWhite = 255;
    const double deepest = std::ranges::max_element(pictures_, {}, &media::Picture::white)->white;
    const auto is_unit = [](const auto& samples) {
      return std::ranges::none_of(samples, [](double value) { return value < 0 || value > 1; });
    };
    std::vector<double> gains(pictures_.size(), 1);
    for (std::size_t i = 0; deepest > 0 && i < pictures_.size(); ++i) {
      const media::Picture& picture = pictures_[i];
      if (picture.white == 0 && !std::visit(is_unit, picture.samples)) {
        throw InputError(text(cited(names_[i]), " holds signed or floating-point values, on a ",
                              "scale that the other images do not share; save all in one type"));
      }
      gains[i] = std::max(deepest, kLeastWhite) / std::max(picture.white, 1.);
    }
    return gains;
  }

  static void apply_mask_band(Array& image) {
    const Index bands = --image.shape.back();
    const Index pixels = image.shape[1] * image.shape[2];
    const auto drop = [&](auto& values) {
      for (Index i = 0; i < pixels; ++i) {
        const bool is_shown = values(i * (bands + 1) + bands) != 0;
        for (Index b = 0; b < bands; ++b) {
          values(i * bands + b) = is_shown ? values(i * (bands + 1) + b) : NAN;
        }
      }
      values.conservativeResize(1, pixels * bands);
    };
    std::visit(drop, image.values);
  }

  std::vector<media::Picture> pictures_;
  std::vector<std::string> names_;
};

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
  std::vector<Path> images;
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
      images.push_back(path);
    } else {
      strays.push_back(cited(name));
    }
  }
  if (failure) throw InputError("the folder cannot be read: " + failure.message());
  if (images.empty())
    throw InputError("the folder holds no images, such as PNG, JPEG or TIFF files");
  std::ranges::sort(strays);
  if (!strays.empty()) notes.push_back("left out what is not an image: " + listed(strays));
  sort_naturally(images);
  return images;
}

bool holds_images(const Path& path) {
  return is_folder(path) || is_image_name(path) || is_video_name(path);
}

Input read_images(const std::vector<Path>& paths, const ImageRequest& request) {
  std::vector<std::string> notes;
  std::vector<Path> files;
  std::vector<std::string> names;
  for (const Path& path : paths) {
    const bool is_set = is_folder(path);
    const auto list = [&] { return list_images(path, Subfolders::included, notes); };
    const auto own = !is_set            ? std::vector{path}
                     : paths.size() > 1 ? naming_file(path, list)
                                        : list();
    for (const Path& file : own) {
      files.push_back(file);
      names.push_back(is_set ? file.lexically_relative(path) : file);
    }
  }
  Input input = ImageStack(files, names, request.form).take(request);
  input.notes = std::move(notes);
  return input;
}

}  // namespace lnrsi::io
