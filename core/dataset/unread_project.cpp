#include "core/dataset/unread_project.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/project_files.hpp"

namespace pixstat::inline dataset {

Error unread_project(std::string_view label, std::string_view within) {
  return {Failure::data,
          fmt::format("{} is a project file, which is not read from a pipe, an upload, data in memory or one of "
                      "several sources; give it with the option config",
                      printable(label)),
          {with_globs("exclude", {glob_escaped(within)}, "without the project file")}};
}

bool is_unread_project(const Error& error) {
  return std::ranges::any_of(excluded_by(error.advice()),
                             [](const std::string& glob) { return name_in(glob) == project_name; });
}

}  // namespace pixstat::inline dataset
