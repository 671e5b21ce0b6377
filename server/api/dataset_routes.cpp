#include <nlohmann/json.hpp>

#include "core/base/path.hpp"
#include "core/dataset/browse.hpp"
#include "server/api/routes.hpp"

namespace pixstat::inline api {
namespace {

Overview overview_of(const std::string& path, const Roots& roots, const std::stop_token& stop) {
  if (!path.empty()) {
    const ScanRequest request{.sources = {roots.locate(path)}, .roots = roots.allowed_roots()};
    return browse(request.sources.front(), Storage(request, stop));
  }
  Overview overview;
  for (const std::string& name : roots.names()) overview.entries.emplace(name, true);
  return overview;
}

}  // namespace

void get_datasets(const Call& call) {
  call.respond_later([](const Call& later) {
    std::string path = later.argument;
    while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    const Overview overview = overview_of(path, later.backend.roots, later.gone);
    Json datasets = Json::array();
    for (const auto& [name, is_folder] : overview.entries) {
      datasets.push_back(
          {{"name", name}, {"path", join_path(path, name)}, {"type", is_folder ? "folder" : "container"}});
    }
    return http::Response{.body = json_text({{"path", path},
                                             {"datasets", std::move(datasets)},
                                             {"unlisted", overview.unlisted},
                                             {"images", overview.images},
                                             {"files", overview.files}})};
  });
}

}  // namespace pixstat::inline api
