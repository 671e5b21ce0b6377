// Which arrays of a file or a store are read.
#include <fnmatch.h>

#include <deque>
#include <unordered_map>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/arrays/array_choice.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/chunked/conventions.hpp"

namespace pixstat::inline formats {
namespace {

/// So many arrays are samples, and neither the levels of a pyramid nor the bands of one scene.
constexpr size_t many_arrays = 16;

/// "case#/image" for "case17/image".
std::string without_numbers(std::string_view name) {
  std::string pattern;
  for (const char letter : name) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit || !pattern.ends_with('#')) pattern += is_digit ? '#' : letter;
  }
  return pattern;
}

bool numbers_bands_or_levels(std::string_view name) {
  std::string_view word;
  for (std::string_view run; !(run = next_run(name)).empty(); word = run) {
    if (is_number(run) && is_one_of(word, "b band c ch channel s scale level resolution resolutionlevel")) return true;
  }
  return false;
}

/// Tells which arrays are samples of one kind, and so count together.
class ArrayFamilies {
 public:
  /// With `is_narrowed`, the user has named the group that holds them.
  explicit ArrayFamilies(bool is_narrowed = false) : is_narrowed_(is_narrowed) {}

  void add(const ChunkedArray& array) {
    for (const std::string& trait : {pattern(array), pattern(array) + form(array), siblings(array)})
      ++counts_[hash_of_path(trait)];
  }

  /// Empty for an array that stands alone. All arrays must have been added.
  std::string of(const ChunkedArray& array) const {
    if (array.is_declared_image) return "declared";
    if (numbers_bands_or_levels(array.name)) return "";
    // Variables with named axes, such as t500 and t850, are different quantities.
    if (array.dimensions.empty()) {
      const size_t numbered = count(pattern(array));
      if (is_narrowed_ ? numbered > 1 : numbered >= many_arrays || count(pattern(array) + form(array)) > 2)
        return pattern(array);
      if (count(siblings(array)) >= many_arrays) return siblings(array);
    }
    return "name " + std::string(name_in(array.name));
  }

 private:
  static std::string form(const ChunkedArray& array) { return array.type + shape_text(array.shape); }
  static std::string pattern(const ChunkedArray& array) { return "pattern " + without_numbers(name_in(array.name)); }
  static std::string siblings(const ChunkedArray& array) {
    return "group " + std::string(folder_of(array.name)) + form(array);
  }
  size_t count(const std::string& trait) const { return counts_.at(hash_of_path(trait)); }

  bool is_narrowed_;
  /// By hash, since each array may have a trait of its own.
  std::unordered_map<uint64_t, uint32_t> counts_;
};

/// What --key says of each array, and which are worth considering.
class ArraySurvey {
 public:
  ArraySurvey(const ArrayList& arrays, std::string key) : key_(std::move(key)) {
    const bool has_key = !key_.empty();
    if (key_.starts_with('/')) key_.erase(0, 1);
    if (key_.ends_with('/')) key_.pop_back();
    bool has_match = false;
    bool has_member = false;
    for (size_t i = 0; i < arrays.size; ++i) {
      const SharedArray array = arrays.at(i);
      coordinates_.add_those_of(*array);
      const bool is_exact = (array->name == key_ && (!key_.empty() || arrays.size == 1)) ||
                            (array->name.empty() && !array->is_declared_image);
      if (is_exact && !exact_) exact_ = array->name;
      has_match = has_match || matches(array->name);
      has_member = has_member || is_within(array->name, key_);
    }
    names_group_ = !exact_ && !has_match && has_member;
    is_keyed = has_key && !names_group_;
    families = ArrayFamilies(has_key && names_group_);
    for (size_t i = 0; i < arrays.size; ++i) {
      if (const SharedArray array = arrays.at(i); offers(*array)) families.add(*array);
    }
  }

  /// By its path, or else its last name or a glob. The latter two mean a pyramid's full level if they fit that too.
  bool names(const ChunkedArray& array) const {
    return exact_ ? array.name == *exact_
                  : matches(array.name) && (array.full_level.empty() || !matches(array.full_level));
  }

  bool offers(const ChunkedArray& array) const {
    if (names(array)) return true;
    if (coordinates_.contains(array) || product_of(array.shape) == 0) return false;
    if (!names_group_) return array.full_level.empty();
    return is_within(array.name, key_) && (array.full_level.empty() || !is_within(array.full_level, key_));
  }

  bool is_keyed = false;
  ArrayFamilies families;

 private:
  bool matches(const std::string& name) const {
    return !key_.empty() && (name_in(name) == key_ || ::fnmatch(key_.c_str(), name.c_str(), 0) == 0);
  }

  std::string key_;
  std::optional<std::string> exact_;
  bool names_group_ = false;
  Coordinates coordinates_;
};

/// Goes through the arrays that are to be read, and holds none of them.
class ChosenArrays {
 public:
  struct Chosen : ArrayChoice::Chosen {
    SharedArray array;
  };

  /// All of these must outlive it.
  ChosenArrays(const ArrayList& arrays, const ArraySurvey& survey, std::string_view path, const ReadOptions& options)
      : arrays_(arrays),
        survey_(survey),
        path_(path),
        options_(options),
        choice_(options, "imageless file of arrays", survey.is_keyed) {}

