#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <chrono>
#include <filesystem>

#include "client/document_output.hpp"
#include "client/front_end.hpp"
#include "client/local_scan.hpp"
#include "client/remote.hpp"
#include "client/scan_request.hpp"
#include "client/terminal.hpp"
#include "core/base/address.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/document/summary.hpp"
#include "core/manifest/writing.hpp"
#include "pixstat/scan.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view scan_help =
    R"(Computes the exact mean and standard deviation of each channel of an image dataset.

Usage:
  pixstat [scan] SOURCE... [OPTIONS]     scan a dataset; the SOURCE - reads from a pipe
  pixstat ls SOURCE...                   show a dataset's images, labels, channels and splits
  pixstat init SOURCE                    describe a dataset in a project file that you can correct
  pixstat clean SOURCE -o keep.txt       list the images to train on: no damaged ones, no duplicates
  pixstat compare DOC DOC                show how much two datasets differ
  pixstat merge DOC...                   combine the results of several scans
  pixstat report DOC -o FILE.html        write a web page with plots
  pixstat export DOC --to TARGET         write the numbers as code or config for a framework
  pixstat attach DOC RELEASE             write the numbers into a model's file or folder
  pixstat inspect RELEASE                show the normalization that a model expects
  pixstat verify RELEASE --against DOC   check a model's normalization against the data
  pixstat bake DOC MODEL.onnx -o OUT     add the normalization to a model as its first layer
  pixstat serve --root DIR               start a server with a web page and an HTTP API
  pixstat watch NAME SOURCE              let a server scan a dataset regularly, and report changes
  pixstat --request FILE                 run any command from a JSON request, and print JSON events
  pixstat help COMMAND                   show the help of one command

Arguments:
{SOURCE}
{DOC}
{RELEASE}

