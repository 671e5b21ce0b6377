#include "core/scan/accumulator.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <oneapi/tbb/task_arena.h>

#include <thread>

#include "core/base/text.hpp"
#include "core/conventions/project_files.hpp"
#include "core/dataset/unread_project.hpp"
#include "core/dataset/walker.hpp"
#include "core/document/finalize.hpp"
#include "core/document/kind_group.hpp"
#include "core/manifest/unit_log.hpp"
#include "core/options/table.hpp"
#include "core/project/resolving.hpp"
#include "core/scan/memory_units.hpp"
#include "core/scan/pass.hpp"
#include "core/scan/pipeline.hpp"

namespace pixstat::inline scanning {
namespace {

/// The members of --list, whose entries cannot be looked up before the items come. Null without one.
decltype(Part::members) listed_items(const ScanRequest& request, const Selection& selection) {
  if (request.options.list.empty()) return nullptr;
  const Storage storage(request);
  const std::optional<Item> stream = list_sources({{"-", "-"}}, list_of(request), storage, selection)->next();
  if (!stream) throw Error(Failure::data, "the list names no image");
  return stream->part.members;
}

ScanRequest observed_by(ScanObserver& observer, ScanRequest request) {
  request.observer = &observer;
  return request;
}

bool is_plain(const SeriesKey& key) {
  return key.marker.empty() && key.channel.empty() && key.given.role_pattern == 0 && !key.array;
}

/// How many images there are of each kind, among those whose names say nothing of a role.
TotalsByKind kinds_in(const DatasetTally& tally) {
  TotalsByKind kinds;
  for (const auto& [key, series] : tally.series) {
    for (const auto& [kind, totals] : series.totals.kinds) {
      if (is_plain(key)) kinds[kind].images += totals.images;
    }
  }
  return kinds;
}

bool has_kind(const DatasetTally& tally, Kind kind) {
  return std::ranges::any_of(tally.series, [&](const auto& series) {
    return is_plain(series.first) && series.second.totals.kinds.contains(kind);
  });
}

}  // namespace

/// Calls a function now and then, and only on the thread that made it, which is where Python handles signals.
class Poller final : public ScanObserver {
 public:
  void start(const std::function<void()>& poll) {
    poll_ = &poll;
    caller_ = std::this_thread::get_id();
  }

  void on_work(std::string_view /*path*/) override {}
  void on_pause() override {}
  void on_poll() override {
    constexpr unsigned calls_between_polls = 256;
    if (std::this_thread::get_id() == caller_ && ++calls_ % calls_between_polls == 0) (*poll_)();
  }

 private:
  const std::function<void()>* poll_ = nullptr;
  std::thread::id caller_;
  unsigned calls_ = 0;
};

struct Accumulator::Sums {
  explicit Sums(ScanRequest resolved) : request(observed_by(poller, std::move(resolved))) {
    pass.selection.part.members = listed_items(request, pass.selection);
    pass.selection.part.expects_members = false;  // They may come with a later call.
  }

