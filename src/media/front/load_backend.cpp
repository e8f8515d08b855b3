#include <stdexcept>

#include <dlfcn.h>
#include <link.h>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "media/backend.hpp"

namespace lnrsi::media {
namespace {

constexpr const char* kModuleFile = "liblnrsi_opencv.so";
/// About what its libraries map.
constexpr double kModuleBytes = 400U << 20U;

/// The folder of the program or shared object that this code is linked into.
std::filesystem::path own_folder() {
  Dl_info info{};
  void* link = nullptr;
  dladdr1(kModuleFile, &info, &link, RTLD_DL_LINKMAP);
  // For the program itself dladdr gives argv[0], which need not be a path.
  const bool is_program = link == nullptr || *static_cast<link_map*>(link)->l_name == '\0';
  return std::filesystem::canonical(is_program ? "/proc/self/exe" : info.dli_fname).parent_path();
}

const Backend* load_backend() {
  const std::filesystem::path folder = own_folder();
  for (const auto& place : {folder, folder.parent_path() / LNRSI_LIBDIR}) {
    const std::filesystem::path file = place / kModuleFile;
    if (!std::filesystem::exists(file)) continue;
    void* const module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const entry = module ? dlsym(module, kBackendEntry) : nullptr;
    if (!entry && address_space_left() < kModuleBytes) {
      throw InputError("ulimit leaves too little address space for OpenCV and FFmpeg; raise it");
    }
    if (!entry) {
      throw std::runtime_error(text("images and video need OpenCV and FFmpeg, which did not load (",
                                    dlerror(), "); install them and build again"));
    }
    return reinterpret_cast<const Backend* (*)()>(entry)();
  }
  throw std::runtime_error(
      text("images and video need OpenCV and FFmpeg, but this build has no ", kModuleFile,
           "; install them and the image libraries and build again, or pass arrays"));
}

}  // namespace

const Backend& backend() {
  static const Backend* const loaded = load_backend();
  return *loaded;
}

}  // namespace lnrsi::media
