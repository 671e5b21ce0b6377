// Which arrays of a file or a store are read.
#include <deque>

#include "core/base/path.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/dimensions.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/chunked/array_survey.hpp"
#include "core/formats/chunked/array_units.hpp"
#include "core/formats/chunked/named_axes.hpp"

namespace pixstat::inline formats {
namespace {

/// What is known of a file before any of its arrays is chosen.
struct ArrayFile {
  ArrayList arrays;
  std::string path;
  const ReadOptions& options;
  ArraySurvey survey{arrays, options.keys};
  NamedAxes axes{survey.coordinates, path, options};
};

/// A quantity may be called land_sea_mask or snow_depth. Its units tell it from labels.
bool holds_labels(const ChunkedArray& array) {
  const bool has_fractions = array.type[1] == 'f' || array.numbers.contains("scale_factor");
  return is_label_name(array.name) && (array.text("units").empty() || !has_fractions);
}

/// Goes through the arrays that are to be read, and holds none of them.
class ChosenArrays {
 public:
  struct Chosen : ArrayChoice::Chosen {
    SharedArray array;
    ArraySteps steps;
  };

  /// The file must outlive it.
  ChosenArrays(ArrayFile& file, bool has_one_variable)
      : file_(file),
        has_one_variable_(has_one_variable),
        choice_(file.options, "file of arrays without images", file.survey.is_keyed()) {
    choice_.inventory.keys = file.survey.met_keys();
  }

  std::optional<Chosen> next() {
    // Labels are read like the images that came before them, so they have a second round.
    const size_t size = file_.arrays.size;
    while (step_ < (has_labels_ ? 2 : 1) * size) {
      const bool takes_labels = step_ >= size;
      SharedArray array = file_.arrays.at(step_++ % size);
      const bool is_label = holds_labels(*array);
      has_labels_ = has_labels_ || is_label;
      if (is_label != takes_labels || !file_.survey.offers(*array)) continue;
      if (auto chosen = choice_.consider(offer_of(*array, is_label)))
        return with_steps(std::move(*chosen), std::move(array));
    }
    return std::nullopt;
  }

  const ArrayChoice& choice() const { return choice_; }

  /// The labels that the format gives this image.
  std::deque<Chosen> own_labels(const SharedArray& image) {
    std::deque<Chosen> labels;
    for (const ChunkedArray& label : image->labels) {
      std::string name = label.name.substr(join_path(image->name, "labels/").size());
      std::ranges::replace(name, '/', '_');
      labels.push_back(with_steps({own_label_path(image->name, name), reading_of(label, false, {.wants_labels = true})},
                                  SharedArray(image, &label)));
    }
    return labels;
  }

 private:
  ArrayChoice::Offer offer_of(const ChunkedArray& array, bool is_label) {
    const ArraySurvey& survey = file_.survey;
    Variable variable{survey.variable_of(array), array.dimensions, array.shape, array.text("units")};
    if (array.is_declared_image || std::ranges::all_of(array.dimensions, is_made_up_dimension))
      variable.dimensions.clear();
    // A store that is one array may be one variable of a larger store.
    if (array.name.empty() && !variable.dimensions.empty()) variable.name = name_of_whole_store(array);
    const auto read = [this, &array](const ReadOptions& options) {
      return reading_of(array, file_.survey.is_plane(array), options);
    };
    const bool is_named = survey.names(array);
    const bool is_alone = (has_one_variable_ && file_.options.keys.size() < 2) || array.is_declared_image;
    return {array.name, std::move(variable), array.type, read, is_named, is_label && !is_named, is_alone};
  }

  std::string name_of_whole_store(const ChunkedArray& array) {
    const bool is_quantity =
        !array.text("units").empty() || file_.axes.letters_of(array).find(level_letter) != std::string::npos;
    const std::string name = variable_name(without_extension(file_.path));
    const bool is_numbered = pressure_in(name) == 0 && is_digit(name.back());  // As for each year.
    return !is_quantity ? "" : is_numbered ? without_numbers(name) : name;
  }

  AxesOrUnread reading_of(const ChunkedArray& array, bool is_plane, const ReadOptions& options) {
    if (array.shape.size() < 3 && !NumpyHeader{array.type}.stored_type())
      return Skipped{"array of text, records or complex numbers"};
    const std::string_view key = is_label_name(array.name) ? array.name : name_in(array.name);
    return file_.axes.decide(array, {array.shape, is_plane ? "HW" : "", file_.path, key}, options);
  }

  Chosen with_steps(ArrayChoice::Chosen chosen, SharedArray array) {
    const auto* const axes = std::get_if<ArrayAxes>(&chosen.reading);
    ArraySteps steps =
        axes != nullptr ? file_.axes.steps_of(*array, *axes, has_one_variable_, choice_.inventory) : ArraySteps();
    return {std::move(chosen), std::move(array), std::move(steps)};
  }

  ArrayFile& file_;
  bool has_one_variable_;
  ArrayChoice choice_;
  size_t step_ = 0;
  bool has_labels_ = false;
};

class ArraySet final : public Reader {
 public:
  ArraySet(ArrayList arrays, std::string_view path, const ReadOptions& options, bool is_cut)
      : file_{std::move(arrays), std::string(path), options} {
    // Only the last array shows whether the choice is clear, so it is made once without reading.
    ChosenArrays trial(file_, false);
    uint64_t units = 0;
    while (const auto chosen = trial.next()) {
      const auto* const axes = std::get_if<ArrayAxes>(&chosen->reading);
      if (units == 0 || !holds_labels(*chosen->array)) units += axes != nullptr ? std::min(axes->size("N"), 2UL) : 2;
    }
    verdict_ = trial.choice().unread();
    const bool asks = std::holds_alternative<AmbiguousInput>(std::get<Unread>(verdict_->content));
    if (is_cut) {
      if (asks || units != 1) throw BrokenContainer("is cut short: it is smaller than its header says");
      verdict_->content = Failed{ProblemKind::truncated, "the file is shorter than its header says"};
    } else if (!asks) {
      chosen_.emplace(file_, trial.choice().variables() == 1);
    }
  }

  std::optional<Entry> next() override {
    if (verdict_) return std::exchange(verdict_, std::nullopt);
    for (;;) {
      if (auto entry = current_ ? current_->next() : std::nullopt) return entry;
      current_.reset();
      auto chosen = next_array();
      if (!chosen) return std::nullopt;
      current_ = open_chunked_array(chosen->array, *chosen, std::move(chosen->steps), file_.options);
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

  ArrayFile file_;
  std::optional<ChosenArrays> chosen_;
  /// It comes first, so that a wrong name ends the scan before any array is read.
  std::optional<Entry> verdict_;
  std::unique_ptr<Reader> current_;
  std::deque<ChosenArrays::Chosen> labels_;
};

}  // namespace

std::unique_ptr<Reader> open_chunked_arrays(ArrayList arrays, std::string_view path, const ReadOptions& options,
                                            bool is_cut) {
  return std::make_unique<ArraySet>(std::move(arrays), path, options, is_cut);
}

}  // namespace pixstat::inline formats
