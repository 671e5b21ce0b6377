#include "core/manifest/cleaning.hpp"

#include <algorithm>

#include "core/base/path.hpp"

namespace pixstat {
namespace {

struct JudgedImage {
  std::string path;
  uint64_t pixels;
  /// Equal for the same pixels.
  uint64_t content;
  std::optional<Flaw> flaw;
};

using Copies = std::vector<JudgedImage*>;

class Cleaner {
 public:
  explicit Cleaner(const CleaningRules& rules) : rules_(rules) {}

  void add(ManifestRow& row) {
    if (row.series.starts_with("channel")) {
      throw Error(Failure::data,
                  "each channel of this dataset is a file of its own, and clean would tear samples apart; "
                  "see --manifest, or add --layout files to judge each file by itself");
    }
    if (row.series != "images") return;
    if (row.duplicate_set != 0) sets_[row.duplicate_set].push_back(images_.size());
    has_color_ = has_color_ || (row.status == UnitStatus::used && !row.mode.starts_with("gray"));
    const uint64_t content = row.hashes.pixels != 0 ? row.hashes.pixels : static_cast<uint64_t>(row.bytes_hash.value);
    const std::optional<Flaw> flaw = own_flaw(row);
    images_.push_back({std::move(row.path), uint64_t{row.width} * row.height, content, flaw});
  }

  Cleaning finish() {
    Cleaning cleaning;
    for (JudgedImage& image : images_) {
      if (image.flaw == Flaw::gray && !has_color_) image.flaw.reset();
    }
    for (const auto& [number, members] : sets_) {
      Copies copies;
      for (const size_t member : members) copies.push_back(&images_[member]);
      cleaning.sets_across_classes += cross_classes(paths_of(copies)) ? 1U : 0U;
      thin_out(copies);
    }
    Copies all;
    for (JudgedImage& image : images_) all.push_back(&image);
    const std::vector<std::optional<Split>> splits = crossed_splits(paths_of(all));
    if (rules_.split && std::ranges::count(splits, rules_.split) == 0)
      throw Error(Failure::data, "no folder is named like that split beside another; pixstat ls shows the splits");
    for (size_t i = 0; i < images_.size(); ++i) {
      if (rules_.split && splits[i] != rules_.split) continue;
      if (const std::optional<Flaw> flaw = images_[i].flaw) {
        ++cleaning.dropped.at(static_cast<size_t>(*flaw));
        continue;
      }
      cleaning.kept.push_back(std::move(images_[i].path));
      cleaning.held_out += splits[i] > Split::train ? 1U : 0U;
    }
    return cleaning;
  }

 private:
  bool drops(Flaw flaw) const { return !rules_.tolerated.contains(flaw); }

  static std::vector<std::string_view> paths_of(const Copies& images) {
    std::vector<std::string_view> paths;
    for (const JudgedImage* const image : images) paths.emplace_back(image->path);
    return paths;
  }

  std::optional<Flaw> own_flaw(const ManifestRow& row) const {
    if (row.status != UnitStatus::used) return drops(Flaw::damaged) ? std::optional(Flaw::damaged) : std::nullopt;
    if (row.reason == blank_reason && drops(Flaw::blank)) return Flaw::blank;
    if (std::min(row.width, row.height) < rules_.min_side && drops(Flaw::small)) return Flaw::small;
    return row.mode.starts_with("gray") && drops(Flaw::gray) ? std::optional(Flaw::gray) : std::nullopt;
  }

  /// Takes a set of duplicates.
  void thin_out(const Copies& copies) const {
    if (drops(Flaw::near)) return thin_out_equals(copies);
    std::map<uint64_t, Copies> by_content;
    for (JudgedImage* const image : copies) by_content[image->content].push_back(image);
    for (const auto& [content, equals] : by_content) thin_out_equals(equals);
  }

  /// Each split that is left keeps its best copy.
  void thin_out_equals(const Copies& copies) const {
    const std::vector<std::optional<Split>> splits = crossed_splits(paths_of(copies));
    std::map<Split, Copies> by_split;
    for (size_t i = 0; i < copies.size(); ++i) {
      if (!copies[i]->flaw && splits[i] == Split::train && drops(Flaw::leaked)) copies[i]->flaw = Flaw::leaked;
      if (!copies[i]->flaw) by_split[splits[i].value_or(Split::train)].push_back(copies[i]);
    }
    for (auto& [split, own] : by_split) {
      std::ranges::sort(own, {}, [](const JudgedImage* image) {
        return std::tuple(UINT64_MAX - image->pixels, has_extension(image->path, ".jpg .jpeg"),
                          name_in(image->path).size(), std::string_view(image->path));
      });
      std::set<uint64_t> seen;
      for (JudgedImage* const image : own) {
        const Flaw flaw = seen.insert(image->content).second ? Flaw::near : Flaw::duplicate;
        if (image != own.front() && drops(flaw)) image->flaw = flaw;
      }
    }
  }

  const CleaningRules& rules_;
  std::vector<JudgedImage> images_;
  std::map<uint32_t, std::vector<size_t>> sets_;
  bool has_color_ = false;
};

}  // namespace

Cleaning clean(const Manifest& manifest, const CleaningRules& rules) {
  Cleaner cleaner(rules);
  manifest.read([&](ManifestRow& row) { cleaner.add(row); });
  return cleaner.finish();
}

}  // namespace pixstat
