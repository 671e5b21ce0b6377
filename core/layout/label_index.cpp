#include "core/layout/label_index.hpp"

#include <algorithm>
#include <set>

#include "core/base/fingerprint.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/conventions/splits.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline layout {
namespace {

/// The folders of a path, in lower case and without extensions.
struct Folders {
  explicit Folders(std::string_view path) {
    for (const std::string_view folder : split(folder_of(path), '/')) {
      const std::string name = lower_case(without_extension(without_compression(folder)));
      if (find_marker(folder).word.empty() && !has_image_word(name) && !name.empty()) plain.push_back(name);
      std::string_view rest = name;
      for (std::string_view run; !(run = next_run(rest)).empty();) {
        words.emplace(run);
        if (const std::optional<Split> named = split_of_word(run)) splits.insert(*named);
      }
    }
  }

  /// Those that do not say what role their files have.
  std::vector<std::string> plain;
  std::set<std::string> words;
  std::set<Split> splits;
};

/// How well a label's folders fit an image's. None if they are those of another split, class or case.
std::optional<size_t> fit_of(const Folders& label, const Folders& image) {
  const auto is_in_image = [&](const std::string& name) {
    return std::ranges::count(image.plain, name) > 0 || image.words.contains(name);
  };
  if (!std::ranges::all_of(label.plain, is_in_image)) return std::nullopt;
  if (!image.splits.empty() && !std::ranges::includes(image.splits, label.splits)) return std::nullopt;
  return std::ranges::count_if(label.words, [&](const std::string& word) { return image.words.contains(word); });
}

uint64_t key_of(const std::string& sample, const std::string& folder) {
  return hash_of_path(sample, hash_of_path(folder));
}

uint64_t key_of_owner(std::string_view image) {
  return hash_of_path(image, hash_of_path(own_labels_marker));
}

}  // namespace

void LabelIndex::add(std::string_view label) {
  if (const auto owner = owner_of_label(label)) {
    labels_.emplace(key_of_owner(*owner), paths_.size());
  } else {
    std::vector<std::string> folders = Folders(label).plain;
    if (folders.empty()) folders.emplace_back();
    for (const std::string& sample : namer_.sample_names(label)) {
      // An image must have all of these folders, so any one finds the label. The least used keeps the search short.
      const auto uses = [&](const std::string& folder) { return labels_.count(key_of(sample, folder)); };
      labels_.emplace(key_of(sample, *std::ranges::min_element(folders, {}, uses)), paths_.size());
    }
  }
  paths_.emplace_back(label);
}

std::vector<size_t> LabelIndex::find_own(std::string_view image) const {
  std::vector<size_t> own;
  for (auto [entry, end] = labels_.equal_range(key_of_owner(image)); entry != end; ++entry)
    own.push_back(entry->second);
  return own;
}

std::vector<size_t> LabelIndex::find(std::string_view image) const {
  const Folders folders(image);
  std::set<std::string> names = folders.words;
  names.insert(folders.plain.begin(), folders.plain.end());
  names.insert("");

  // A better fit of the folders counts for more than a more exact name.
  std::vector<size_t> best;
  std::optional<size_t> best_fit;
  for (const std::string& sample : namer_.sample_names(image)) {
    bool leads = false;
    for (const std::string& name : names) {
      for (auto [entry, end] = labels_.equal_range(key_of(sample, name)); entry != end; ++entry) {
        const std::optional<size_t> fit = fit_of(Folders(paths_[entry->second]), folders);
        if (fit > best_fit) std::tie(best, best_fit, leads) = std::tuple(std::vector<size_t>(), fit, true);
        if (leads && fit == best_fit) best.push_back(entry->second);
      }
    }
  }
  return best;
}

}  // namespace pixstat::inline layout
