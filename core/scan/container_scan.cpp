#include "core/scan/container_scan.hpp"

#include <oneapi/tbb/task_arena.h>
#include <sys/stat.h>

#include "core/base/blockers.hpp"
#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/dataset/container_feed.hpp"
#include "core/dataset/lists/listed_members.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/tables/table.hpp"
#include "core/scan/pipeline.hpp"
#include "core/scan/tally_memory.hpp"

namespace pixstat::inline scanning {
namespace {

struct Contents {
  DatasetTally tally;
  std::string first_image;
  /// Each image's path within the source, and the version of its mask.
  std::vector<std::pair<std::string, std::string>> masks;

  static auto fields(auto& self) { return std::tie(self.tally, self.first_image, self.masks); }
};

/// Arrays and CSVs that lie beside ordinary images are skipped. In a stream the images may yet come, so each folder's
/// arrays are tallied apart until the end.
class ContainerTally {
 public:
  explicit ContainerTally(const Pass& pass) : pass_(pass) {}

  void add(const Item& item, const Outcome& outcome) {
    const bool is_image =
        std::holds_alternative<UnitStats>(outcome.result) || std::holds_alternative<Unsampled>(outcome.result);
    if (is_image && contents_.first_image.empty()) contents_.first_image = item.path;
    note_inputs(item, outcome);
    memory_.follow(contents_.tally, outcome);
    if (item.numpy_path_length == 0) {
      if (is_decodable_name(item.path) && !folders_with_images_.contains(folder_of(item.path)))
        folders_with_images_.emplace(folder_of(item.path));
      return record(item, outcome, pass_.tally_options, contents_.tally);
    }

    const std::string_view file = std::string_view(item.path).substr(0, item.numpy_path_length);
    Arrays& arrays = arrays_[std::string(folder_of(file))];
    const bool is_first = file != last_array_;
    if (is_first) last_array_ = file;
    if (is_first && !item.is_foreign) {
      const Item array{last_array_, item.within_at};
      const bool is_metadata = !is_container_name(file) && outcome.verdict<Skipped>() != nullptr;
      record(array,
             {is_metadata ? skipped_file(file) : array_beside_images(file), pass_.namer.place_of(array.within())},
             pass_.tally_options, arrays.if_skipped);
    }
    try {
      record(item, outcome, pass_.tally_options, arrays.if_counted);
    } catch (const Error& error) {
      if (outcome.verdict<AmbiguousInput>() == nullptr) throw;
      if (arrays.ambiguities.size() < limits::listed_blockers) arrays.ambiguities.push_back(error);
    }
  }

  Contents finish() {
    Blockers blockers;
    for (const auto& [folder, arrays] : arrays_) {
      const bool skipped = folders_with_images_.contains(folder);
      contents_.tally.merge(skipped ? arrays.if_skipped : arrays.if_counted);
      if (skipped) continue;
      for (const Error& error : arrays.ambiguities) {
        if (!blockers.add(error) && blockers.empty()) throw Error(error);
      }
    }
    if (!blockers.empty()) throw blockers.joined();
    return std::move(contents_);
  }

  /// Not where a result depends on the memory that there was, on a helper process, on another file, or on a mask of
  /// unknown version.
  bool is_repeatable() const { return is_repeatable_; }

 private:
  struct Arrays {
    DatasetTally if_counted;
    DatasetTally if_skipped;
    std::vector<Error> ambiguities;
  };

  void note_inputs(const Item& item, const Outcome& outcome) {
    const auto* const why = outcome.verdict<Rejected>();
    if (why != nullptr && (why->kind == ProblemKind::too_large || why->kind == ProblemKind::unreadable))
      is_repeatable_ = false;
    if (item.is_outside) is_repeatable_ = false;
    const auto* const skipped = outcome.verdict<Skipped>();
    if (pass_.masks == nullptr || !pass_.cache.is_on() || (skipped != nullptr && skipped->note != Note::unlabelled) ||
        std::holds_alternative<Description>(outcome.result)) {
      return;
    }
    is_repeatable_ = is_repeatable_ && outcome.mask_version;
    if (is_repeatable_) contents_.masks.emplace_back(item.image_path(), *outcome.mask_version);
  }

