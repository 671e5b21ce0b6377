#include "core/layout/label_sorts.hpp"

#include <algorithm>
#include <iterator>

namespace pixstat::inline layout {

std::vector<Families> sorts_of_labels(const Families& labels, const Families& counted, Pairer& pairer) {
  Words of_images;
  for (const PathFamily* const family : counted) of_images.insert(family->words.begin(), family->words.end());
  // The words in which the labels of one sample differ.
  Words telling;
  for (const PathFamily* const family : labels) {
    for (const PathFamily* const other : nearest_families(*family, labels)) {
      const Words differing = differing_words(*family, *other);
      const auto is_of_images = [&](const std::string& word) { return of_images.contains(word); };
      const auto is_known = [&](const std::string& word) { return is_of_images(word) || telling.contains(word); };
      if (std::ranges::all_of(differing, is_known) || !pairer.compare(*family, *other).is_paired) continue;
      std::ranges::remove_copy_if(differing, std::inserter(telling, telling.end()), is_of_images);
    }
  }

  std::map<Words, Families> by_words;
  for (PathFamily* const family : labels) {
    Words own;
    std::ranges::set_intersection(family->words, telling, std::inserter(own, own.end()));
    by_words[own].push_back(family);
  }
  std::vector<Families> sorts;
  sorts.reserve(by_words.size());
  for (auto& [words, families] : by_words) sorts.push_back(std::move(families));
  return sorts;
}

}  // namespace pixstat::inline layout
