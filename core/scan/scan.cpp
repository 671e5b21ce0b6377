#include "core/scan/scan.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <filesystem>

#include "core/base/cores.hpp"
#include "core/base/path.hpp"
#include "core/document/finalize.hpp"
#include "core/scan/examine.hpp"
#include "core/scan/pipeline.hpp"

namespace pixstat {
namespace {

std::optional<Source> list_of(const ScanRequest& request) {
  const std::string& list = request.options.list;
  if (list.empty()) return std::nullopt;
  return Source{list, request.list_location.empty() ? list : request.list_location};
}

void note_overlap(const std::vector<Source>& sources, Tally& tally) {
  std::multiset<std::string> places;
  for (const Source& source : sources) {
    std::error_code no_place;  // As for a pipe.
    const std::string place = std::filesystem::canonical(source.location, no_place);
    if (!no_place && !source.pipe) places.insert(place + '/');
  }
  std::string_view outer;
  for (const std::string& place : places) {
    if (outer.empty() || !place.starts_with(outer)) {
      outer = place;
    } else {
      tally.notes.add(Note::overlapping_source, name_in(folder_of(place)), 0);
    }
  }
}

Tally tally_up(ScanContext& context) {
  const ScanRequest& request = context.request;
  const auto feed = list_sources(request.sources, list_of(request), context.reading);
  const unsigned threads = request.options.threads != 0 ? request.options.threads : usable_cores();
  std::optional<tbb::global_control> oversubscription;
  if (static_cast<int>(threads) > tbb::info::default_concurrency()) {
    oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  Tally tally;
  note_overlap(request.sources, tally);
  const auto merge = [&](const Item& item, const Outcome& outcome) {
    try {
      record(item, outcome, tally);
    } catch (...) {
      context.stop.request_stop();  // Everything before this item is done, and nothing after it matters.
      if (request.cache != nullptr) request.cache->flush();
      throw;
    }
  };
  // An arena of its own: in a shared one, a new scan would wait for a long one to end.
  tbb::task_arena(static_cast<int>(threads)).execute([&] { run_pipeline(*feed, context, merge); });
  if (request.cache != nullptr) request.cache->flush();
  return tally;
}

}  // namespace

Document scan(const ScanRequest& request, const std::stop_token& stop, Progress* progress) {
  if (request.sources.empty() && request.options.list.empty()) throw Error(Failure::usage, "there is nothing to scan");
  Progress unwatched;
  ScanContext context{request, reading_for(request), progress != nullptr ? *progress : unwatched};
  const std::stop_callback pass_on(stop, [&] { context.stop.request_stop(); });
  const Tally tally = tally_up(context);

  std::vector<std::string> labels;
  for (const Source& source : request.sources) labels.push_back(source.label);
  if (labels.empty()) labels.push_back(request.options.list);
  Options options = request.options;
  options.list = name_in(options.list);  // Only `sources` may tell where a scan ran.
  return finalize(tally, options, std::move(labels));
}

void check_sources(const ScanRequest& request) {
  list_sources(request.sources, list_of(request), reading_for(request));
}

std::optional<uint64_t> bytes_to_scan(const ScanRequest& request, const std::stop_token& stop) try {
  const auto size_of = [](const std::string& location) -> std::optional<uint64_t> {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(location, error);
    return error || location == "-" ? std::nullopt : std::optional(size);
  };
  const std::optional<Source> list = list_of(request);
  if (list && !size_of(list->location)) return std::nullopt;  // A pipe can be read only once.

  const Reading reading = reading_for(request);
  const auto feed = list_sources(request.sources, list, reading);
  uint64_t total = 0;
  while (const auto item = feed->next()) {
    if (stop.stop_requested()) return std::nullopt;
    if (const auto* const file = std::get_if<DiskFile>(&item->content)) total += size_of(file->location).value_or(0);
    if (const auto* const container = std::get_if<DiskContainer>(&item->content)) {
      const auto size = size_of(container->location);
      if (!size) return std::nullopt;
      total += *size;
    }
  }
  return total;
} catch (const std::exception&) {
  return std::nullopt;  // The scan itself will meet the same fault, and report it.
}

}  // namespace pixstat
