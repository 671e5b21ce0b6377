#include "pixstat/scan.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <filesystem>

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

void note_overlap(const ScanRequest& request, Tally& tally) {
  const std::vector<std::string> names = source_names(request.sources, request.fence);
  std::multimap<std::string, std::string_view> places;
  for (size_t i = 0; i < names.size(); ++i) {
    const Source& source = request.sources[i];
    std::error_code no_place;  // As for a pipe.
    std::string place =
        is_s3(source.location) ? source.location : std::filesystem::canonical(source.location, no_place).string();
    if (!place.ends_with('/')) place += '/';
    if (!no_place && !source.pipe) places.emplace(place, names[i]);
  }
  std::string_view outer;
  for (const auto& [place, name] : places) {
    if (outer.empty() || !place.starts_with(outer)) {
      outer = place;
    } else {
      tally.notes.add(Note::overlapping_source, name, 0);
    }
  }
}

void check_options(const ScanRequest& request) {
  const Options& options = request.options;
  if (request.sources.empty() && options.list.empty()) throw Error(Failure::usage, "there is nothing to scan");
  if (options.sample > 0 && options.shard) {
    throw Error(Failure::usage, "--sample does not go with --shard, since samples cannot be merged");
  }
  if (has_s3(request.sources) && !options.list.empty())
    throw Error(Failure::usage, "--list does not go with S3; pick objects with --include");
  const auto is_stream = [](const Source& source) {
    std::error_code missing;
    return source.pipe || source.location == "-" || std::filesystem::is_other(source.location, missing);
  };
  const bool has_stream = std::any_of(request.sources.begin(), request.sources.end(), is_stream);
  const std::optional<Source> list = list_of(request);
  if (options.sample > 0 && (has_stream || (list && is_stream(*list)))) {
    throw Error(Failure::usage, "--sample reads its source twice, so it takes no standard input, pipe or upload");
  }
  if (options.shard && has_stream) {
    throw Error(Failure::usage, "--shard picks files by their paths, so it takes no standard input, pipe or upload");
  }
}

std::string plain_name(const std::string& path) {
  return path.empty() ? ""
                      : (std::filesystem::absolute(path) / "").lexically_normal().parent_path().filename().string();
}

Tally tally_up(const ScanRequest& request, std::optional<Sampler> sieve, const std::stop_token& stop,
               Progress& progress) {
  ScanContext context{request, progress};
  if (request.cache != nullptr) {
    context.reading.is_cached = [&](const S3Object& object) { return context.cache.for_image(object).is_filled(); };
  }
  Tally tally;
  Fingerprint listed;
  context.reading.on_listed = [&](std::string_view path) { listed += Fingerprint::of(as_bytes(path)); };
  context.reading.sieve = sieve;
  const std::stop_callback pass_on(stop, [&] { context.stop.request_stop(); });
  const auto feed = list_sources(request.sources, list_of(request), context.reading);
  const unsigned threads = request.options.thread_count();
  std::optional<tbb::global_control> oversubscription;
  if (static_cast<int>(threads) > tbb::info::default_concurrency()) {
    oversubscription.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  note_overlap(request, tally);
  const auto merge = [&](const Item& item, const Outcome& outcome) {
    try {
      record(item, outcome, request.options, tally);
    } catch (...) {
      context.stop.request_stop();  // Everything before this item is done, and nothing after it matters.
      if (request.cache != nullptr) request.cache->flush();
      throw;
    }
  };
  // An arena of its own: in a shared one, a new scan would wait for a long one to end.
  tbb::task_arena(static_cast<int>(threads)).execute([&] { run_pipeline(*feed, context, merge); });
  if (request.cache != nullptr) request.cache->flush();
  for (const auto& [kind, histograms] : context.histograms) tally.state.kinds.at(kind).details.merge(histograms);
  if (!request.options.list.empty()) tally.listed = listed;
  return tally;
}

}  // namespace

Document scan(const ScanRequest& request, const std::stop_token& stop, Progress* progress) {
  check_sources(request);
  Progress unwatched;
  std::optional<Sampler> sieve;
  if (request.options.sample > 0) {
    sieve = {request.options.seed};
    sieve->threshold = tally_up(request, sieve, stop, unwatched).sample.threshold();
  }
  Tally tally = tally_up(request, sieve, stop, progress != nullptr ? *progress : unwatched);

  std::vector<std::string> labels;
  for (const Source& source : request.sources) labels.push_back(source.label);
  if (labels.empty()) labels.push_back(request.options.list);
  Options options = request.options;
  options.list = name_in(options.list);  // Only `sources` may tell where a scan ran.
  options.mask = plain_name(options.mask);
  return finalize(std::move(tally), options, std::move(labels), options.shard.has_value());
}

void check_sources(const ScanRequest& request) {
  for (const std::string& place :
       {request.options.list, request.list_location, request.options.mask, request.mask_location}) {
    if (is_s3(place)) throw Error(Failure::usage, "a list and masks must be local files, and cannot be in S3");
  }
  const Reading reading = reading_for(request);
  std::vector<Source> named = request.sources;
  if (const auto list = list_of(request)) named.push_back(*list);
  list_sources(named, std::nullopt, reading);  // First, so that nothing is said of a path past the fence.
  masks_for(request, reading);
  check_options(request);
}

std::optional<uint64_t> bytes_to_scan(const ScanRequest& request, const std::stop_token& stop) try {
  const auto size_of = [](const std::string& location) -> std::optional<uint64_t> {
    std::error_code error;
    const uint64_t size = std::filesystem::file_size(location, error);
    return error || location == "-" ? std::nullopt : std::optional(size);
  };
  const std::optional<Source> list = list_of(request);
  const Reading reading = reading_for(request);
  if (request.options.sample > 0 || reading.s3) return std::nullopt;  // A listing in S3 is paid for.
  if (list && !size_of(list->location)) return std::nullopt;          // A pipe can be read only once.

  const auto feed = list_sources(request.sources, list, reading);
  uint64_t total = 0;
  while (const auto item = feed->next()) {
    if (stop.stop_requested()) return std::nullopt;
    if (const auto* const file = std::get_if<DiskFile>(&item->content)) total += size_of(file->location).value_or(0);
    if (const auto* const container = std::get_if<TopContainer>(&item->content)) {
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
