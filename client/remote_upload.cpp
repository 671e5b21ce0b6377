#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "client/progress_bar.hpp"
#include "client/remote.hpp"
#include "client/server_client.hpp"
#include "core/base/address.hpp"
#include "core/base/path.hpp"
#include "core/conventions/project_files.hpp"
#include "core/dataset/folder_tar.hpp"
#include "core/fs/url.hpp"
#include "core/project/resolving.hpp"
#include "core/scan/pass.hpp"

namespace pixstat::inline client {
namespace {

std::string query_of(const Options& options, std::string_view name) {
  std::string query;
  const auto add = [&](std::string_view key, const Json& value) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    query += fmt::format("{}{}={}", query.empty() ? '?' : '&', key, percent_encoded(text));
  };
  if (!name.empty()) add("name", name);
  const Json given = options_to_json(options, OptionScope::request);
  for (const auto& [key, values] : given.items()) {
    for (const Json& value : values) add(key, value);  // Iterating over a scalar yields the scalar itself.
  }
  return query;
}

/// The server applies the project file itself, since only so do the flags still win over an input's own options.
Options with_project_text(Options flags, const ScanRequest& resolved) {
  flags.project = resolved.options.project;
  flags.config = resolved.options.config;
  // The server has taken a file for the project's that lies deeper.
  if (resolved.project && flags.project.empty()) flags.exclude.push_back(join_path("*", project_name));
  return flags;
}

std::string send_source(ServerClient& server, const ScanRequest& request, const Options& sent, bool quiet,
                        const std::optional<std::string>& manifest) {
  const Source& source = request.sources.front();
  const Storage storage(request);
  const Selection selection = selection_of(request.options);
  Progress progress;
  std::optional<ProgressBar> bar;
  if (!quiet && front_end().shows_progress()) bar.emplace(request, progress);
  try {
    namespace fs = std::filesystem;
    const fs::file_type type = source.location == "-" ? fs::file_type::fifo : fs::status(source.location).type();
    const std::unique_ptr<Stream> body =
        type == fs::file_type::directory
            ? tar_of_folder(source, storage, selection)
            : std::make_unique<FileStream>(File::open_stream(source.location), [](uint64_t) {});
    const auto upload = [&](MutableBytes into) {
      const size_t count = body->read(into);
      progress.bytes += count;
      return count;
    };
    const HttpResponse answer =
        server.send({.method = "POST",
                     .url = "v1/stats" + query_of(sent, type == fs::file_type::regular ? name_in(source.location) : ""),
                     .headers = {"Content-Type: application/octet-stream"},
                     .upload = upload,
                     .idle_timeout = {}});  // It may wait in the server's queue.
    if (const std::string job(answer.header("pixstat-job")); manifest && !job.empty())
      server.download_manifest("v1/jobs/" + percent_encoded(job), *manifest,
                               std::bind_front(&ServerClient::send, &server));
    if (answer.status != 200) server.fail(answer);
    // As text, so that whatever a newer server adds is kept.
    Json document = parse_document(answer.body, "the server's response");
    document["dataset"]["sources"] = {source.label};
    // The mark describes the name that was just replaced. Shards keep it, so that they do not merge with local ones.
    if (!request.options.shard) document["state"].erase("upload");
    return json_text(document);
  } catch (const HttpError& error) {
    server.fail(error);
  } catch (const std::system_error& error) {
    throw cannot_read(source.label, error.code());
  }
}

}  // namespace

std::string upload_to_server(const std::string& url, const ScanRequest& request, bool quiet,
                             const std::optional<std::string>& manifest) {
  if (request.sources.size() != 1) throw Error(Failure::usage, "--upload takes one folder, one file, or -");
  if (is_address(request.sources.front().location))
    throw Error(Failure::usage, "--upload sends local files; give the server the address as a root");
  ServerClient server(url);
  check_sources({.sources = request.sources});
  std::string document;
  with_project(request, {}, [&](const ScanRequest& resolved) {
    document = send_source(server, resolved, with_project_text(request.options, resolved), quiet, manifest);
  });
  return document;
}

}  // namespace pixstat::inline client