  std::optional<Chosen> next() {
    // Labels are read like the images that came before them, so they have a second round.
    while (step_ < (has_labels_ ? 2 : 1) * arrays_.size) {
      const bool takes_labels = step_ >= arrays_.size;
      SharedArray array = arrays_.at(step_++ % arrays_.size);
      const bool is_label = is_label_name(array->name);
      has_labels_ = has_labels_ || is_label;
      if (is_label != takes_labels || !survey_.offers(*array)) continue;
      const bool is_named = survey_.names(*array);
      const std::string family = is_named ? "named" : survey_.families.of(*array);
      const auto read = [&](const ReadOptions& options) { return reading_of(*array, family, options); };
      if (auto chosen = choice_.consider({array->name, array->shape, read, is_named, family}))
        return Chosen{std::move(*chosen), std::move(array)};
    }
    return std::nullopt;
  }

  /// After the last.
  std::optional<Entry> unread() const { return choice_.unread(); }

  /// The labels that the format gives this image.
  std::deque<Chosen> own_labels(const SharedArray& image) const {
    std::deque<Chosen> labels;
    for (const ChunkedArray& label : image->labels) {
      std::string name = label.name.substr(join_path(image->name, "labels/").size());
      std::ranges::replace(name, '/', '_');
      labels.push_back({{own_label_path(image->name, name), reading_of(label, "", {.wants_labels = true})},
                        SharedArray(image, &label)});
    }
    return labels;
  }

 private:
  AxesOrUnread reading_of(const ChunkedArray& array, std::string_view family, const ReadOptions& options) const {
    const Shape& shape = array.shape;
    if (shape.size() < 3 && !NumpyHeader{array.type}.stored_type())
      return Skipped{"array of text, records or complex numbers"};
    ArrayFacts facts{shape, "", path_, is_label_name(array.name) ? array.name : name_in(array.name)};
    // As in a group "images" with an array for each.
    const bool is_sample = family.starts_with("pattern ") || family.starts_with("group ");
    if (is_sample && shape.size() == 2 && has_image_word(array.name) && std::min(shape[0], shape[1]) >= 16)
      facts.named_axes = "HW";
    return decide_named_axes(array, std::move(facts), options);
  }

  const ArrayList& arrays_;
  const ArraySurvey& survey_;
  std::string_view path_;
  const ReadOptions& options_;
  ArrayChoice choice_;
  size_t step_ = 0;
  bool has_labels_ = false;
};

class ArraySet final : public Reader {
 public:
  ArraySet(ArrayList arrays, std::string_view path, const ReadOptions& options, bool is_cut)
      : arrays_(std::move(arrays)),
        survey_(arrays_, options.keys.empty() ? "" : options.keys[0]),
        path_(path),
        options_(options) {
    // Only the last array shows whether the choice is clear, so it is made once without reading.
    ChosenArrays trial(arrays_, survey_, path_, options_);
    uint64_t units = 0;
    while (const auto chosen = trial.next()) {
      const auto* const axes = std::get_if<ArrayAxes>(&chosen->reading);
      if (units == 0 || !is_label_name(chosen->array->name))
        units += axes != nullptr ? std::min(axes->size("N"), 2UL) : 2;
    }
    unread_ = trial.unread();
    const bool asks = unread_ && std::holds_alternative<AmbiguousInput>(std::get<Unread>(unread_->content));
    if (is_cut) {
      if (asks || units != 1) throw BrokenContainer("is cut short of the size that its header promises");
      unread_ = Entry{"", Failed{ProblemKind::truncated, "the file is shorter than its header says"}};
    } else if (!asks) {
      chosen_.emplace(arrays_, survey_, path_, options_);
    }
  }

  std::optional<Entry> next() override {
    for (;;) {
      if (auto entry = current_ ? current_->next() : std::nullopt) {
        entry->name = join_path(name_, entry->name);
        if (entry->piece) *entry->piece += hash_of_path(name_);
        return entry;
      }
      current_.reset();
      auto chosen = next_array();
      if (!chosen) return std::exchange(unread_, std::nullopt);
      name_ = chosen->name;
      current_ = open_chunked_array(std::move(chosen->array), std::move(chosen->reading), options_);
    }
  }

 private:
  std::optional<ChosenArrays::Chosen> next_array() {
    if (labels_.empty()) {
      auto chosen = chosen_ ? chosen_->next() : std::nullopt;
      if (chosen) labels_ = chosen_->own_labels(chosen->array);
      return chosen;
    }
    ChosenArrays::Chosen label = std::move(labels_.front());
    labels_.pop_front();
    return label;
  }

  ArrayList arrays_;
  ArraySurvey survey_;
  std::string path_;
  const ReadOptions& options_;
  std::optional<ChosenArrays> chosen_;
  std::optional<Entry> unread_;
  /// Of the array that is being read.
  std::string name_;
  std::unique_ptr<Reader> current_;
  std::deque<ChosenArrays::Chosen> labels_;
};

}  // namespace

std::unique_ptr<Reader> open_chunked_arrays(ArrayList arrays, std::string_view path, const ReadOptions& options,
                                            bool is_cut) {
  return std::make_unique<ArraySet>(std::move(arrays), path, options, is_cut);
}

}  // namespace pixstat::inline formats
