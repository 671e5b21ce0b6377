#include "core/scan/examine.hpp"

#include <fmt/format.h>

#include "core/accumulate/unit_counter.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/companions.hpp"
#include "core/conventions/words.hpp"
#include "core/dataset/companions.hpp"
#include "core/dataset/row_facts.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/no_image.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/sidecars.hpp"
#include "core/formats/tables/unused_list.hpp"
#include "core/scan/container_scan.hpp"
#include "core/scan/label_store.hpp"
#include "core/scan/progress.hpp"

namespace pixstat::inline scanning {
namespace {

using Content = decltype(Item::content);
using Result = decltype(Outcome::result);

/// Says whether one unit's appearance is needed.
class Prober {
 public:
  Prober(const Item& item, SeriesPlace& place, const Pass& pass, ProbeGate& gate)
      : place_(place),
        path_(std::string_view(item.id.path).substr(place.named_at)),
        gate_(gate),
        is_on_(pass.request.options.layout == LayoutMode::automatic),
        // A condition may leave out the first rows.
        is_late_row_(item.id.is_member() && pass.request.options.where.empty() && place.rank >= probed_images &&
                     is_number(name_in(path_))) {}

  /// The header's class is part of the unit's key from then on.
  bool wants(const std::string& header_class) {
    if (!is_on_) return false;
    if (!header_class.empty()) place_.key.header = header_class;
    // Images in memory have no paths, and so are all of one series.
    return !is_late_row_ && !path_.empty() && gate_.wants(place_.key, place_.rank, path_);
  }

  void note(const UnitStats& image) {
    if (image.appearance) gate_.note_probed(place_.key, place_.rank, path_);
  }

