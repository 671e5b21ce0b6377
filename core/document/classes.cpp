#include "core/document/classes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/label_files.hpp"
#include "core/conventions/splits.hpp"
#include "core/document/choice.hpp"

namespace pixstat::inline document {
namespace {

constexpr int64_t usual_void = 255;

/// A series that may have classes, with all that is known of it in any split.
struct LabelSeries {
  /// Its place among the document's.
  size_t index = 0;
  Assignment assignment;
  Tally whole;
  /// That of one of its files, with the source's name.
  std::string path;
  /// Colours or instances, beside plain labels.
  bool is_minor = false;

  bool has_classes() const { return !whole.classes.values.empty(); }
  bool is_plain() const {
    return std::max(rank_of_label(path), rank_of_label(assignment.series)) < LabelRank::coloured_or_instances;
  }
};

std::vector<LabelSeries> label_series_in(const Document& document, const Settled& settled) {
  const bool has_labels = std::ranges::count(document.series, Role::labels, &Series::role) > 0;
  std::vector<LabelSeries> all;
  for (size_t i = 0; i < document.series.size(); ++i) {
    const Series& series = document.series[i];
    if (has_labels ? series.role != Role::labels : !series.is_counted()) continue;
    LabelSeries one{i, {.input = series.input, .role = series.role, .series = series.name}};
    one.whole = joined_series(settled, one.assignment, all_splits);
    one.path = join_path(document.sources.size() == 1 ? document.sources[0] : "", one.whole.classes.first_path);
    all.push_back(std::move(one));
  }
  const bool has_plain =
      std::ranges::any_of(all, [](const LabelSeries& one) { return one.has_classes() && one.is_plain(); });
  for (LabelSeries& one : all) one.is_minor = has_plain && !one.is_plain();
  return all;
}

std::string cause_of_no_classes(const LabelSeries& labels) {
  switch (labels.whole.classes.refusal) {
    case NoClasses::too_many:
      return fmt::format("it has more than {} different values, as instance maps do", with_commas(limits::classes));
    case NoClasses::fractions:
      return "it has values that are not whole numbers";
    case NoClasses::bands:
      return "its files have several bands, and are neither gray nor RGB";
    case NoClasses::picture:
      return "some of its files look like photographs; to count them anyway, name them under labels in a project file";
    case NoClasses::none:
      break;
  }
  if (!labels.whole.questions.empty()) return labels.whole.questions.error({}).what();
  const auto& problems = labels.whole.problems.values();
  if (problems.empty()) return "none of its files has a value";
  return fmt::format("{} cannot be read: {}", problems.begin()->path, problems.begin()->message);
}

std::string why_no_classes(const LabelSeries& labels) {
  return printable(
      fmt::format("the series {} has no classes: {}", labels.assignment.series, cause_of_no_classes(labels)));
}

/// The number that a gray colour repeats. Any other value stays.
ClassValue without_repeats(const ClassValue& value) {
  return std::ranges::count(value, value.front()) == std::ssize(value) ? ClassValue{value.front()} : value;
}

/// Turns the counts of one series into its classes, in the same way for each split.
class ClassMaker {
 public:
  ClassMaker(const LabelSeries& labels, Legend legend) : legend_(std::move(legend)) {
    std::vector<ClassValue> values;
    for (const ClassSums& sums : labels.whole.classes.values) values.push_back(value_of_code(sums.code));
    const auto is_gray = [](const ClassValue& value) { return without_repeats(value).size() == 1; };
    joins_grays_ = values.front().size() == 1 && std::ranges::all_of(values, is_gray);
    for (const ClassValue& value : values) known_.insert(joins_grays_ ? without_repeats(value) : value);

    if (labels.is_minor) std::erase_if(legend_.names, [](const auto& named) { return named.first.size() == 1; });
    if (!legend_.ignored && has_unnamed_void() && usual_ignore_label(labels.path)) legend_.ignored = {usual_void};
    for (const auto& [value, name] : legend_.names) {
      if (value.size() == values.front().size()) known_.insert(value);
    }
  }

