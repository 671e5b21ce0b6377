#include "core/fs/web_tree.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/fs/location.hpp"
#include "core/fs/web_file.hpp"

namespace pixstat::inline fs {
namespace {

/// Past this many, the answers to earlier lookups are dropped.
constexpr size_t max_kept_looks = 512;

std::string web_advice(const HttpResponse& response) {
  if (response.status == 401) return "it needs a valid user and password, as in https://USER:PASSWORD@HOST/PATH";
  if (response.status == 403) return "if the address is signed, check that it is in quotes and has not expired";
  return "";
}

class WebTree final : public Tree {
 public:
  WebTree(ConnectionPool& pool, AllowedRoots roots) : session_{pool}, roots_(std::move(roots)) {}

  /// A refusal counts as missing, since many servers answer 403 for a name that they do not have.
  FileType type_at(const Source& place) const override {
    const WebLook look = look_up(place).look;
    if (look.refusal) return FileType::missing;
    return look.is_page ? FileType::folder : FileType::file;
  }

  std::unique_ptr<StoredFile> find(const Source& place) const override {
    return is_web(place.location) && type_at(place) == FileType::file ? file(place) : nullptr;
  }

  std::unique_ptr<StoredFile> file(const Source& place) const override {
    std::optional<Answer> known = answer_for(place);
    return known ? web_file(known->resource, session_, std::move(known->look)) : web_file(resource_at(place), session_);
  }

  Listing list(const Source& /*folder*/) const override {
    Listing unknown;
    unknown.is_first = unknown.is_last = unknown.is_in_order = false;
    return unknown;
  }

  bool can_list() const override { return false; }

  Error absence_of(const Source& place) const override {
    const std::optional<Error> refusal = look_up(place).look.refusal;
    if (refusal && !place.label.ends_with('/')) return *refusal;
    return {Failure::usage,
            fmt::format("{} is a web page or a folder, and a web server does not list its files; give the address of "
                        "a file or an archive, or name the files with the option list",
                        printable(place.label))};
  }

 private:
  struct Answer {
    std::shared_ptr<const WebResource> resource;
    WebLook look;
  };

  std::shared_ptr<const WebResource> resource_at(const Source& place) const {
    roots_.check(place.location, place.label);
    Url url = url_at(place.location);
    auto rules = std::make_shared<WebRules>(WebRules{url.authorization(), url.origin, {}, web_advice});
    if (roots_.is_set()) rules->may_lead_to = [roots = roots_](const Url& next) { return roots.holds(next); };
    return std::make_shared<WebResource>(std::move(url), place.label, std::move(rules));
  }

  std::optional<Answer> answer_for(const Source& place) const {
    const std::lock_guard lock(mutex_);
    const auto known = answers_.find(place.location);
    return known != answers_.end() ? std::optional(known->second) : std::nullopt;
  }

  Answer look_up(const Source& place) const {
    if (std::optional<Answer> known = answer_for(place)) return std::move(*known);
    Answer answer = await(session_.pool.start([resource = resource_at(place)](Connection& connection) {
      return Answer{resource, WebLook::at(*resource, connection, web_look_bytes)};
    }));
    const std::lock_guard lock(mutex_);
    if (answers_.size() == max_kept_looks) answers_.clear();
    answers_.emplace(place.location, answer);
    return answer;
  }

  mutable WebSession session_;
  AllowedRoots roots_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Answer> answers_;
};

}  // namespace

std::shared_ptr<const Tree> web_tree(ConnectionPool& pool, AllowedRoots roots) {
  return std::make_shared<WebTree>(pool, std::move(roots));
}

}  // namespace pixstat::inline fs
