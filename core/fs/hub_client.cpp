#include "core/fs/hub_client.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <fstream>
#include <set>

#include "core/base/environment.hpp"
#include "core/base/fingerprint.hpp"
#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/fs/remote_file.hpp"

namespace pixstat::inline fs {
namespace {

Url hub_endpoint() {
  const std::string given = variable({"HF_ENDPOINT"});
  std::optional<Url> url = Url::parse(given.empty() ? "https://huggingface.co" : given);
  if (!url || !url->query.empty()) throw Error(Failure::usage, "HF_ENDPOINT must be an address such as https://HOST");
  url->path.erase(url->path.find_last_not_of('/') + 1);
  return *url;
}

/// Where `hf auth login` writes the token.
std::string hub_token_path() {
  if (const std::string path = variable({"HF_TOKEN_PATH"}); !path.empty()) return expanded_path(path);
  if (const std::string home = variable({"HF_HOME"}); !home.empty()) return expanded_path(home + "/token");
  const std::string cache = variable({"XDG_CACHE_HOME"});
  return expanded_path((cache.empty() ? "~/.cache" : cache) + "/huggingface/token");
}

std::string hub_token() {
  if (is_among(lower_case(variable({"HF_HUB_DISABLE_IMPLICIT_TOKEN"})), "1 on yes true")) return "";
  if (std::string token = variable({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}); !token.empty()) return token;
  std::string text(size_t{16} << 10, ' ');
  std::ifstream(hub_token_path()).read(text.data(), std::ssize(text));
  std::string token(trimmed(without_byte_order_mark(text)));
  if (printable(token) != token)
    throw Error(Failure::usage, "the Hub's token file is damaged; run hf auth login again");
  return token;
}

std::string hub_advice(const HttpResponse& response, bool has_token) {
  constexpr std::string_view log_in = "set HF_TOKEN or run hf auth login";
  const std::string code = response.header("x-error-code");
  const std::string message = response.header("x-error-message");
  if (code == "RevisionNotFound") return "the dataset has no such branch, tag or commit";
  if (code == "EntryNotFound") return "the dataset has no such file";
  if (code == "GatedRepo") {
    return fmt::format("the dataset is gated, so ask for access on its page on the Hub, and {}",
                       has_token ? "check that the token may read gated repositories" : log_in);
  }
  if (message == "Access to this resource is disabled.") return "the Hub has disabled this dataset";
  if (message == "Invalid credentials in Authorization header")
    return fmt::format("the token is not valid, so {}", log_in);
  // The Hub does not tell a stranger whether a private dataset exists.
  if (code == "RepoNotFound" || response.status == 401) {
    return fmt::format("the dataset does not exist or is private, so check its name, and {}",
                       has_token ? "that the token may read it" : log_in);
  }
  return response.status == 403 && has_token ? "check the token's permissions" : "";
}

/// As the header Link names it.
std::optional<Url> next_page(const HttpResponse& response, const Url& own) {
  static const RE2 next(R"re(<([^>]*)>[^,<]*;\s*rel="?next\b)re");
  std::string link;
  if (!RE2::PartialMatch(response.header("link"), next, &link)) return std::nullopt;
  std::optional<Url> url = Url::parse(link.starts_with('/') ? own.origin + link : link);
  if (!url || (own.origin.starts_with("https:") && !url->origin.starts_with("https:")))
    throw HttpError("the link to the listing's next page is not valid or not secure");
  return url;
}

HubEntry hub_entry(const Json& json, const std::string& folder) {
  HubEntry entry{json.at("path").get<std::string>(), json.at("type") != "file"};
  if (!is_within(entry.path, folder) || entry.path.starts_with('/') || normal_path(entry.path) != entry.path ||
      is_within(entry.path, ".."))
    throw HttpError("its listing has a path outside the requested folder");
  if (entry.is_folder) return entry;
  entry.size = json.at("size").get<uint64_t>();
  entry.id = json.at("oid").get<std::string>();
  return entry;
}

}  // namespace

HubClient::HubClient() : endpoint_(hub_endpoint()) {
  const std::string token = hub_token();
  rules_ = std::make_shared<WebRules>(WebRules{
      .authorization = token.empty() || !endpoint_.user.empty() ? endpoint_.authorization() : "Bearer " + token,
      .origin = endpoint_.origin,
      .advise = [has_token = !token.empty()](const HttpResponse& response) {
        return hub_advice(response, has_token);
      }});
}

Url HubClient::url_of(const std::string& path, std::string query) const {
  return {.origin = endpoint_.origin, .path = endpoint_.path + path, .query = std::move(query)};
}

std::optional<Url> HubClient::ask(const Url& url, const std::string& label, ConnectionPool& pool,
                                  const std::function<void(const Json&)>& read) const {
  const WebResource resource(url, label, rules_);
  std::optional<Url> next;
  const auto attempt = [&](Connection& connection) {
    const HttpResponse response = resource.get(connection, {.decodes = true});
    if (response.status != 200) throw resource.refusal(response);
    next = next_page(response, url);
    try {
      read(Json::parse(response.body));
    } catch (const Json::exception&) {
      throw HttpError("the answer is not the Hub's; check HF_ENDPOINT");
    }
  };
  await(pool.start([&](Connection& connection) { connection.retry(resource.errand(), [&] { attempt(connection); }); }));
  return next;
}

HubCommit HubClient::commit_of(const HubPlace& place, const std::string& label, ConnectionPool& pool) const {
  HubCommit commit{place.repository};
  ask(url_of(fmt::format("/api/datasets/{}/revision/{}", place.repository, place.revision), "?expand=sha"), label, pool,
      [&](const Json& json) { commit.hash = percent_encoded(json.at("sha").get<std::string>()); });
  return commit;
}

std::vector<HubEntry> HubClient::list(const HubCommit& commit, const std::string& folder, bool is_deep,
                                      const std::string& label, ConnectionPool& pool) const {
  std::optional<Url> page = url_of(
      join_path(fmt::format("/api/datasets/{}/tree/{}", commit.repository, commit.hash), percent_encoded(folder)),
      fmt::format("?recursive={}&expand=false", is_deep));
  std::vector<HubEntry> entries;
  for (std::set<std::string> asked; page;) {
    if (!asked.insert(page->text()).second)
      throw Error(Failure::data, fmt::format("cannot list {}: the pages of its listing never end", printable(label)));
    page = ask(Url(*page), label, pool, [&, known = entries.size()](const Json& json) {
      entries.resize(known);
      for (const Json& entry : json.get_ref<const Json::array_t&>()) entries.push_back(hub_entry(entry, folder));
    });
  }
  return entries;
}

std::unique_ptr<StoredFile> HubClient::file(const HubCommit& commit, const HubEntry& entry, std::string label,
                                            ConnectionPool& pool) const {
  const Url url = url_of(fmt::format("/datasets/{}/resolve/{}/{}", commit.repository, commit.hash,
                                     percent_encoded(entry.path, /*keep_slashes=*/true)));
  // The address names a commit, so its content cannot change.
  auto read = [resource = std::make_shared<WebResource>(url, label, rules_), size = entry.size](
                  Connection& connection, uint64_t first, uint64_t count) {
    return resource->read(connection, {size}, first, count);
  };
  const Fingerprint repository = Fingerprint::of(as_bytes(endpoint_.text() + commit.repository));
  return remote_file(
      {std::move(label), entry.size, {packed(repository) + entry.path, packed(entry.size, entry.id)}, std::move(read)},
      pool);
}

}  // namespace pixstat::inline fs