  void fill(const ClassCounts& counts, Series& series) const {
    std::map<ClassValue, LabelClass> all;
    for (const ClassValue& value : known_) all[value] = {value, name_of_value(value)};
    for (const ClassSums& sums : counts.values) {
      const ClassValue value = value_of_code(sums.code);
      LabelClass& one = all.at(joins_grays_ ? without_repeats(value) : value);
      one.pixels += sums.pixels;
      one.images += sums.images;
      one.pixels_of_images += sums.pixels_of_images;
    }
    for (auto& [value, one] : all) {
      if (value == legend_.ignored || without_repeats(value) == legend_.ignored) {
        series.ignored = std::move(one);
      } else {
        (one.pixels > 0 ? series.classes : series.missing_classes).push_back(std::move(one));
      }
    }
  }

  /// Why some value may be no class. Empty if there is no such sign.
  std::string doubt(std::string_view path) const {
    if (known_.begin()->size() != known_.rbegin()->size())
      return "some files have numbers and others colours; name each kind under labels in a project file";
    if (has_extension(path, ".jpg .jpeg") && known_.size() > 2)
      return "the files are JPEGs, whose compression adds values along the borders";
    const int64_t lowest = known_.begin()->front();
    const bool has_gap = known_.size() > 2 && std::prev(known_.end(), 2)->front() < usual_void - 64;
    const bool has_void = has_unnamed_void() && known_.rbegin()->front() == usual_void && has_gap;
    if (legend_.ignored || (!has_void && (lowest >= 0 || legend_.names.contains({lowest})))) return "";
    return fmt::format(
        "{0} is counted as a class; if it marks unlabelled pixels, put \"classes: {{ignore: {0}}}\" in a "
        "project file",
        has_void ? usual_void : lowest);
  }

 private:
  /// Beside nothing but 0, 255 is the object.
  bool has_unnamed_void() const {
    const ClassValue value{usual_void};
    return known_.contains(value) && !legend_.names.contains(value) && known_.size() > 1 + known_.count({0});
  }

  std::string name_of_value(const ClassValue& value) const {
    auto named = legend_.names.find(value);
    if (named == legend_.names.end()) named = legend_.names.find(without_repeats(value));
    return named != legend_.names.end() ? named->second : "";
  }

  Legend legend_;
  /// Some masks are saved as gray, and others as RGB.
  bool joins_grays_ = false;
  /// The values that some split has, or that have a name.
  std::set<ClassValue> known_;
};

/// "train lacks 3 (car), and val lacks 7 (bus)". A split without labels lacks nothing.
std::string missing_by_split(const LabelSeries& labels, const ClassMaker& maker, const Settled& settled) {
  const auto missing_in = [&](const ClassCounts& counts) {
    Series series;
    maker.fill(counts, series);
    return list_of_classes(series.missing_classes);
  };
  std::vector<std::string> parts;
  for (const std::string_view split : split_names) {
    const ClassCounts counts = joined_series(settled, labels.assignment, split).classes;
    if (const std::string missing = counts.values.empty() ? "" : missing_in(counts); !missing.empty())
      parts.push_back(fmt::format("{} lacks {}", split, missing));
  }
  if (const std::string missing = missing_in(labels.whole.classes); parts.empty() && !missing.empty())
    parts.push_back("no file has " + missing);
  return fmt::format("{}", fmt::join(parts, ", and "));
}

std::string unread_labels(const Tally& tally) {
  // Labels that were read by their likeliest axes have a question too.
  if (!tally.questions.empty() && tally.evidence.decoded() == 0)
    return fmt::format("some labels are missing from the class counts: {}", tally.questions.error({}).what());
  if (tally.problems.values().empty()) return "";
  const Problem& first = *tally.problems.values().begin();
  return fmt::format("the class counts do not include {} that cannot be read, such as {}: {}",
                     count_of(tally.failed, "label"), first.path, first.message);
}

/// One warning of each kind, with a part for each series.
class ClassRemarks {
 public:
  void add(std::string_view kind, const std::string& text) {
    std::string& message = messages_[kind];
    message += (message.empty() ? "" : "; ") + printable(text);
  }

  void add_about(const Series& series, std::string_view kind, const std::string& text) {
    if (!text.empty())
      add(kind, series.is_counted() && series.place.empty() ? text : "in " + series.name + ", " + text);
  }

  std::string of(std::string_view kind) const { return messages_.contains(kind) ? messages_.at(kind) : ""; }

  std::vector<Warning> warnings() const {
    std::vector<Warning> all;
    for (const auto& [kind, message] : messages_) all.push_back({std::string(kind), message});
    return all;
  }

