#include "core/scan/outcome.hpp"

#include "core/base/overloaded.hpp"
#include "core/manifest/unit_log.hpp"

namespace pixstat::inline scanning {
namespace {

/// A bin's counter, the copy in the tally, and its text in the document.
constexpr uint64_t bin_bytes = 40;

void log_outcome(const FilePath& file, const Outcome& outcome, const TallyOptions& options, DatasetTally& tally) {
  const auto log = [&](UnitStatus status, std::string_view reason, const std::string& detail) {
    log_other(file, {.status = status, .reason = std::string(reason), .detail = detail}, options, tally);
  };
  if (const auto* const image = std::get_if<UnitStats>(&outcome.result)) log_image(file, *image, options, tally);
  if (const auto* const why = outcome.unread<Failed>()) log(UnitStatus::failed, name_of(why->kind), why->message);
  if (const auto* const input = outcome.unread<AmbiguousInput>()) log(UnitStatus::failed, "ambiguous", input->message);
  if (const auto* const skipped = outcome.unread<Skipped>(); skipped != nullptr && !skipped->what.empty())
    log(UnitStatus::skipped, skipped->what, "");
  if (std::holds_alternative<Description>(outcome.result)) log(UnitStatus::skipped, skipped_file(file.path).what, "");
  if (std::holds_alternative<Unsampled>(outcome.result)) log(UnitStatus::unsampled, "", "");
}

}  // namespace

void record(const Item& item, const Outcome& outcome, const TallyOptions& options, DatasetTally& tally) {
  const FilePath file{item.id.path, item.id.within_at, outcome.place};
  tally.add_facts(file);
  const Overloaded record_unread{[&](const Skipped& skipped) {
                                   if (!skipped.what.empty()) tally.add_skipped({item.id.path, skipped.what});
                                   if (skipped.note) tally.add_note(file, *skipped.note, skipped.advice);
                                 },
                                 [&](const Failed& why) {
                                   tally.add_problem(file, why.kind, why.message);
                                   if (why.note) tally.add_note(file, *why.note);
                                 },
                                 [&](const AmbiguousInput& input) { tally.add_ambiguity(outcome.place.key, input); }};
  std::visit(Overloaded{[&](const Unread& unread) { std::visit(record_unread, unread); },
                        [&](const UnitStats& image) { tally.add_image(file, image, options); },
                        [&](Unsampled) { tally.add_unsampled(file, item.unsampled.value_or(0), options); },
                        [&](const Description& description) {
                          tally.add_skipped({item.id.path, skipped_file(item.id.path).what});
                          tally.add_description(description);
                        },
                        [&](const std::unique_ptr<DatasetTally>& inside) { tally.merge(*inside); },
                        [](const std::exception_ptr& error) { std::rethrow_exception(error); }},
             outcome.result);
  if (outcome.doubt) record_unread(*outcome.doubt);
  if (options.spool) log_outcome(file, outcome, options, tally);
}

void HeldHistograms::Held::merge(const Held& other) {
  for (const auto& [kind, extras] : other.kinds) kinds[kind].merge(extras);
}

uint64_t HeldHistograms::Held::bins() const {
  uint64_t bins = 0;
  for (const auto& [kind, extras] : kinds) {
    for (const Histogram& histogram : extras.histograms) bins += histogram.bins();
  }
  return bins;
}

void HeldHistograms::take(const SeriesKey& key, Kind kind, KindTotals& totals) {
  const OptionalStats taken{.histograms = std::exchange(totals.extras.histograms, {})};
  const std::lock_guard lock(mutex_);
  const size_t series = held_.size();
  Held& held = held_[key];
  bins_ -= held.bins();
  held.kinds[kind].merge(taken);
  bins_ += held.bins();
  if (held_.size() < series) {
    bins_ = 0;
    for (const auto& [other, merged] : held_) bins_ += merged.bins();
  }
  memory_.resize(bins_ * bin_bytes, "the histograms",
                 "leave out the options histogram and quantiles, or set the option clip");
}

void HeldHistograms::take_from(Outcome& outcome) {
  if (auto* const image = std::get_if<UnitStats>(&outcome.result)) take(outcome.place.key, image->kind, image->totals);
  if (auto* const inside = std::get_if<std::unique_ptr<DatasetTally>>(&outcome.result)) {
    for (auto& [key, series] : (*inside)->series) {
      for (auto& [kind, totals] : series.totals.kinds) take(key, kind, totals);
    }
  }
}

void HeldHistograms::add_to(DatasetTally& tally) const {
  for (const auto& [key, held] : held_) {
    for (const auto& [kind, extras] : held.kinds) tally.of(key).totals.kinds.at(kind).extras.merge(extras);
  }
}

}  // namespace pixstat::inline scanning
