#include "core/formats/arrays/array_choice.hpp"

#include <fmt/format.h>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline formats {
namespace {

/// Whether it is about an array that may hold images after all.
bool tells_more(const Unread& unread) {
  const auto* const skipped = std::get_if<Skipped>(&unread);
  return skipped == nullptr || skipped->note;
}

}  // namespace

std::optional<ArrayChoice::Chosen> ArrayChoice::consider(const Offer& array) {
  const std::string shape = shape_text(array.shape);
  if (is_keyed_ && candidates_.empty()) all_.push_back(fmt::format("{} {}", printable(array.key), shape));
  const Advice by_key{{{"key", array.key}}, "the array of the shape " + shape};
  if (is_keyed_ && array.shape.size() > 2 && !is_label_name(array.key)) add_advice(other_keys_, {by_key});
  if (!array.is_named && is_label_name(array.key))
    return !is_keyed_ || options_.wants_labels ? consider_labels(array) : std::nullopt;
  if (is_keyed_ && !array.is_named) return std::nullopt;

  AxesOrUnread reading = array.read(options_);
  auto* const unread = std::get_if<Unread>(&reading);
  if (unread != nullptr && !is_keyed_ && array.shape.size() < 3) {
    if (!table_ || tells_more(*unread)) table_ = std::move(*unread);
    return std::nullopt;
  }
  if (array.family.empty() || families_.insert(array.family).second) candidates_.push_back(by_key);
  if (candidates_.size() > 1) return std::nullopt;
  if (unread == nullptr) {
    images_ = std::get<ArrayAxes>(reading);
    image_sizes_.emplace(images_->size("H"), images_->size("W"));
  }
  return Chosen{array.key, std::move(reading)};
}

std::optional<ArrayChoice::Chosen> ArrayChoice::consider_labels(const Offer& array) {
  if (!images_ && table_ && tells_more(*table_) && array.shape.size() < 3) return std::nullopt;
  ReadOptions like_images = options_;
  if (images_ && images_->row_rank == 0) like_images.axes = images_->letters;
  AxesOrUnread reading = array.read(like_images);
  auto* const axes = std::get_if<ArrayAxes>(&reading);
  if (axes == nullptr || (images_ && !image_sizes_.contains({axes->size("H"), axes->size("W")}))) return std::nullopt;
  has_labels_ = true;
  if (!axes->doubt) axes->doubt = Skipped{"", Note::label_array};
  // In a path, "y" marks labels only as an array's file name.
  return Chosen{find_marker(array.key).word.empty() ? array.key + ".npy" : array.key, std::move(reading)};
}

std::optional<Entry> ArrayChoice::unread() const {
  const auto ask = [](std::string message, const std::vector<Advice>& answers = {}) {
    AmbiguousInput question{std::move(message)};
    add_advice(question.answers, answers);
    return Entry{"", std::move(question)};
  };
  if (candidates_.size() == 1) return std::nullopt;
  if (candidates_.size() > 1)
    return ask(fmt::format("holds {} arrays of images", with_commas(candidates_.size())), candidates_);
  if (is_keyed_)
    return ask(fmt::format("has no array '{}'; it holds {}", printable(list_of(options_.keys)), list_of(all_)),
               other_keys_);
  if (!has_labels_) return Entry{"", table_.value_or(Skipped{std::string(imageless_)})};
  if (!table_ || !tells_more(*table_)) return std::nullopt;
  // The labels must not count in place of their images.
  const auto* const skipped = std::get_if<Skipped>(&*table_);
  return skipped != nullptr ? ask("holds labels beside a " + skipped->what, skipped->advice) : Entry{"", *table_};
}

}  // namespace pixstat::inline formats
