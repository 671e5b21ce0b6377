#include "core/manifest/cleaning.hpp"

#include <algorithm>

#include "core/document/originals.hpp"

namespace pixstat::inline manifest {
namespace {

struct JudgedImage {
  ImageRecord record;
  std::optional<Flaw> flaw;
  /// As in DroppedImage.
  const ImageRecord* copy_of = nullptr;
  std::string detail;
  /// The image is of the split that was asked for.
  bool is_listed = true;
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
    JudgedImage& image = images_.emplace_back(JudgedImage{record_in(row), own_flaw(row)});
    image.record.path = std::move(row.path);
    image.record.width = row.width;
    image.record.height = row.height;
    if (image.flaw == Flaw::damaged) image.detail = row.reason + ": " + row.detail;
  }

  Cleaning finish() {
    Copies all;
    for (JudgedImage& image : images_) all.push_back(&image);
    const std::vector<std::optional<Split>> splits = crossed_splits(paths_of(all));
    if (rules_.split && std::ranges::count(splits, rules_.split) == 0)
      throw Error(Failure::data, "no folder is named like that split beside another; pixstat ls shows the splits");
    for (size_t i = 0; i < images_.size(); ++i) {
      images_[i].is_listed = !rules_.split || splits[i] == rules_.split;
      if (images_[i].flaw == Flaw::gray && !has_color_) images_[i].flaw.reset();
    }

    Cleaning cleaning;
    for (const auto& [number, members] : sets_) {
      Copies copies;
      for (const size_t member : members) copies.push_back(&images_[member]);
      cleaning.sets_across_classes += cross_classes(paths_of(copies)) ? 1U : 0U;
      thin_out(std::move(copies));
    }
    for (size_t i = 0; i < images_.size(); ++i) {
      const JudgedImage& image = images_[i];
      if (!image.is_listed) continue;
      if (const std::optional<Flaw> flaw = image.flaw) {
        cleaning.dropped.at(static_cast<size_t>(*flaw))
            .push_back({image.record.path, *flaw, image.copy_of != nullptr ? image.copy_of->path : "", image.detail});
        continue;
      }
      cleaning.kept.push_back(image.record.path);
      cleaning.held_out += splits[i] > Split::train ? 1U : 0U;
    }
    return cleaning;
  }

 private:
  bool drops(Flaw flaw) const { return !rules_.tolerated.contains(flaw); }

  static std::vector<std::string_view> paths_of(const Copies& images) {
    std::vector<std::string_view> paths;
    for (const JudgedImage* const image : images) paths.emplace_back(image->record.path);
    return paths;
  }

  std::optional<Flaw> own_flaw(const ManifestRow& row) const {
    if (row.status != UnitStatus::used) return drops(Flaw::damaged) ? std::optional(Flaw::damaged) : std::nullopt;
    if (row.reason == blank_reason && drops(Flaw::blank)) return Flaw::blank;
    if (std::min(row.width, row.height) < rules_.min_side && drops(Flaw::small)) return Flaw::small;
    return row.mode.starts_with("gray") && drops(Flaw::gray) ? std::optional(Flaw::gray) : std::nullopt;
  }

  /// Takes a set of duplicates. It is a chain, so an image goes only for one that it is itself a copy of.
  void thin_out(Copies copies) const {
    std::ranges::stable_sort(copies, is_better_copy, &JudgedImage::record);
    const std::vector<std::optional<Split>> splits = crossed_splits(paths_of(copies));
    Originals held_out;
    for (size_t i = 0; i < copies.size(); ++i) {
      if (splits[i] > Split::train && drops(Flaw::leaked)) held_out.add({&copies[i]->record, 1});
    }
    std::map<Split, Originals> kept;
    for (size_t i = 0; i < copies.size(); ++i) {
      JudgedImage& image = *copies[i];
      if (image.flaw || !image.is_listed) continue;
      const ScaledRecord scaled{&image.record, 1};
      const auto leak = splits[i] == Split::train ? held_out.find(scaled) : std::nullopt;
      Originals& own = kept[splits[i].value_or(Split::train)];
      if (leak && (leak->is_exact || drops(Flaw::near))) {
        image.flaw = Flaw::leaked;
        image.copy_of = leak->original;
      } else if (const auto copy = own.find(scaled); copy && drops(flaw_of(*copy))) {
        image.flaw = flaw_of(*copy);
        image.copy_of = copy->original;
      } else {
        own.add(scaled);
      }
    }
  }

  static Flaw flaw_of(const Originals::Match& copy) { return copy.is_exact ? Flaw::duplicate : Flaw::near; }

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

}  // namespace pixstat::inline manifest
