#include "core/formats/arrays/array_choice.hpp"

#include <fmt/format.h>

#include "core/base/advice.hpp"
#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/templates.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline formats {
namespace {

/// More arrays with channels of their own are rather samples or classes than cameras.
constexpr size_t max_inputs_in_file = 16;

/// Whether it is about an array that may hold images after all.
bool tells_more(const Unread& unread) {
  const auto* const skipped = std::get_if<Skipped>(&unread);
  return skipped == nullptr || skipped->note;
}

Advice advice_to_read(const ArrayChoice::Offer& array) {
  return {{{"key", array.key}}, "the array of the shape " + shape_text(array.variable.shape)};
}

/// Empty for an array that is an input: one with channels of its own, or a gray camera's frames.
Shape grid_of(const ArrayChoice::Offer& array, const ArrayAxes& axes) {
  if (axes.size("C") > 1 || array.is_label) return {};
  if (!array.variable.dimensions.empty()) return {axes.size("H"), axes.size("W")};
  // Without names for its axes, only the whole shape shows that two arrays are of the same samples.
  return array.type.ends_with("u1") && !numbers_a_band(array.variable.name) ? Shape() : axes.shape;
}

ArrayChoice::Chosen chosen_as(std::string name, ArrayChoice::Offer& array, AxesOrUnread reading) {
  Variable& variable = array.variable;
  if (const auto* const axes = std::get_if<ArrayAxes>(&reading)) variable.grid = grid_of(array, *axes);
  // The variables of one grid may each have a file.
  const bool is_quantity = !variable.grid.empty() && !variable.dimensions.empty();
  const bool is_alone = array.is_label || variable.name.empty() || (array.is_alone && !is_quantity);
  const UnitFacts facts{.variable = std::make_shared<Variable>(std::move(variable)), .is_alone = is_alone};
  return {std::move(name), std::move(reading), std::make_shared<UnitFacts>(facts)};
}

}  // namespace

Entry ArrayChoice::Chosen::of_file(Entry in_array) const {
  in_array.name = join_path(name, in_array.name);
  in_array.facts = facts;
  return in_array;
}

std::optional<ArrayChoice::Chosen> ArrayChoice::consider(const std::string& key, const Shape& shape,
                                                         std::string_view type, Read read) {
  const bool is_named = options_.names(key);
  if (is_named) inventory.keys.insert(key);
  // numpy.savez(file, x_train, x_test) numbers its arrays.
  const bool says_nothing = without_numbers(key) == "arr_#" && !is_named;
  return consider({key,
                   {says_nothing || is_code(key) ? "" : variable_name(key), {}, shape},
                   type,
                   std::move(read),
                   is_named,
                   !is_named && is_label_name(key),
                   options_.keys.size() == 1});
}

void ArrayChoice::note_for_wrong_key(const Offer& array) {
  const Shape& shape = array.variable.shape;
  if (candidates_.empty()) all_.push_back(fmt::format("{} {}", printable(array.key), shape_text(shape)));
  if (shape.size() > 2 && !array.is_label) add_advice(other_keys_, {advice_to_read(array)});
  if (shape.size() > 1) inventory.arrays.offer(std::string(name_in(array.key)));
  has_named_axes_ = has_named_axes_ || !array.variable.dimensions.empty();
}

std::optional<ArrayChoice::Chosen> ArrayChoice::consider(Offer array) {
  if (is_keyed_) note_for_wrong_key(array);
  if (array.is_label) return !is_keyed_ || options_.wants_labels ? consider_labels(array) : std::nullopt;
  if (is_keyed_ && !array.is_named) return std::nullopt;

  AxesOrUnread reading = array.read(options_);
  auto* const unread = std::get_if<Unread>(&reading);
  if (unread != nullptr && !is_keyed_ && array.variable.shape.size() < 3) {
    if (!table_ || tells_more(*unread)) table_ = std::move(*unread);
    return std::nullopt;
  }
  if (unread == nullptr) {
    images_ = std::get<ArrayAxes>(reading);
    image_sizes_.emplace(images_->size("H"), images_->size("W"));
  }
  has_nameless_ = has_nameless_ || array.variable.name.empty();
  if (array.variable.name.empty() || variables_.insert(array.variable.name).second) {
    candidates_.push_back(advice_to_read(array));
    const bool is_input = unread != nullptr || grid_of(array, std::get<ArrayAxes>(reading)).empty();
    if (is_input && !array.is_named && array.variable.dimensions.empty()) ++inputs_;
  }
  if (is_unclear()) return std::nullopt;
  return chosen_as(array.key, array, std::move(reading));
}

std::optional<ArrayChoice::Chosen> ArrayChoice::consider_labels(Offer& array) {
  if (!images_ && table_ && tells_more(*table_) && array.variable.shape.size() < 3) return std::nullopt;
  ReadOptions like_images = options_;
  if (images_ && images_->row_rank == 0) like_images.axes = images_->letters;
  AxesOrUnread reading = array.read(like_images);
  auto* const axes = std::get_if<ArrayAxes>(&reading);
  if (axes == nullptr || (images_ && !image_sizes_.contains({axes->size("H"), axes->size("W")}))) return std::nullopt;
  has_labels_ = true;
  if (!axes->doubt) axes->doubt = Skipped{"", Note::label_array};
  // In a path, "y" marks labels only as an array's file name.
  return chosen_as(find_marker(array.key).word.empty() ? array.key + ".npy" : array.key, array, std::move(reading));
}

bool ArrayChoice::is_unclear() const {
  return (has_nameless_ && candidates_.size() > 1) || inputs_ > max_inputs_in_file ||
         candidates_.size() > limits::bands;
}

Unread ArrayChoice::verdict() const {
  const auto ask = [](std::string message, const std::vector<Advice>& answers = {}) {
    AmbiguousInput question{std::move(message)};
    add_advice(question.answers, answers);
    return question;
  };
  if (is_unclear()) return ask(fmt::format("holds {} arrays of images", with_commas(candidates_.size())), candidates_);
  if (!candidates_.empty()) return Skipped();
  if (is_keyed_ && (has_named_axes_ || options_.keys.size() > 1)) return Skipped{"file of other variables"};
  if (is_keyed_)
    return ask(fmt::format("has no array '{}'; it holds {}", printable(options_.keys[0]), list_of(all_)), other_keys_);
  if (!has_labels_) return table_.value_or(Skipped{std::string(imageless_)});
  if (!table_ || !tells_more(*table_)) return Skipped();
  // The labels must not count in place of their images.
  const auto* const skipped = std::get_if<Skipped>(&*table_);
  return skipped != nullptr ? ask("holds labels together with a " + skipped->what, skipped->advice) : *table_;
}

Entry ArrayChoice::unread() const {
  return {"", verdict(), std::nullopt,
          std::make_shared<UnitFacts>(UnitFacts{.inventory = std::make_shared<Inventory>(inventory)})};
}

}  // namespace pixstat::inline formats
