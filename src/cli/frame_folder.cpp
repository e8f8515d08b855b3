#include "cli/frame_folder.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>

#include <zlib.h>

#include "base/job.hpp"
#include "base/text.hpp"
#include "media/media.hpp"

namespace lnrsi::cli {
namespace {

constexpr int kFrameNumberDigits = 8;
/// Frames are encoded this many to a thread at a time.
constexpr Index kFramesPerThread = 2;
constexpr std::size_t kChecksumBlock = 1U << 16U;
constexpr std::string_view kPngEnd("\0\0\0\0IEND\xAE\x42\x60\x82", 12);

uLong checksum(std::string_view bytes, uLong so_far = 0) {
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string big_endian_word(uLong value) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

/// A PNG text chunk of fixed length that gives the checksum, and then the file's end.
std::string signed_ending(uLong sum) {
  const std::string body = text("Software", '\0', "lnrsi ", std::hex, std::setfill('0'),
                                std::setw(2 * sizeof(std::uint32_t)), sum);
  const std::string chunk = "tEXt" + body;
  return text(big_endian_word(body.size()), chunk, big_endian_word(checksum(chunk)), kPngEnd);
}

void write_signed(io::OutputFile& file, const Path& path, const Frame& picture) {
  std::string bytes = media::encode_png(picture);
  bytes.resize(bytes.size() - kPngEnd.size());
  file.write(bytes);
  file.write(signed_ending(checksum(bytes, checksum(path.filename().string()))));
}

bool is_our_picture(const Path& path) {
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(path, unreadable);
  std::string ending = signed_ending(0);
  if (unreadable || path.extension() != ".png" || size < ending.size()) return false;
  std::ifstream file(path, std::ios::binary);
  uLong sum = checksum(path.filename().string());
  std::string block;
  for (std::uintmax_t left = size - ending.size(); left > 0 && file; left -= block.size()) {
    block.resize(std::min<std::uintmax_t>(left, kChecksumBlock));
    file.read(block.data(), std::ssize(block));
    sum = checksum(block, sum);
  }
  return file.read(ending.data(), std::ssize(ending)) && ending == signed_ending(sum);
}

void require_our_picture(const Path& path) {
  check_interrupt();
  if (is_our_picture(path)) return;
  throw InputError(text("cannot replace ", path.string(), ": lnrsi did not write it, or it has ",
                        "been changed; move it, or choose another folder"));
}

}  // namespace

FrameFolder::FrameFolder(Outputs& outputs, const Path& folder) : folder_(folder) {
  outputs.claim(folder, /*is_folder=*/true);
  refuse_others_files();
  staged_ = outputs.stage(folder);
  std::filesystem::create_directory(staged_);
}

void FrameFolder::add(const Frame& frame) {
  waiting_.push_back(frame);
  if (std::ssize(waiting_) >= kFramesPerThread * thread_count()) write_waiting();
}

void FrameFolder::finish() {
  write_waiting();
  std::error_code absent;
  if (std::filesystem::last_write_time(folder_, absent) != checked_) refuse_others_files();
}

void FrameFolder::refuse_others_files() {
  std::error_code absent;
  checked_ = std::filesystem::last_write_time(folder_, absent);
  if (absent) return;
  for (const Path& path : std::filesystem::directory_iterator(folder_)) require_our_picture(path);
}

void FrameFolder::write_waiting() {
  parallel_for(std::ssize(waiting_), [&](Index i) {
    const Path path =
        staged_ / text(std::setfill('0'), std::setw(kFrameNumberDigits), written_ + i, ".png");
    io::OutputFile file(path);
    write_signed(file, path, waiting_[i]);
    file.commit();
  });
  written_ += std::ssize(waiting_);
  waiting_.clear();
}

void add_picture(Outputs& outputs, const Path& path, const Frame& picture) {
  outputs.add(path, [path, &picture](io::OutputFile& file) { write_signed(file, path, picture); });
  if (std::filesystem::is_regular_file(path)) require_our_picture(path);
}

void remove_our_pictures(const Path& folder) {
  std::error_code absent;
  bool held_ours = false;
  for (const Path& path : std::filesystem::directory_iterator(folder, absent)) {
    if (is_our_picture(path)) held_ours = std::filesystem::remove(path);
  }
  if (held_ours && std::filesystem::is_empty(folder)) std::filesystem::remove(folder);
}

}  // namespace lnrsi::cli