  /// Arrays must all be of one kind. Pictures may be of any kinds that a scan counts together.
  void check_kind(Kind kind, bool may_join, const DatasetTally& pending, const std::string& name) const {
    if (has_kind(tally, kind) || has_kind(pending, kind)) return;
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

  /// Only what is encoded can be damaged. Anything else that cannot be counted is the caller's mistake.
  void check(const MemoryItem& given, const Item& item, const Outcome& outcome, const DatasetTally& pending) const {
    if (const auto* const why = outcome.unread<Failed>(); why != nullptr && (!given.is_encoded() || options.strict))
      throw Error(Failure::data, item.id.path + ": " + why->message);
    if (const auto* const image = std::get_if<UnitStats>(&outcome.result); image != nullptr && !item.id.is_member())
      check_kind(image->kind, given.is_picture || given.is_encoded(), pending, item.id.path);
  }

  DatasetTally count(std::span<const MemoryItem> items, std::string& axes) {
    const auto is_project = [](const MemoryItem& item) { return item.is_file && item.name == project_name; };
    if (pass.selection.seeks_project && std::ranges::any_of(items, is_project))
      throw unread_project(project_name, project_name);
    DatasetTally pending;
    HeldHistograms histograms;
    const auto run = [&](std::unique_ptr<Feed> feed, bool is_checked) {
      const auto merge = [&](const Item& item, const Outcome& outcome) {
        if (is_checked && !item.id.path.empty()) check(items[item.id.source], item, outcome, pending);
        record(item, outcome, pass.tally_options, pending);
      };
      const auto only_records = [&](const Item& /*item*/, const Outcome& outcome) {
        const auto* const image = std::get_if<UnitStats>(&outcome.result);
        return !is_checked || image == nullptr || has_kind(tally, image->kind);
      };
      feed = selected(std::move(feed), pass.selection);
      arena.execute([&] { Pipeline(*feed, nullptr, pass, histograms, {merge, only_records}).run(); });
    };
    auto units = std::make_unique<MemoryFeed>(items, pass.selection.reading, axes);
    pass.masks = std::ranges::any_of(items, &MemoryItem::has_mask) ? units.get() : mask_folder.get();
    run(std::move(units), true);
    pass.masks = mask_folder.get();
    if (std::ranges::any_of(items, &MemoryItem::is_file))
      run(walk(*tree_of_files(items), {}, {}, pass.selection), false);
    if (!pending.questions.empty()) throw pending.question(options, /*is_complete=*/true);
    histograms.add_to(pending);
    return pending;
  }

  void add_tally(const DatasetTally& other) {
    const std::lock_guard lock(mutex);
    const bool has_pictures = kinds_in(other).size() > 1 || kinds_in(tally).size() > 1;
    const auto is_picture = [](Kind kind) { return kind.type == SampleType::uint8 && kind.family != Family::bands; };
    for (const auto& [kind, totals] : kinds_in(other))
      check_kind(kind, has_pictures || is_picture(kind), {}, "the other accumulator");
    tally.merge(other);
  }

  Document document(bool is_part, const OnSettled& on_settled = nullptr) const {
    const std::lock_guard lock(mutex);
    State state = is_part ? State{.unsettled = tally} : state_of(tally, request);
    if (!is_part && tally.series.empty() && options.where.empty())
      throw Error(Failure::data, "there are no images yet");
    state.unsettled.units = {};
    return finalize(std::move(state), without_folders(options), {std::string(memory_label)},
                    is_part ? Extent::part : Extent::whole, on_settled);
  }

  Poller poller;
  const ScanRequest request;
  const Options& options = request.options;
  tbb::task_arena arena{static_cast<int>(options.thread_count())};
  mutable std::mutex mutex;
  DatasetTally tally;
  Progress progress;
  Pass pass{request, {}, progress};
  std::unique_ptr<MaskSource> mask_folder = mask_folder_of(request, {});
  std::string array_axes = options.axes;
};

Accumulator::Accumulator(const Options& options) {
  ScanRequest request = under_project({.options = options}, {});
  check_preprocessing(request);
  if (request.options.sample > 0) throw cannot_read_twice("the option sample");
  if (request.options.foreground) throw cannot_read_twice("the option foreground");
  sums_ = std::make_unique<Sums>(std::move(request));
}

Accumulator::~Accumulator() = default;

void Accumulator::add(std::span<const MemoryItem> items, const std::function<void()>& poll) {
  const std::lock_guard lock(sums_->mutex);
  sums_->poller.start(poll);
  std::string axes = sums_->array_axes;
  sums_->tally.merge(sums_->count(items, axes));
  sums_->array_axes = std::move(axes);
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
  DatasetTally copy = other.sums_->tally;
  lock.unlock();
  const SpooledLog rows = std::exchange(copy.units, {});
  if (const auto& spool = sums_->pass.tally_options.spool) {
    if (!other.sums_->options.manifest)
      throw Error(Failure::usage, "the other accumulator has no rows for the manifest");
    rows.read([&](std::string_view piece) { copy.units.add(piece, spool); });
  }
  sums_->add_tally(copy);
}

uint64_t Accumulator::images() const {
  const std::lock_guard lock(sums_->mutex);
  uint64_t images = 0;
  for (const auto& [key, series] : sums_->tally.series)
    images += may_mark_labels(key.marker) ? 0 : series.evidence.decoded();
  return images;
}

Document Accumulator::result() const {
  return sums_->document(sums_->options.shard.has_value());
}

Manifest Accumulator::manifest() const {
  if (!sums_->options.manifest) throw Error(Failure::usage, "an accumulator keeps rows only with the option manifest");
  std::optional<Manifest> rows;
  sums_->document(false, [&](const DatasetLayout& layout, const State& state) {
    rows.emplace(settled_rows(sums_->tally.units, layout, state, sums_->options, sums_->pass.namer),
                 sums_->options.audit);
  });
  return rows.value();
}

std::string Accumulator::save() const {
  if (sums_->options.manifest)
    throw Error(Failure::usage, "an accumulator with a manifest cannot be saved, since its rows would be lost");
  return write_document(sums_->document(true));
}

void Accumulator::restore(std::string_view saved) {
  const Document document = read_document(saved, "the saved accumulator");
  // The counts are only of the chosen input and split.
  if (document.used + document.failed > 0 || !document.state->unsettled.series.empty())
    sums_->add_tally(tally_of(document));
}

}  // namespace pixstat::inline scanning
