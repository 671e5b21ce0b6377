#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "server/api/routes.hpp"
#include "server/web/files.hpp"
#include "server/web/thumbnail.hpp"

namespace pixstat::inline api {
namespace {

constexpr std::string_view page_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

std::string content_type_of(std::string_view name) {
  if (name.ends_with(".svg")) return "image/svg+xml";
  return fmt::format("text/{}; charset=utf-8", name.ends_with(".js") ? "javascript" : extension_of(name).substr(1));
}

}  // namespace

void get_page(const Call& call) {
  const std::string name = call.argument.empty() ? "index.html" : call.argument;
  const std::string_view file = web_file(name);
  if (file.empty() || (name.ends_with(".html") && !call.argument.empty()))
    throw Error(Failure::not_found, "the page has no such file");
  http::Response response{200,
                          content_type_of(name),
                          std::string(file),
                          {{"Content-Security-Policy", std::string(page_policy)}, {"Referrer-Policy", "no-referrer"}}};
  call.respond(apply_if_none_match(with_etag(std::move(response)), *call.request));
}

void get_thumbnail(const Call& call) {
  call.respond_later(*call.backend.slow_pool, [](const Call& later) {
    std::vector<std::string> datasets;
    std::string path;
    SharingObserver observer(later.backend.queue.cores(), "");
    ScanRequest request{.roots = later.backend.roots.allowed_roots(), .observer = &observer};
    for (const auto& [name, value] : later.request->query) {
      if (name == "dataset") {
        datasets.push_back(value);
      } else if (name == "path") {
        path = value;
      } else {
        set_option(request.options, request_option(name, {"dataset", "path"}), value, name);
      }
    }
    if (datasets.empty() || path.empty()) throw Error(Failure::usage, "add ?dataset=ROOT/sub&path=PATH");
    const LocateSource locate = std::bind_front(&Roots::locate, &later.backend.roots);
    return apply_if_none_match(
        with_etag({200, "image/jpeg", make_thumbnail(datasets, path, locate, request, later.gone)}), *later.request);
  });
}

}  // namespace pixstat::inline api