  const Pass& pass_;
  Contents contents_;
  TallyMemory memory_;
  bool is_repeatable_ = true;
  std::set<std::string, std::less<>> folders_with_images_;
  std::map<std::string, Arrays> arrays_;
  std::string last_array_;
};

/// Whether the scan also reads this file, which lies at `relative` from the container's folder.
bool is_scanned_too(const Item& container, const std::string& relative, const Pass& pass) {
  const std::string& own = *container.file()->location();
  const std::string location = normal_path(join_path(folder_of(own), relative));
  const auto holds_it = [&](const Source& source) {
    return source.location != own && is_within(location, normal_path(source.location));
  };
  if (container.within().empty() ? std::ranges::none_of(pass.request.sources, holds_it)
                                 : !pass.selection.filter.takes(join_path(folder_of(container.within()), relative))) {
    return false;
  }
  struct stat status {};
  return ::stat(location.c_str(), &status) == 0 || errno == ENOTDIR;  // The image may be one of many in a file.
}

/// Looks for the container's first image where unpacking would have put it.
bool has_unpacked_copy(const Item& container, std::string_view first_image, const Pass& pass) {
  if (first_image.size() <= container.path.size() || container.path.empty() || !pass.request.options.list.empty())
    return false;
  const std::string_view member = first_image.substr(container.path.size() + 1);
  if (member.starts_with('/') || member.starts_with("..")) return false;

  const std::string_view name = name_in(container.path);
  const std::string_view plain = without_compression(name);
  const auto is_in = [&](std::string_view folder) {
    return is_scanned_too(container, join_path(folder, member), pass);
  };
  return (plain != name && is_in(plain)) || (is_archive_name(name) && (is_in("") || is_in(without_extension(plain))));
}

/// The contents, and whether they may be cached.
std::pair<Contents, bool> read_once(const Item& container, Stream& stream, ArchiveSidecars& sidecars, Pass& pass) {
  Selection selection = pass.selection;
  if (container.members) selection.shard = {};  // The list has given this shard its own.
  const auto feed =
      only_listed_members(read_container(container, stream, selection, pass.read_options, &sidecars), container);
  ContainerTally inside(pass);
  HeldHistograms histograms;
  // Isolated, so that while this thread waits it opens no further container: there is at most one a thread.
  tbb::this_task_arena::isolate([&] {
    run_pipeline(*feed, container.path, pass, histograms,
                 [&](const Item& item, const Outcome& outcome) { inside.add(item, outcome); });
  });
  Contents contents = inside.finish();
  histograms.add_to(contents.tally);
  return {std::move(contents), inside.is_repeatable()};
}

Contents read_contents(const Item& container, Stream& stream, const CacheSlot& slot, Pass& pass) {
  slot.flush();  // Other processes should not wait for the cache while this takes minutes.
  ArchiveSidecars sidecars;
  auto [contents, is_repeatable] = read_once(container, stream, sidecars, pass);
  if (sidecars.is_incomplete() && stream.seekable_size() && pass.labels == nullptr) {
    for (const auto& [key, series] : contents.tally.series) pass.progress.images -= series.evidence.decoded();
    sidecars.begin_second_reading();
    stream.seek(0);
    std::tie(contents, is_repeatable) = read_once(container, stream, sidecars, pass);
  }
  if (is_repeatable) slot.store(contents);
  slot.flush();  // The next entry may be minutes away.
  return std::move(contents);
}

CacheSlot slot_of_container(const Item& container, const Pass& pass) {
  if (pass.sampler || pass.excluded != nullptr || pass.tally_options.spool || container.members) return {};
  const bool is_split = pass.selection.splits_source || is_table_name(container.path);
  const std::string part = is_split ? packed(pass.selection.shard, container.is_found) : "";
  return pass.cache.for_container(*container.file(), container.path + part, container.within_at);
}

std::unique_ptr<Stream> open_container(const Item& container, Pass& pass) {
  auto stream = container.file()->open_stream([&](uint64_t bytes) {
    pass.poll();
    pass.progress.bytes += bytes;
  });
  // S3's stream fetches far ahead, and a shard or a sample may need nothing from a table's start.
  SharedBytes table = is_table_name(container.path) ? stream->whole_file() : nullptr;
  return table ? range_stream(std::move(table)) : std::move(stream);
}

Contents contents_of(const Item& container, Pass& pass) {
  const auto stream = open_container(container, pass);
  const CacheSlot slot = slot_of_container(container, pass);
  std::optional<Contents> known = slot.find<Contents>();
  const auto is_unchanged = [&](const auto& mask) {
    return pass.masks->version({mask.first, container.source_index}) == mask.second;
  };
  if (!known || !std::ranges::all_of(known->masks, is_unchanged)) return read_contents(container, *stream, slot, pass);

  pass.progress.bytes += stream->seekable_size().value_or(0);
  for (const auto& [key, series] : known->tally.series) pass.progress.images += series.evidence.decoded();
  return std::move(*known);
}

}  // namespace

std::unique_ptr<DatasetTally> scan_container(Item& container, Pass& pass) try {
  Contents contents = contents_of(container, pass);
  if (container.file()->location() != nullptr && has_unpacked_copy(container, contents.first_image, pass)) {
    contents.tally.add_note({container.path, container.within_at, pass.namer.place_of(container.within())},
                            Note::unpacked_copy);
  }
  return std::make_unique<DatasetTally>(std::move(contents.tally));
} catch (const std::system_error& error) {
  throw cannot_read(container.file()->label(), error.code());
} catch (const std::bad_alloc&) {
  throw cannot_read(container.file()->label(), std::make_error_code(std::errc::not_enough_memory));
}

}  // namespace pixstat::inline scanning