Examples:
  pixstat data/train
  pixstat data -o stats.json
  pixstat data/train --resize 256 --crop 224
  pixstat data --exclude 'previews/*' --histogram --audit
  pixstat shards/*.tar --json
  pixstat --list train.txt
  pixstat sentinel2 --scale 10000 --nodata 0

To scan a folder that has the name of a command, write it as ./clean.
The exit code is 0 if there is a result, even if some files failed. It is 1 if there is no result or
a check did not pass, 2 for a mistake in the command, and 130 after Ctrl-C.
)";

struct ScanCall {
  std::vector<std::string> sources;
  Options options;
  DocumentOutput output;
  std::optional<std::string> server;
  std::optional<std::string> sources_file;
  std::optional<std::string> manifest;
  std::optional<VersionName> save;
  bool upload = false;
};

std::vector<Flag> flags_for(ScanCall& call) {
  std::vector<Flag> flags = call.output.flags();
  add_scan_flags("scan", call.options, flags);
  // A server keeps the manifest, and a command needs a place for it.
  *std::ranges::find(flags, "manifest", &Flag::name) = {
      "manifest", "FILE", "also write a table with a row for each image to FILE, as .csv or .jsonl",
      store(call.manifest)};
  add_flags(OptionGroup::files,
            {{"sources-from", "FILE", "read more sources from FILE: one on each line, or as find -print0 writes them",
              store(call.sources_file)}},
            flags);
  add_flags(
      OptionGroup::server,
      {{"server", "URL", "scan on this pixstat server; SOURCE is then a path there, such as ROOT/train",
        store(call.server)},
       {"upload", "", "with --server: upload SOURCE from this computer, and scan it there", store(call.upload)},
       {"save", "NAME[@VERSION]", "with --server: save the result on the server (default VERSION: the next number)",
        [&](const std::string& place) { call.save = VersionName::parse(place); }}},
      flags);
  return flags;
}

/// As in "pixstat data stats.json".
void refuse_output_as_source(const ScanCall& call) {
  if (call.sources.size() < 2 || call.output.file() || call.server) return;
  const std::string& last = call.sources.back();
  if (std::error_code unknown;
      is_address(last) || !has_extension(last, ".json") || std::filesystem::exists(last, unknown))
    return;
  throw CommandError(Failure::not_found,
                     in_quotes(last) + " does not exist; to write the result there, use the option output",
                     {{front_end().typed.with_flag_for(last, "-o")}});
}

void check(const ScanCall& call) {
  const auto& sources = call.sources;
  if (sources.empty() && call.options.list.empty())
    throw Error(Failure::usage, "name something to scan, as in: pixstat data/train");
  if (std::ranges::count(sources, "-") == 1 && ::isatty(STDIN_FILENO) != 0)
    throw Error(Failure::usage, "- reads an archive or an image from a pipe, not from a terminal");

  refuse_output_as_source(call);
  if (call.upload && !call.server) throw Error(Failure::usage, "--upload needs --server URL");
  if (call.save && !call.server) throw Error(Failure::usage, "--save needs --server URL; -o writes a result to a file");

  if (!call.manifest) return;
  manifest_format_of(shown_address(*call.manifest));
  std::vector<std::string> inputs = sources;
  inputs.insert(inputs.end(), {call.options.list, call.options.exclude_from});
  check_output(*call.manifest, inputs);
}

JobOutcome scan_there(const ScanCall& call, const ScanRequest& request) {
  const bool quiet = call.output.is_quiet();
  if (call.upload) return {upload_to_server(*call.server, request, quiet, call.manifest)};
  return scan_on_server(*call.server, request, quiet, call.manifest, call.save);
}

void announce_save(const SaveOutcome& saved) {
  Json fields = saved.result.json();
  fields["created"] = saved.is_new;
  front_end().announce("saved", fields,
                       fmt::format("{} {}: {}", saved.is_new ? "Saved as" : "Unchanged, and already saved as",
                                   saved.result.place.text(), saved.result.url()));
}

void print_remarks(const ScanCall& call, const Document& document, double seconds) {
  call.output.warn(document);
  const auto warn_if = [](bool is_idle, const char* message) {
    if (is_idle) front_end().warn({"idle_option", message});
  };
  const Options& options = call.options;
  warn_if(call.server && options.threads != 0, "the option threads has no effect on a server");
  warn_if(call.server && !options.cache.empty(), "the option cache has no effect; a server has its own");
  const Preprocessing& steps = document.options.preprocessing;
  warn_if(options.preprocessing.interpolation && steps.filter() != Interpolation::bilinear && !steps.resize &&
              !steps.letterbox,
          "the option interpolation has no effect without the option resize or the option letterbox");
  warn_if(options.seed != 0 && options.sample == 0, "the option seed has no effect without the option sample");
  if (is_watched()) {
    const auto rate = static_cast<uint64_t>(static_cast<double>(document.used) / seconds);
    print_remark(fmt::format("Scanned in {:.2f} s, {} {}s/s.\n", seconds, with_commas(rate), unit_noun(document)));
  }
}

}  // namespace

int scan_command() {
  ScanCall call;
  const auto sources = front_end().parse(scan_help, flags_for(call));
  if (!sources) return 0;
  call.sources = *sources;
  if (call.sources_file) std::ranges::move(read_names(*call.sources_file), std::back_inserter(call.sources));
  call.options.manifest = call.manifest.has_value();
  call.options.audit = call.options.audit || call.output.needs_audit();
  ScanRequest request = request_for(call.sources, call.options);
  request.on_manifest = [&](const Manifest& manifest) { save_manifest(manifest, call.manifest.value()); };
  check(call);
  call.output.check(call.sources);
  if (!call.server || call.upload) expect_sources(call.sources);

  const auto start = std::chrono::steady_clock::now();
  auto [json, saved] = call.server ? scan_there(call, request) : JobOutcome();
  const Document document =
      call.server ? read_document(json, "the server's response") : scan_locally(request, call.output.is_quiet());
  if (!call.server) json = write_document(document);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (!call.output.is_quiet()) print_remarks(call, document, elapsed.count());
  // The output comes first, so that an upload's result is not lost if the server refuses to save it.
  const int code = call.output.write(document, json);
  if (call.save && call.upload) saved = save_on_server(call.server.value(), *call.save, json);
  if (saved && !call.output.is_quiet()) announce_save(*saved);
  return code;
}

}  // namespace pixstat::inline client
