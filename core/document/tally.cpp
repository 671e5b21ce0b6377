#include "core/document/tally.hpp"

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/clips.hpp"
#include "core/document/image_records.hpp"

namespace pixstat::inline document {
namespace {

template <class T>
void put_at(std::vector<T>& values, size_t index, size_t count) {
  if (values.empty()) return;
  values.resize(count);
  std::swap(values.front(), values[index]);
}

/// Moves the entries of single-channel kinds to the kind of `count` bands.
template <class Value, class Merge>
void widen(std::map<Kind, Value>& by_kind, const std::function<Kind(Kind)>& wide, Merge merge) {
  for (auto& [kind, value] : std::exchange(by_kind, {})) {
    const bool is_single = kind.channels == 1;
    merge(by_kind[is_single ? wide(kind) : kind], value, is_single);
  }
}

}  // namespace

std::string_view group_of(const FilePath& file, const TallyOptions& options) {
  const std::string_view within = file.within();
  if (file.place.facts != nullptr && !file.place.facts->group.empty()) return file.place.facts->group;
  if (options.group_by == 0)
    return options.groups_cameras && file.place.key.marker == camera_marker ? camera_of(within) : "";
  size_t end = 0;
  for (unsigned level = 0; level < options.group_by; ++level) {
    end = within.find('/', end + 1);
    if (end == std::string_view::npos) return ".";
  }
  return within.substr(0, end);
}

Kind as_bands(Kind kind, size_t count) {
  return {Family::bands, static_cast<uint32_t>(count), kind.type, 0, kind.physical};
}

void Tally::merge(const Tally& other) {
  merge_groups(other);
  merge_sums(other);
  for (const auto& [kind, records] : other.totals.images)
    totals.images[kind].insert(totals.images[kind].end(), records.begin(), records.end());
}

void Tally::merge_groups(const Tally& other) {
  for (const auto& [name, kinds] : other.totals.groups) {
    for (const auto& [kind, sums] : kinds) totals.group(name)[kind].merge(sums);
  }
}

void Tally::merge_sums(const Tally& other) {
  for (const auto& [kind, sums] : other.totals.kinds) totals.kinds[kind].merge(sums);
  for (const auto& [kind, more] : other.paths) paths[kind].merge(more);
  for (const auto& [kind, more] : other.channel_names) channel_names[kind].merge(more);
  failed += other.failed;
  problems.merge(other.problems);
  questions.merge(other.questions);
  notes.merge(other.notes);
  evidence.merge(other.evidence);
  sample.merge(other.sample);
  classes.merge(other.classes);
}

std::vector<std::string> Tally::paths_of(Kind kind) const {
  const auto found = paths.find(kind);
  if (found == paths.end()) return {};
  return {found->second.values().begin(), found->second.values().end()};
}

void Tally::make_channel(size_t index, const std::vector<std::string>& names, const std::vector<Kind>& measured) {
  const size_t count = names.size();
  const auto wide = [&](Kind kind) {
    kind.physical = kind.physical || std::ranges::count(measured, kind) > 0;
    return as_bands(kind, count);
  };
  const auto add_totals = [&](KindTotals& into, KindTotals& from, bool is_single) {
    if (is_single && count > 1) {
      put_at(from.channels, index, count);
      put_at(from.extras.histograms, index, count);
      put_at(from.extras.clipped, index, count);
      from.extras.comoments = {};
    }
    into.merge(from);
  };
  std::erase_if(channel_names, [](const auto& named) { return named.first.channels == 1; });
  for (const auto& [kind, sums] : totals.kinds) {
    if (kind.channels == 1) channel_names[wide(kind)].offer(names);
  }
  widen(totals.kinds, wide, add_totals);
  for (auto& [name, kinds] : totals.groups) widen(kinds, wide, add_totals);
  widen(paths, wide, [](auto& into, auto& from, bool) { into.merge(from); });
  widen(sample.images, wide, [&](std::vector<Moments>& into, const std::vector<Moments>& from, bool is_single) {
    for (const Moments& image : from) {
      into.resize(into.size() + (is_single ? count : 1));
      into[into.size() - (is_single ? count - index : 1)] = image;
    }
  });
}

Tally& DatasetTally::of(const SeriesKey& key) {
  Tally& tally = series[key];
  if (series.size() > limits::series) {
    throw Error(
        Failure::data,
        "the files' names form more than " + with_commas(limits::series) +
            " series; set the option layout to files, or make the option channel_pattern match only the channel");
  }
  return tally;
}

void DatasetTally::add_facts(const FilePath& file) {
  const UnitFacts* const facts = file.place.facts;
  if (facts != nullptr && facts->inventory) inventory.merge(*facts->inventory);
  if (facts != nullptr && facts->variable) of(file.place.key).evidence.variable.offer(*facts->variable);
}

void DatasetTally::add_image(const FilePath& file, const UnitStats& image, const TallyOptions& options) {
  Tally& tally = of(file.place.key);
  Totals& totals = tally.totals;
  totals.kinds[image.kind].merge(image.totals);
  tally.paths[image.kind].offer(file.path);
  tally.evidence.add(file.place.rank, file.named(), &image.kind);
  if (image.appearance && tally.evidence.looks.takes(file.place.rank, file.named()))
    tally.evidence.looks.offer(
        {{file.place.rank, std::string(file.named())}, image.width, image.height, *image.appearance});
  for (const Note note : image.notes) add_note(file, note);
  if (!image.channel_names.empty()) tally.channel_names[image.kind].offer(image.channel_names);
  if (image.classes) {
    tally.classes.merge(*image.classes);
    tally.classes.offer_path(file.path);
  }

  if (const std::string_view group = group_of(file, options); !group.empty())
    totals.group(group)[image.kind].merge_without_extras(image.totals);
  if (options.audit) totals.images[image.kind].push_back(record_of(file.path, image));
  if (options.sample > 0) tally.sample.add(image.kind, image.totals);
}

void DatasetTally::add_unsampled(const FilePath& file, uint64_t hash, const TallyOptions& options) {
  Tally& tally = of(file.place.key);
  tally.sample.add_unsampled(hash, options.sample);
  tally.evidence.add(file.place.rank, file.named(), nullptr);
}

void DatasetTally::add_problem(const FilePath& file, ProblemKind kind, const std::string& message) {
  Tally& tally = of(file.place.key);
  ++tally.failed;
  tally.problems.offer({file.path, kind, message});
  tally.evidence.add(file.place.rank, file.named(), nullptr);
}

void DatasetTally::add_ambiguity(const SeriesKey& key, const AmbiguousInput& input) {
  const bool is_stray = key.given.assignment && key.given.assignment->role == Role::stray;
  const bool can_wait = !key.marker.empty() || is_stray || input.may_pass;
  (can_wait ? of(key).questions : questions).add(input);
}

void DatasetTally::add_note(const FilePath& file, Note note, const std::vector<Advice>& advice) {
  // A table such as labels.csv must not be taken for one of the labels, whose notes are not shown.
  const bool is_of_dataset = note == Note::folds || note == Note::splits_in_list;
  Tally& tally = of(is_of_dataset ? SeriesKey() : file.place.key);
  tally.notes.add(note, {1, file.path, file.within_at, advice});
  // It is still an image, beside which labels must not be taken for the dataset.
  if (note == Note::unlabelled) tally.evidence.add(file.place.rank, file.named(), nullptr);
}

void DatasetTally::add_description(const Description& description) {
  descriptions.offer({description.channel_names});
  if (!description.legend.empty()) legends.described.offer(description.legend);
}

void DatasetTally::add_skipped(const SkippedFile& file) {
  count_skipped(file.what, 1);
  skipped_files.offer(file);
}

void DatasetTally::count_skipped(const std::string& what, uint64_t count) {
  constexpr size_t max_sorts = 100;
  skipped[skipped.size() < max_sorts || skipped.contains(what) ? what : "other file"] += count;
}

void DatasetTally::merge(const DatasetTally& other) {
  for (const auto& [key, tally] : other.series) of(key).merge(tally);
  for (const auto& [what, count] : other.skipped) count_skipped(what, count);
  skipped_files.merge(other.skipped_files);
  descriptions.merge(other.descriptions);
  inventory.merge(other.inventory);
  questions.merge(other.questions);
  legends.merge(other.legends);
  units.merge(other.units);
}

Error DatasetTally::question(const Options& options, bool is_complete) const {
  QuestionContext context{.has_axes = !options.axes.empty(), .is_complete = is_complete};
  for (const auto& [key, tally] : series) {
    const auto& examples = tally.evidence.examples.values();
    if (!examples.empty() && !may_mark_labels(key.marker)) context.others.push_back(examples.begin()->path);
  }
  return questions.error(context);
}

}  // namespace pixstat::inline document
