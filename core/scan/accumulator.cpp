#include "core/scan/accumulator.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "core/accumulate/unit_counter.hpp"
#include "core/base/text.hpp"
#include "core/document/finalize.hpp"
#include "core/document/kind_group.hpp"
#include "core/options/table.hpp"
#include "core/scan/memory_units.hpp"
#include "core/scan/pass.hpp"

namespace pixstat::inline scanning {
namespace {

/// Bounds the sums that wait to be merged, and the time between two polls.
constexpr size_t units_at_once = 256;

void refuse_file_options(const Options& options) {
  const Json given = options_to_json(options, OptionScope::process);
  for (const char* const name :
       {"include", "exclude", "exclude_from", "manifest", "list", "key", "shard", "sample", "mask", "foreground",
        "layout", "channel_pattern", "group_by", "cache", "refresh", "frames", "shape"}) {
    if (given.contains(name))
      throw Error(Failure::usage, fmt::format("{} is an option for files, and not for data in memory", name));
  }
}

/// Empty if nothing was counted.
const TotalsByKind& kinds_in(const DatasetTally& tally) {
  static const TotalsByKind none;
  return tally.series.empty() ? none : tally.series.begin()->second.totals.kinds;
}

}  // namespace

struct Accumulator::Sums {
  explicit Sums(const Options& given)
      : options(given), count_options(count_options_of(given)), arena(static_cast<int>(given.thread_count())) {}

  using Counted = std::variant<UnitStats, Rejected, std::exception_ptr>;

  Counted count(MemoryUnit& unit) const try {
    const std::stop_token never;
    UnitCounter counter(count_options, Probing::never, never);
    const auto pixels = std::move(unit.pixels);  // Its buffers are then free for the next one.
    return counter.count(*pixels, unit.mask ? decode_mask(*unit.mask, {}, counter).mask : Mask());
  } catch (const BadImage& error) {
    return Rejected{error.kind(), error.what()};
  } catch (...) {
    return std::current_exception();
  }

  /// Arrays must all be of one kind. Pictures may be of any kinds that a scan counts together.
  void check_kind(Kind kind, bool may_join, const DatasetTally& pending, const std::string& name) const {
    if (kinds_in(tally).contains(kind) || kinds_in(pending).contains(kind)) return;
    TotalsByKind kinds = kinds_in(tally);
    for (const auto& [known, totals] : kinds_in(pending)) kinds[known].images += totals.images;
    if (kinds.empty()) return;
    const Kind before = KindGroup(kinds, options).kind();
    kinds[kind].images = 1;
    if (may_join && KindGroup(kinds, options).members().size() == kinds.size()) return;
    throw Error(Failure::data, fmt::format("{} has {} of {}, and the images before it have {} of {}", name,
                                           count_of(kind.channels, "channel"), name_of(kind.type),
                                           count_of(before.channels, "channel"), name_of(before.type)));
  }

  void add_units(std::vector<MemoryUnit>& units, DatasetTally& pending) {
    std::vector<Counted> counted(units.size());
    arena.execute([&] { tbb::parallel_for(size_t{0}, units.size(), [&](size_t i) { counted[i] = count(units[i]); }); });
    for (size_t i = 0; i < units.size(); ++i) {
      const MemoryUnit& unit = units[i];
      if (const auto* const error = std::get_if<std::exception_ptr>(&counted[i])) std::rethrow_exception(*error);
      if (const auto* const why = std::get_if<Rejected>(&counted[i])) {
        if (!unit.is_encoded || options.strict) throw Error(Failure::data, unit.name + ": " + why->message);
        pending.add_problem({unit.name}, why->kind, why->message);
        continue;
      }
      const UnitStats& image = std::get<UnitStats>(counted[i]);
      check_kind(image.kind, unit.is_picture, pending, unit.name);
      pending.add_image({unit.name}, image, {.audit = options.audit});
    }
    units.clear();
  }

  void add_tally(const DatasetTally& other) {
    const std::lock_guard lock(mutex);
    const bool has_pictures = kinds_in(other).size() > 1 || kinds_in(tally).size() > 1;
    const auto is_picture = [](Kind kind) { return kind.type == SampleType::uint8 && kind.family != Family::bands; };
    for (const auto& [kind, totals] : kinds_in(other))
      check_kind(kind, has_pictures || is_picture(kind), {}, "the other accumulator");
    tally.merge(other);
  }

  Document document(bool is_part) const {
    const std::lock_guard lock(mutex);
    if (!is_part && tally.series.empty()) throw Error(Failure::data, "there are no images yet");
    return finalize({.unsettled = tally}, options, {std::string(memory_label)}, is_part);
  }

  const Options options;
  const CountOptions count_options;
  tbb::task_arena arena;
  mutable std::mutex mutex;
  DatasetTally tally;
  MemoryReader reader{read_options_of(options)};
};

Accumulator::Accumulator(const Options& options) {
  refuse_file_options(options);
  sums_ = std::make_unique<Sums>(options);
}

Accumulator::~Accumulator() = default;

void Accumulator::add(std::span<const MemoryItem> items, const std::function<void()>& poll) {
  const std::lock_guard lock(sums_->mutex);
  MemoryReader reader = sums_->reader;
  DatasetTally pending;
  std::vector<MemoryUnit> units;
  for (const MemoryItem& item : items) {
    reader.read(item, [&](MemoryUnit unit) {
      units.push_back(std::move(unit));
      if (units.size() < units_at_once) return;
      sums_->add_units(units, pending);
      poll();
    });
  }
  sums_->add_units(units, pending);
  sums_->tally.merge(pending);
  sums_->reader = reader;
}

void Accumulator::merge(const Accumulator& other) {
  const auto shaping = [](Options options) {
    options.axes.clear();
    options.channels_first = false;
    return select_options(options, [](const OptionSpec& spec) { return spec.effect < Effect::none; });
  };
  const std::string differences = describe_differences(shaping(sums_->options), shaping(other.sums_->options));
  if (!differences.empty()) throw Error(Failure::usage, "the accumulators have different options: " + differences);
  std::unique_lock lock(other.sums_->mutex);
  const DatasetTally copy = other.sums_->tally;
  lock.unlock();
  sums_->add_tally(copy);
}

uint64_t Accumulator::images() const {
  const std::lock_guard lock(sums_->mutex);
  uint64_t images = 0;
  for (const auto& [kind, totals] : kinds_in(sums_->tally)) images += totals.images;
  return images;
}

Document Accumulator::result() const {
  return sums_->document(false);
}

std::string Accumulator::save() const {
  return write_document(sums_->document(true));
}

void Accumulator::restore(std::string_view saved) {
  const Document document = read_document(saved, "the saved accumulator");
  if (document.used + document.failed > 0) sums_->add_tally(tally_of(document));
}

}  // namespace pixstat::inline scanning
