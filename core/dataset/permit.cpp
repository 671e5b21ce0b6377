#include "core/dataset/permit.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/fs/location.hpp"
#include "core/fs/tree.hpp"

namespace pixstat::inline dataset {

Permit Permit::of(std::string_view file, Source start, bool fetches) {
  return {std::move(start), fetches, is_web(file) || is_hub(file)};
}

bool Permit::allows(const std::string& path) const {
  if (is_confined) return !may_leave_folder(path);
  if (!is_address(path))
    return !is_foreign || !(is_address(base.location) ? is_absolute(path) : may_leave_folder(path));
  return fetches || (is_s3(path) && !is_foreign) || below_base(path);
}

void Permit::check(const std::string& path) const {
  if (allows(path)) return;
  const std::string shown = printable(shown_address(path));
  if (is_confined) {
    throw Error(Failure::forbidden, fmt::format("the project file's list names {}, which is outside the source; give "
                                                "the list with the option list if you trust it",
                                                shown));
  }
  if (!is_address(path)) {
    throw Error(Failure::forbidden,
                fmt::format("a list from a server names {}, which would be a file on this machine; download the list "
                            "if you trust it",
                            shown));
  }
  source_at(path);  // The option would not help an address that cannot be read.
  throw Error(
      Failure::data,
      fmt::format("a list or a table names {}, and addresses in files are downloaded only with the option fetch",
                  shown),
      {{{{"fetch", "true"}}, "download them"}});
}

std::optional<std::string> Permit::below_base(const std::string& address) const try {
  return is_address(base.location) ? address_below(base.location, source_at(address).location) : std::nullopt;
} catch (const Error&) {
  return std::nullopt;  // Whoever reads it will say what is wrong.
}

}  // namespace pixstat::inline dataset