 private:
  std::map<std::string_view, std::string> messages_;
};

Advice without_classes() {
  return {{{"classes", ""}}, "without the classes"};
}

/// Files that no word calls labels are taken for some only if all of them look so.
bool are_pictures(const std::vector<LabelSeries>& all, const Document& document) {
  const auto is_picture = [](const LabelSeries& one) {
    return one.assignment.is_counted() && one.whole.classes.is_refused();
  };
  return all.empty() ||
         (std::ranges::any_of(all, is_picture) && !std::ranges::all_of(document.sources, is_label_source));
}

Error no_labels(const std::vector<LabelSeries>& all, const Document& document) {
  const auto has_too_many = [](const LabelSeries& one) { return one.whole.classes.refusal == NoClasses::too_many; };
  const std::string cause =
      !all.empty() && std::ranges::all_of(all, has_too_many)
          ? fmt::format(" (its files have more than {} different values, as photographs and instance maps do)",
                        with_commas(limits::classes))
          : "";
  return {
      Failure::data,
      fmt::format("there are no labels in {} whose classes could be counted{}; scan the folder that holds the masks, "
                  "or name them under labels in a project file",
                  printable(list_of(document.sources, 3)), cause),
      {without_classes(),
       {{{"classes", ""}, {"group_by", "1"}}, "the images of each folder, if the folders are the classes"}}};
}

}  // namespace

std::vector<Warning> add_classes(Document& document, const State& state, bool is_part) {
  const Settled& settled = *state.settled;
  const Legend legend = state.unsettled.legends.common();
  const std::vector<LabelSeries> all = label_series_in(document, settled);
  if (are_pictures(all, document)) {
    if (is_part) return {};
    throw no_labels(all, document);
  }
  ClassRemarks remarks;
  for (const LabelSeries& labels : all) {
    Series& series = document.series[labels.index];
    if (!labels.has_classes()) {
      remarks.add(no_classes_kind, why_no_classes(labels));
      continue;
    }
    const ClassMaker maker(labels, legend);
    const Tally chosen = joined_series(settled, labels.assignment, document.options.split);
    maker.fill(chosen.classes, series);
    if (!series.is_counted()) remarks.add_about(series, "unread_labels", unread_labels(chosen));
    if (labels.is_minor || is_part) continue;
    remarks.add_about(series, doubtful_classes_kind, maker.doubt(labels.path));
    if (document.options.sample == 0)
      remarks.add_about(series, "missing_classes", missing_by_split(labels, maker, settled));
  }
  if (!is_part && std::ranges::none_of(all, &LabelSeries::has_classes))
    throw Error(Failure::data, remarks.of(no_classes_kind), {without_classes()});
  return remarks.warnings();
}

const Series& chosen_labels(const Document& document) {
  if (!document.options.classes || !document.state)
    throw Error(Failure::data, "this needs the whole document of a scan with the option classes");
  std::vector<std::string> names;
  const Series* found = nullptr;
  for (const LabelSeries& labels : label_series_in(document, *document.state->settled)) {
    const Series& series = document.series[labels.index];
    if (series.name == document.input) {
      if (labels.has_classes()) return series;
      throw Error(Failure::data, why_no_classes(labels));
    }
    if (!labels.has_classes() || labels.is_minor) continue;
    names.push_back(series.name);
    found = &series;
  }
  if (found == nullptr) throw Error(Failure::data, "the document has no labels with classes");
  if (names.size() == 1) return *found;
  throw Error(Failure::usage, printable("the result has several series of labels; choose one with the option input: " +
                                        list_of(names)));
}

std::string class_value_text(const std::vector<int64_t>& value) {
  return value.size() == 1 ? std::to_string(value[0]) : fmt::format("[{}]", fmt::join(value, ", "));
}

std::string list_of_classes(const std::vector<LabelClass>& classes) {
  std::vector<std::string> texts;
  texts.reserve(classes.size());
  for (const LabelClass& one : classes)
    texts.push_back(class_value_text(one.value) + (one.name.empty() ? "" : " (" + one.name + ')'));
  return texts.empty() ? "" : printable(list_of(texts, 20));
}

bool blends_labels(const Options& options) {
  const Preprocessing& steps = options.preprocessing;
  return (steps.resize || steps.letterbox) && steps.interpolation != Interpolation::nearest;
}

Warning blended_labels_warning() {
  return {"blended_labels",
          "the mean, std and histogram are of labels that were resized like photographs, which makes values between "
          "those of the classes",
          {{{{"interpolation", "nearest"}}, "keeps their values"}}};
}

}  // namespace pixstat::inline document
