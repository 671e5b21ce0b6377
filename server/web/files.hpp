#pragma once

#include <string_view>

namespace pixstat::inline web {

/// A file of server/web/page, or chart.min.js, as the build embedded it. Empty if there is none.
std::string_view web_file(std::string_view name);

}  // namespace pixstat::inline web