 private:
  SeriesPlace& place_;
  std::string_view path_;
  ProbeGate& gate_;
  bool is_on_;
  bool is_late_row_;
};

std::optional<std::string> mask_version(const Item& item, const Pass& pass) {
  return pass.masks != nullptr && pass.cache.is_on() ? pass.masks->version(item.id) : "";
}

Surroundings surroundings_in(const Pass& pass, const Item& item, StoredFile& file) {
  return surroundings_of(item.id.path, file, item.folder.get(), &pass.selection.reading_of(item.id));
}

CacheSlot slot_for(const Item& item, const Surroundings& around, const SeriesPlace& place,
                   const std::optional<std::string>& mask, const Pass& pass) {
  if (!pass.cache.is_on() || !mask) return {};
  const std::optional<std::string> companions = version_of_companions(around);
  if (!companions) return {};
  const auto* const own = pass.own_options(place.key);
  return pass.cache.for_unit(around.stored->version(), (own != nullptr ? own->cache_key : "") + *mask + *companions +
                                                           packed(pass.label_odds(place.key, item.id.path)));
}

Result count_unit(Unit& unit, const Item& item, const SeriesPlace& place, Prober& prober, const Pass& pass) {
  if (pass.labels != nullptr && pass.labels->wants(place.key)) {
    UnitCounter memory(pass.count_options, {}, pass.storage.stop);
    pass.labels->add(item.id, unit, memory);
  }
  const auto* const own = pass.own_options(place.key);
  UnitCounter counter(
      own != nullptr ? own->counting : pass.count_options,
      [&prober](const std::string& header_class) { return prober.wants(header_class); }, pass.storage.stop);
  MaskSource::Found found = pass.masks != nullptr ? pass.masks->load(item.id, counter) : MaskSource::Found();
  if (found.note && found.mask.empty()) return Skipped{"image without a label", found.note};
  UnitStats stats = counter.count(unit, std::move(found.mask), pass.label_odds(place.key, item.id.path));
  if (found.note) stats.notes.push_back(*found.note);
  if (found.has_ignored) stats.notes.push_back(Note::ignore_label);
  return stats;
}

bool describes(const Item& item, const Pass& pass) {
  return is_description_name(item.id.path) && pass.request.options.layout == LayoutMode::automatic;
}

Result examine_other_file(const ByteSource& file, const Item& item, const Pass& pass) {
  if (auto description = describes(item, pass) ? Description::read(file, item.id.path) : std::nullopt)
    return *description;
  Buffer head(is_text_table_name(item.id.path) ? std::min<uint64_t>(file.size(), unused_list_bytes) : 0);
  head.resize(file.read_at(0, head.writable()));
  return skipped_text(head.bytes(), item.id.path);
}

/// Only what the content alone decides is kept: an image's sums, or its damage. A doubt would be lost.
template <class Examine>
Result through_cache(CacheSlot slot, const ByteSource& file, const Outcome& outcome, Prober& prober,
                     Examine examine_afresh) {
  using Known = std::pair<std::optional<Failed>, UnitStats>;
  if (auto known = slot.find<Known>()) {
    if (known->first) return *known->first;
    if (!prober.wants(known->second.header_class) || known->second.appearance) return std::move(known->second);
  }
  if (slot.keeps() && file.has_writer()) slot = {};
  try {
    Result result = examine_afresh();
    if (const auto* const image = std::get_if<UnitStats>(&result); image != nullptr && !outcome.doubt)
      slot.store(Known::first_type(), *image);
    return result;
  } catch (const BadImage& error) {
    throw_if_allocation_failed();
    const bool is_damage = error.kind() == ProblemKind::truncated || error.kind() == ProblemKind::corrupt;
    if (is_damage) slot.store(Known(Failed{error.kind(), error.what()}, {}));
    throw;
  }
}

/// A list may name files that do not exist, which a listing must not count.
bool lists_listed_files(const Pass& pass) {
  return pass.request.command == "ls" && !pass.request.options.list.empty();
}

Result unsampled_image(StoredFile& file, const Pass& pass) {
  // Opening throws for a path that is missing.
  if (lists_listed_files(pass) && file.location() != nullptr) file.open([](uint64_t /*bytes*/) {});
  return Unsampled();
}

Result examine_file(StoredFile& file, const Item& item, Outcome& outcome, Prober& prober, Pass& pass) try {
  const bool is_sidecar = !owner_of_sidecar(item.id.path).empty();  // It is no image, even if it is a TIFF.
  const bool claims_image = item.claim == Claim::image && !is_sidecar;
  if (item.unsampled && claims_image) return unsampled_image(file, pass);
  const SharedBytes bytes = file.open([&](uint64_t /*bytes*/) { pass.poll(); });
  if (!bytes) return Failed{ProblemKind::unreadable, "it is not a regular file"};
  if (!file.label().empty()) pass.progress.bytes += bytes->size();  // A member's bytes were counted in its archive.
  if (is_sidecar) return skipped_sidecar(item.id.path, *bytes);
  if (item.unsampled) return holds_image(*bytes) ? Unsampled() : examine_other_file(*bytes, item, pass);

  Surroundings around = surroundings_in(pass, item, file);
  around.may_be_labels =
      pass.labels != nullptr ? pass.labels->wants(outcome.place.key) : may_be_labels(outcome.place.key);
  around.on_doubt = [&](AmbiguousInput question) {
    question.message = printable(file.label().empty() ? item.id.path : file.label()) + ' ' + question.message;
    question.file = item.id.within();
    outcome.doubt = std::make_unique<AmbiguousInput>(std::move(question));
  };
  bool was_read = false;
  Result result =
      through_cache(slot_for(item, around, outcome.place, outcome.mask_version, pass), *bytes, outcome, prober, [&] {
        was_read = true;
        if (!claims_image && !holds_image(*bytes)) return examine_other_file(*bytes, item, pass);
        return count_unit(*image_unit(bytes, item.id.path, &around), item, outcome.place, prober, pass);
      });
  if (claims_image && pass.reads_files != was_read) pass.reads_files = was_read;
  return result;
} catch (const std::system_error& error) {
  throw_if_shortage(error.code());
  if (!is_about_the_file(error.code()) || describes(item, pass)) throw cannot_read(item.id.path, error.code());
  if (item.claim != Claim::image && !might_be_image(item.id.path)) return skipped_file(item.id.path);
  return Failed{ProblemKind::unreadable, error.code().message()};
}

Result examine_content(const Item& item, Content& content, Outcome& outcome, Prober& prober, Pass& pass) try {
  forget_failed_allocations();
  if (const auto* const file = std::get_if<std::unique_ptr<StoredFile>>(&content))
    return examine_file(**file, item, outcome, prober, pass);
  auto* const unread = std::get_if<Unread>(&content);
  const bool hides_failure = unread != nullptr && std::holds_alternative<Failed>(*unread) && !lists_listed_files(pass);
  if (item.unsampled && (unread == nullptr || hides_failure)) return Unsampled();
  if (unread != nullptr) return std::move(*unread);
  return count_unit(*std::get<std::unique_ptr<Unit>>(content), item, outcome.place, prober, pass);
} catch (const NoImage& unread) {
  return Skipped{unread.what()};
} catch (const NeverWritten& unread) {
  return Failed{unread.kind(), unread.what(), Note::never_written};
} catch (const BadImage& error) {
  throw_if_allocation_failed();
  return Failed{error.kind(), error.what()};
} catch (const std::bad_alloc&) {
  throw_if_memory_is_short();
  return Failed{ProblemKind::too_large, "there is not enough memory for it"};
}

}  // namespace

Outcome examine(Item& item, Pass& pass, ProbeGate& gate) {
  pass.poll();
  if (pass.cache.is_on() && item.file() != nullptr)
    item.file()->track_version(item.claim == Claim::image ? WriterCheck::by_caller : WriterCheck::at_opening);
  const bool is_unclaimed_file = item.claim == Claim::nothing && item.file() != nullptr;
  if (item.claim == Claim::container ||
      (is_unclaimed_file && holds_units(*item.file(), item.id.path, pass.selection.reading)))
    return {scan_container(item, pass)};
  if (pass.is_blocked() && !std::holds_alternative<Unread>(item.content)) {
    if (is_unclaimed_file) return {Skipped()};
    return {Unsampled(), place_of(item.id, pass.namer)};  // What else there is decides the advice.
  }

  const Working working(pass.task(item.id.path));
  Outcome outcome{.place = place_of(item.id, pass.namer)};
  Prober prober(item, outcome.place, pass, gate);
  const std::string camera = outcome.place.key.header;
  outcome.mask_version = mask_version(item, pass);
  Content content = std::exchange(item.content, Unread());
  try {
    outcome.result = pass.throttle.run([&] { return examine_content(item, content, outcome, prober, pass); });
  } catch (const Shortage& shortage) {
    throw Error(Failure::data,
                fmt::format("cannot read {}, even one file at a time: {}", printable(item.id.path), shortage.what()));
  }
  if (std::holds_alternative<UnitStats>(outcome.result) || std::holds_alternative<Unsampled>(outcome.result))
    require_columns_for(item, pass.selection.reading_of(item.id));
  if (const auto* const image = std::get_if<UnitStats>(&outcome.result)) {
    prober.note(*image);
    pass.progress.add(decoded_units(*image));
  } else {
    outcome.place.key.header = camera;  // The cache does not keep the class of a damaged file.
  }
  return outcome;
}

bool is_cached(const Item& item, const Pass& pass) {
  return pass.cache.is_on() && slot_for(item, surroundings_in(pass, item, *item.file()), place_of(item.id, pass.namer),
                                        mask_version(item, pass), pass)
                                   .is_filled();
}

}  // namespace pixstat::inline scanning
