#include "core/scan/container_scan.hpp"

#include <oneapi/tbb/task_arena.h>

#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/base/unit_facts.hpp"
#include "core/dataset/glob_watch.hpp"
#include "core/dataset/prefetch.hpp"
#include "core/dataset/row_facts.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/tables/table.hpp"
#include "core/scan/pipeline.hpp"
#include "core/scan/progress.hpp"
#include "core/scan/tally_memory.hpp"

namespace pixstat::inline scanning {
namespace {

struct Contents {
  DatasetTally tally;
  GlobWatch::Seen globs;
  Neighbours::Basis copies;
  /// Each image's path, and the version of its mask.
  std::vector<std::pair<std::string, std::string>> masks;
  /// Only in the cache: what `tally.units` holds.
  std::vector<std::string> logged_units;

  static auto fields(auto& self) {
    return std::tie(self.tally, self.globs, self.copies, self.masks, self.logged_units);
  }
};

/// Arrays and CSVs that lie beside ordinary images are skipped. In a stream the images may yet come, so each folder's
/// arrays are tallied apart until the end.
class ContainerTally {
 public:
  ContainerTally(const Container& container, const Pass& pass) : container_(container), pass_(pass) {}

  Merger merger() {
    return {[this](const Item& item, const Outcome& outcome) { add(item, outcome); },
            [this](const Item& item, const Outcome& /*outcome*/) {
              return !container_.is_undecided(item.id) && !notes_masks() && !has_inventory(item);
            }};
  }

  void add(const Item& item, const Outcome& outcome) {
    note_inputs(item, outcome);
    check_lone_file(item);
    memory_.follow(contents_.tally, outcome);
    if (!container_.is_undecided(item.id)) {
      record(item, outcome, pass_.tally_options, contents_.tally);
      return ask_in_time();
    }

    Arrays& arrays = arrays_[std::string(folder_of(item.id.file()))];
    const auto* const skipped = outcome.unread<Skipped>();
    const bool is_notice = skipped != nullptr && skipped->what == skipped_array;
    record(item, outcome, pass_.tally_options, is_notice ? arrays.if_skipped : arrays.if_counted);
  }

  Contents finish() {
    for (const auto& [folder, arrays] : arrays_)
      contents_.tally.merge(container_.has_images(folder) ? arrays.if_skipped : arrays.if_counted);
    return std::move(contents_);
  }

  /// Not where a result depends on the memory that there was, on a helper process, on another file, or on a mask of
  /// unknown version. Nor in a blocked pass, which decodes nothing.
  bool is_repeatable() const { return is_repeatable_ && !pass_.is_blocked() && !container_.depends_on_other_files(); }

 private:
  struct Arrays {
    DatasetTally if_counted;
    DatasetTally if_skipped;
  };

  static bool has_inventory(const Item& item) { return item.id.facts && item.id.facts->inventory; }
  bool notes_masks() const { return pass_.masks != nullptr && pass_.cache.is_on(); }

  /// Where one file of arrays is all that is scanned, a wrong name need not wait for the scan's end.
  void check_lone_file(const Item& item) const {
    const UnitId& source = container_.item().id;
    const bool is_all = pass_.request.sources.size() == 1 && source.within().empty() && item.id.file() == source.path;
    if (is_all && has_inventory(item)) item.id.facts->inventory->check(pass_.request.options.keys());
  }

  /// A question does not wait for the end of a large container.
  void ask_in_time() {
    if (contents_.tally.questions.empty()) return;
    last_byte_ = std::min<uint64_t>(last_byte_, pass_.progress.bytes + limits::bytes_after_blocker);
    if (pass_.progress.bytes > last_byte_) throw contents_.tally.question(pass_.request.options, /*is_complete=*/false);
  }

  void note_inputs(const Item& item, const Outcome& outcome) {
    const auto* const why = outcome.unread<Failed>();
    if (why != nullptr && (why->kind == ProblemKind::too_large || why->kind == ProblemKind::unreadable))
      is_repeatable_ = false;
    const auto* const skipped = outcome.unread<Skipped>();
    if (!notes_masks() || (skipped != nullptr && skipped->note != Note::unlabelled) ||
        std::holds_alternative<Description>(outcome.result)) {
      return;
    }
    is_repeatable_ = is_repeatable_ && outcome.mask_version;
    if (is_repeatable_) contents_.masks.emplace_back(item.id.path, *outcome.mask_version);
  }

