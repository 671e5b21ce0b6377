// Which arrays of a file or a store are read.
#include <fnmatch.h>

#include <deque>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/array_choice.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/chunked/conventions.hpp"
#include "core/layout/words.hpp"

namespace pixstat {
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
  ArrayFamilies(const std::vector<const ChunkedArray*>& arrays, bool is_narrowed) : is_narrowed_(is_narrowed) {
    for (const ChunkedArray* const array : arrays) {
      for (const std::string& trait : {pattern(*array), pattern(*array) + form(*array), siblings(*array)})
        ++counts_[trait];
    }
  }

  /// Empty for an array that stands alone.
  std::string of(const ChunkedArray& array) const {
    if (array.is_declared_image) return "declared";
    if (numbers_bands_or_levels(array.name)) return "";
    // Variables with named axes, such as t500 and t850, are different quantities.
    if (array.dimensions.empty()) {
      const size_t numbered = counts_.at(pattern(array));
      if (is_narrowed_ ? numbered > 1 : numbered >= many_arrays || counts_.at(pattern(array) + form(array)) > 2)
        return pattern(array);
      if (counts_.at(siblings(array)) >= many_arrays) return siblings(array);
    }
    return "name " + std::string(name_in(array.name));
  }

 private:
  static std::string form(const ChunkedArray& array) { return array.type + shape_text(array.shape); }
  static std::string pattern(const ChunkedArray& array) { return "pattern " + without_numbers(name_in(array.name)); }
  static std::string siblings(const ChunkedArray& array) {
    return "group " + std::string(folder_of(array.name)) + form(array);
  }

  bool is_narrowed_;
  std::map<std::string, size_t> counts_;
};

class ArraySet final : public Reader {
 public:
  ArraySet(std::vector<ChunkedArray> arrays, std::string_view path, const ReadOptions& options, bool is_cut)
      : arrays_(std::make_shared<std::vector<ChunkedArray>>(std::move(arrays))), path_(path), options_(options) {
    choose();
    if (is_cut) leave_out_as_cut();
  }

  std::optional<Entry> next() override {
    for (;;) {
      if (auto entry = current_ ? current_->next() : std::nullopt) {
        entry->name = join_path(name_, entry->name);
        return entry;
      }
      current_.reset();
      if (chosen_.empty()) return std::exchange(verdict_, std::nullopt);
      auto& [array, choice] = chosen_.front();
      name_ = choice.name;
      current_ = open_chunked_array({arrays_, array}, std::move(choice.reading), options_);
      chosen_.pop_front();
    }
  }

 private:
  /// A path, or else the last name of any array, or a glob.
  std::set<const ChunkedArray*> arrays_named(const std::string& key) const {
    std::set<const ChunkedArray*> named;
    for (const ChunkedArray& array : *arrays_) {
      if (array.name == key && (!key.empty() || arrays_->size() == 1)) return {&array};
      if (array.name.empty() && !array.is_declared_image) return {&array};
      if (!key.empty() && (name_in(array.name) == key || ::fnmatch(key.c_str(), array.name.c_str(), 0) == 0))
        named.insert(&array);
    }
    return named;
  }

  void choose() {
    std::string key = options_.key;
    if (key.starts_with('/')) key.erase(0, 1);
    if (key.ends_with('/')) key.pop_back();
    const auto named = arrays_named(key);
    const auto is_in_group = [&](const ChunkedArray& array) { return is_within(array.name, key); };
    const bool names_group = named.empty() && std::ranges::any_of(*arrays_, is_in_group);
    ArrayChoice choice(options_, "imageless file of arrays", !names_group && !options_.key.empty());

    const std::set<std::string> coordinates = coordinate_arrays(*arrays_);
    std::vector<const ChunkedArray*> offered;
    for (const ChunkedArray& array : *arrays_) {
      const bool is_image = !coordinates.contains(array.name) && product_of(array.shape) > 0;
      if (named.contains(&array) || (is_image && (!names_group || is_in_group(array)))) offered.push_back(&array);
    }
    // Labels are read like the images that came before them.
    std::stable_partition(offered.begin(), offered.end(),
                          [](const ChunkedArray* array) { return !is_label_name(array->name); });
    const ArrayFamilies families(offered, names_group && !options_.key.empty());
    for (const ChunkedArray* const array : offered) {
      const bool is_named = named.contains(array);
      const std::string family = is_named ? "named" : families.of(*array);
      const auto read = [&](const ReadOptions& options) { return reading_of(*array, family, options); };
      if (auto chosen = choice.consider({array->name, array->shape, read, is_named, family}))
        chosen_.emplace_back(array, std::move(*chosen));
    }
    verdict_ = choice.verdict();
    if (verdict_ && std::holds_alternative<AmbiguousInput>(std::get<Verdict>(verdict_->content))) chosen_.clear();
  }

  AxesOrVerdict reading_of(const ChunkedArray& array, std::string_view family, const ReadOptions& options) const {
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

  void leave_out_as_cut() {
    uint64_t units = 0;
    for (const auto& [array, choice] : chosen_) {
      const auto* const axes = std::get_if<ArrayAxes>(&choice.reading);
      if (units == 0 || !is_label_name(array->name)) units += axes != nullptr ? std::min(axes->size("N"), 2UL) : 2;
    }
    if (units != 1) throw BrokenContainer("is cut short of the size that its header promises");
    chosen_.clear();
    verdict_ = Entry{"", Rejected{ProblemKind::truncated, "the file is shorter than its header says"}};
  }

  std::shared_ptr<const std::vector<ChunkedArray>> arrays_;
  std::string path_;
  const ReadOptions& options_;
  std::deque<std::pair<const ChunkedArray*, ArrayChoice::Chosen>> chosen_;
  std::optional<Entry> verdict_;
  /// Of the array that is being read.
  std::string name_;
  std::unique_ptr<Reader> current_;
};

}  // namespace

std::unique_ptr<Reader> open_chunked_arrays(std::vector<ChunkedArray> arrays, std::string_view path,
                                            const ReadOptions& options, bool is_cut) {
  return std::make_unique<ArraySet>(std::move(arrays), path, options, is_cut);
}

}  // namespace pixstat
