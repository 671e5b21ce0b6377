#include "server/web/report_thumbnails.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline web {
namespace {

constexpr size_t pictured_sets = 24;
/// server/web/page/copies.js shows as many.
constexpr size_t pictured_copies = 4;
/// Each member of a compressed archive is found by reading that from its start.
constexpr std::chrono::seconds time_for_thumbnails(15);

std::vector<std::string> pictured_paths(const Json& audit) {
  std::vector<std::string> paths;
  const auto add = [&](const Json& path) {
    if (std::ranges::count(paths, path.get<std::string>()) == 0) paths.push_back(path);
  };
  for (const char* const ranking : {"unusual", "darkest", "brightest", "flattest"}) {
    const Json& images = audit.at(ranking);
    for (size_t i = 0; i < std::min(images.size(), pictured_sets); ++i) add(images.at(i).at("path"));
  }
  for (const Json& path : audit.value("/blank/paths"_json_pointer, Json::array())) add(path);
  const Json& sets = audit.at("duplicates").at("list");
  for (size_t set = 0; set < std::min(sets.size(), pictured_sets); ++set) {
    const Json& copies = sets.at(set).at("paths");
    for (size_t i = 0; i < std::min(copies.size(), pictured_copies); ++i) add(copies.at(i));
  }
  return paths;
}

}  // namespace

Json ReportThumbnails::make(const Document& document, const Json& audit) {
  const auto deadline = std::chrono::steady_clock::now() + time_for_thumbnails;
  const std::vector<std::string> paths = pictured_paths(audit);
  ScanRequest request = access;
  request.options = document.options;
  Json urls = Json::object();
  std::string first_fault;
  for (const std::string& path : paths) {
    try {
      if (std::chrono::steady_clock::now() > deadline)
        throw Error(Failure::data, fmt::format("it takes more than {} s to read them", time_for_thumbnails.count()));
      const std::string jpeg =
          make_thumbnail(source ? std::vector{*source} : document.sources, path, locate, request, stop);
      urls[path] = "data:image/jpeg;base64," + to_base64(as_bytes(jpeg));
    } catch (const Error& error) {
      if (error.failure() == Failure::cancelled) throw;
      if (first_fault.empty()) first_fault = error.what();
    }
  }
  if (urls.size() < paths.size())
    shortfall = fmt::format("the report lacks {}: {}", count_of(paths.size() - urls.size(), "thumbnail"), first_fault);
  return urls;
}

}  // namespace pixstat::inline web