  const Container& container_;
  const Pass& pass_;
  Contents contents_;
  TallyMemory memory_;
  bool is_repeatable_ = true;
  uint64_t last_byte_ = UINT64_MAX;
  std::map<std::string, Arrays> arrays_;
};

/// The contents, and whether they may be cached.
std::pair<Contents, bool> read_once(Container& container, Pass& pass) {
  auto feed = container.read();
  if (pass.storage.fetches && is_table_name(container.item().id.path))  // Its rows may name addresses.
    feed =
        prefetched(std::move(feed), pass.storage.connections(), [&](const Item& /*row*/) { return pass.is_blocked(); });
  ContainerTally inside(container, pass);
  HeldHistograms histograms;
  // Isolated, so that while this thread waits it opens no further container: there is at most one a thread.
  tbb::this_task_arena::isolate([&] { Pipeline(*feed, &container, pass, histograms, inside.merger()).run(); });
  Contents contents = inside.finish();
  histograms.add_to(contents.tally);
  return {std::move(contents), inside.is_repeatable()};
}

void store_contents(Contents& contents, const CacheSlot& slot) {
  if (contents.tally.units.size() > limits::cache_entry_bytes) return;
  contents.tally.units.read([&](std::string_view piece) { contents.logged_units.emplace_back(piece); });
  slot.store(contents);
  contents.logged_units = {};
}

Contents read_contents(Container& container, const CacheSlot& slot, Pass& pass) {
  slot.flush();  // Other processes should not wait for the cache while this takes minutes.
  Neighbours* const neighbours = container.neighbours();
  if (neighbours != nullptr && pass.cache.is_on()) neighbours->keep_basis();
  auto [contents, is_repeatable] = read_once(container, pass);
  if (container.should_be_read_again() && pass.labels == nullptr) {
    pass.progress.take_back(decoded_units(contents.tally));
    std::tie(contents, is_repeatable) = read_once(container, pass);
  }
  if (const auto& globs = container.selection().globs) contents.globs = globs->seen();
  if (neighbours != nullptr) {
    std::optional<Neighbours::Basis> basis = neighbours->take_basis();
    is_repeatable = is_repeatable && basis;
    if (basis) contents.copies = std::move(*basis);
  }
  if (is_repeatable && pass.cache.is_on()) store_contents(contents, slot);
  slot.flush();  // The next entry may be minutes away.
  return std::move(contents);
}

/// An entry holds only a tally, so it cannot stand for a choice of units.
CacheSlot slot_of(const Container& container, const Pass& pass) {
  const Item& item = container.item();
  if (!pass.cache.is_on() || pass.sampler || pass.excluded != nullptr || item.part.members) return {};
  return pass.cache.for_container(
      container.version(), packed(item.id.path, item.id.within_at, item.part.shard, container.neighbours() != nullptr,
                                  key_of_facts(item.id), pass.source_names_labels));
}

Contents contents_of(const Item& item, Pass& pass) {
  Container container(item, pass.selection, [&](uint64_t bytes) {
    pass.poll();
    pass.progress.bytes += bytes;
  });
  const CacheSlot slot = slot_of(container, pass);
  std::optional<Contents> known = slot.find<Contents>();
  const auto is_unchanged = [&](const auto& mask) {
    return pass.masks->version({mask.first, item.id.within_at, item.id.source}) == mask.second;
  };
  Neighbours* const neighbours = container.neighbours();
  if (!known || !std::ranges::all_of(known->masks, is_unchanged) ||
      (neighbours != nullptr && !neighbours->is_unchanged(known->copies)))
    return read_contents(container, slot, pass);
  pass.progress.bytes += container.size();
  pass.progress.add(decoded_units(known->tally));
  for (const std::string& piece : std::exchange(known->logged_units, {}))
    known->tally.units.add(piece, pass.tally_options.spool);
  return std::move(*known);
}

}  // namespace

std::unique_ptr<DatasetTally> scan_container(Item& container, Pass& pass) try {
  Contents contents = contents_of(container, pass);
  if (pass.selection.globs) pass.selection.globs->add(contents.globs);
  return std::make_unique<DatasetTally>(std::move(contents.tally));
} catch (const std::system_error& error) {
  throw cannot_read(container.label(), error.code());
} catch (const std::bad_alloc&) {
  throw cannot_read(container.label(), std::make_error_code(std::errc::not_enough_memory));
}

}  // namespace pixstat::inline scanning
