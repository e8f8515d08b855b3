#include "io/names.hpp"

#include <sstream>

#include "base/text.hpp"
#include "io/bytes/source.hpp"
#include "io/contents.hpp"
#include "io/tables/records.hpp"

namespace lnrsi::io {

std::vector<std::string> read_names(const Path& path, Index count) {
  return naming_file(path, [&] {
    std::string content = Source::file(path).rest();
    normalise_text(content);
    content.erase(content.find_last_not_of('\n') + 1);
    if (const Index found = 1 + std::ranges::count(content, '\n'); found != count) {
      throw InputError(text("it has ", found, " lines, but the points have ", count, " features"));
    }
    std::istringstream lines(content);
    std::vector<std::string> names(count);
    for (std::string& name : names) std::getline(lines, name);
    return names;
  });
}

}  // namespace lnrsi::io
