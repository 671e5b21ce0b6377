#include "core/document/audit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/path.hpp"
#include "core/base/smallest_values.hpp"
#include "core/checks/splits.hpp"
#include "core/document/choice.hpp"
#include "core/document/originals.hpp"
#include "core/document/state.hpp"

namespace pixstat::inline document {
namespace {

constexpr size_t max_named = 10;
constexpr size_t max_duplicate_sets = 100;
constexpr size_t max_size_cells = 200;

using Image = ScaledRecord;
using Images = std::vector<Image>;

/// The used images of the chosen input, or else of all inputs, in every split.
struct UsedImages {
  /// Each by path, so that nothing depends on the order in which they came.
  std::map<std::pair<std::string, std::string>, Images> by_series;
  /// By input and channel. These may be copies of each other.
  std::map<std::pair<std::string, std::string>, Images> by_part;
  /// By the first of some records that lie together.
  std::map<const ImageRecord*, std::optional<Split>> splits;

  explicit UsedImages(const Document& document) {
    const State& state = *document.state;
    for (const auto& [placement, tally] : *state.settled) {
      const Assignment& assignment = placement.assignment;
      if (document.input.empty() ? !assignment.is_counted() : !is_named(assignment, document.input, *state.settled))
        continue;
      const KindGroup kinds(joined_series(*state.settled, assignment, all_splits).totals.kinds,
                            options_of_input(state, document.options, assignment.input));
      for (const auto& [kind, records] : tally.totals.images) {
        if (!kinds.has(kind) || records.empty()) continue;
        splits[records.data()] = split_of_word(placement.split.name);
        Images& images = by_series[{assignment.input, assignment.series}];
        for (const ImageRecord& record : records) images.push_back({&record, kinds.scaled(kind, 1)});
        Images& part = by_part[{assignment.input, assignment.channel}];
        part.insert(part.end(), images.end() - std::ssize(records), images.end());
      }
    }
    for (auto* const all : {&by_series, &by_part}) {
      for (auto& [name, images] : *all) {
        std::sort(images.begin(), images.end(), [](const Image& a, const Image& b) {
          return std::tie(a.record->path, a.record->hash.value) < std::tie(b.record->path, b.record->hash.value);
        });
      }
    }
  }

  /// Sources that the user named have their splits only in their paths.
  std::vector<std::optional<Split>> splits_of(const Images& images, const std::vector<std::string_view>& paths) const {
    std::vector<std::optional<Split>> known;
    for (const Image& image : images) known.push_back(std::prev(splits.upper_bound(image.record))->second);
    return std::ranges::any_of(known, &std::optional<Split>::has_value) ? known : crossed_splits(paths);
  }

  /// The first of each series, then the second, and so on, since the values of two series cannot be compared.
  template <class Rank>
  std::vector<Audit::Named> ranked(Rank rank) const {
    std::multimap<size_t, Audit::Named> by_place;
    for (const auto& [name, images] : by_series) {
      size_t place = 0;
      for (Audit::Named& image : rank(images)) by_place.emplace(place++, std::move(image));
    }
    std::vector<Audit::Named> named;
    for (const auto& [place, image] : by_place) {
      if (named.size() < max_named) named.push_back(image);
    }
    return named;
  }
};

template <class Measure>
std::vector<double> spread_of(const Images& images, Measure measure) {
  std::vector<double> values;
  for (const Image& image : images) values.push_back(measure(*image.record));
  std::sort(values.begin(), values.end());
  std::vector<double> quantiles;
  for (const double share : Audit::shares) {
    const auto rank = static_cast<size_t>(std::ceil(static_cast<double>(values.size()) * share));
    if (!values.empty()) quantiles.push_back(values[std::max<size_t>(rank, 1) - 1]);
  }
  return quantiles;
}

/// By width, height and depth.
using SizeCounts = std::map<std::array<uint32_t, 3>, uint64_t>;

std::vector<Audit::Size> most_common(const SizeCounts& counts, size_t limit) {
  std::vector<Audit::Size> sizes;
  for (const auto& [size, images] : counts) sizes.push_back({size[0], size[1], images, size[2]});
  std::stable_sort(sizes.begin(), sizes.end(), [](const auto& a, const auto& b) { return a.images > b.images; });
  sizes.resize(std::min(sizes.size(), limit));
  return sizes;
}

void add_sizes(const Images& images, Audit& audit) {
  audit.widths = spread_of(images, [](const ImageRecord& image) { return image.width; });
  audit.heights = spread_of(images, [](const ImageRecord& image) { return image.height; });
  audit.aspect_ratios = spread_of(images, [](const ImageRecord& image) { return 1.0 * image.width / image.height; });
  Images volumes;
  std::ranges::copy_if(images, std::back_inserter(volumes),
                       [](const Image& image) { return image.record->slices > 0; });
  audit.depths = spread_of(volumes, [](const ImageRecord& image) { return image.slices; });
  SizeCounts counts;
  for (const Image& image : images) ++counts[{image.record->width, image.record->height, image.record->slices}];
  audit.distinct_sizes = counts.size();
  audit.common_sizes = most_common(counts, max_named);

  SizeCounts cells;
  for (const auto& [size, count] : counts) cells[{size[0], size[1]}] += count;
  for (double steps = 32; cells.size() > max_size_cells; steps /= 2) {  // In each doubling of a side.
    const auto rounded = [&](uint32_t side) {
      return static_cast<uint32_t>(std::llround(std::exp2(std::round(std::log2(side) * steps) / steps)));
    };
    cells.clear();
    for (const auto& [size, count] : counts) cells[{rounded(size[0]), rounded(size[1])}] += count;
  }
  audit.size_cells = most_common(cells, max_size_cells);
}

/// `sign` is 1 for those with the lowest values, and -1 for the highest.
template <class Measure>
std::vector<Audit::Named> extremes(const Images& images, double sign, Measure measure) {
  SmallestValues<std::pair<double, std::string_view>, max_named> best;
  for (const Image& image : images) {
    const double value = sign * measure(image);
    if (std::isfinite(value)) best.offer({value, image.record->path});
  }
  std::vector<Audit::Named> named;
  for (const auto& [value, path] : best.values()) named.push_back({std::string(path), sign * value});
  return named;
}

std::vector<Audit::Named> most_unusual(const Images& images) {
  std::array<double, std::tuple_size_v<decltype(ImageRecord::looks)>> means{};
  auto stds = means;
  for (size_t i = 0; i < means.size(); ++i) {
    // Plain Welford steps in double: these only rank, and binary128 would take seconds for millions.
    double count = 0;
    for (const Image& image : images) {
      const double step = image.look(i) - means.at(i);
      if (std::isnan(step)) continue;
      means.at(i) += step / ++count;
      stds.at(i) += step * (image.look(i) - means.at(i));
    }
    stds.at(i) = std::sqrt(stds.at(i) / count);
  }
  return extremes(images, -1, [&](const Image& image) {
    double furthest = std::isnan(image.look(0)) ? image.look(0) : 0;
    for (size_t i = 0; i < means.size(); ++i) {
      if (stds.at(i) > 0) furthest = std::max(furthest, std::abs(image.look(i) - means.at(i)) / stds.at(i));
    }
    return furthest;
  });
}

/// Those that are copies of a better one which is not surplus itself.
uint64_t surplus_among(Images members) {
  std::ranges::stable_sort(members,
                           [](const Image& a, const Image& b) { return is_better_copy(*a.record, *b.record); });
  Originals kept;
  uint64_t surplus = 0;
  for (const Image& image : members) kept.find(image) ? void(++surplus) : kept.add(image);
  return surplus;
}

/// The places of an image of each split that is itself a copy of one in a later split, and of that one.
std::set<size_t> copies_across(const Images& members, const std::vector<std::optional<Split>>& splits) {
  std::set<size_t> places;
  Originals later;
  for (const auto& [added, searched] : {std::pair(Split::test, Split::validation), {Split::validation, Split::train}}) {
    for (size_t i = 0; i < members.size(); ++i) {
      if (splits[i] == added) later.add(members[i]);
    }
    for (size_t i = 0; i < members.size(); ++i) {
      const auto match = splits[i] == searched ? later.find(members[i]) : std::nullopt;
      if (!match) continue;
      const auto original = std::ranges::find(members, match->original, &Image::record);
      places.insert({i, static_cast<size_t>(original - members.begin())});
      break;
    }
  }
  return places;
}

/// Copies across splits and one image of each folder are among the paths, so that the list shows why it crosses.
Audit::Copies copies_of(const Images& members, Sameness kind, const UsedImages& used) {
  std::vector<std::string_view> paths;
  for (const Image& image : members) paths.emplace_back(image.record->path);
  const std::vector<std::optional<Split>> splits = used.splits_of(members, paths);
  const std::set<size_t> leaked = copies_across(members, splits);
  std::set<size_t> shown = leaked;
  for (size_t i = 1; i < paths.size() && shown.size() < max_named / 2; ++i) {
    if (folder_of(paths[i]) != folder_of(paths[i - 1])) shown.insert(i);
  }
  for (size_t i = 0; i < paths.size() && shown.size() < max_named; ++i) shown.insert(i);
  std::vector<size_t> order(shown.begin(), shown.end());
  std::stable_partition(order.begin(), order.end(), [&](size_t index) { return leaked.contains(index); });
  Audit::Copies copies{paths.size(), kind, !leaked.empty(), cross_classes(paths)};
  for (const size_t index : order) {
    copies.paths.emplace_back(paths[index]);
    if (copies.across_splits)
      copies.splits.emplace_back(splits[index] ? split_names.at(static_cast<size_t>(*splits[index])) : "");
  }
  return copies;
}

void add_duplicates(const Images& images, const UsedImages& used, Audit& audit) {
  const auto keep_first = [&list = audit.duplicates] {
    std::sort(list.begin(), list.end(), [](const auto& a, const auto& b) {
      return std::tie(b.across_splits, b.across_classes, b.count, a.paths) <
             std::tie(a.across_splits, a.across_classes, a.count, b.paths);
    });
    list.resize(std::min(list.size(), max_duplicate_sets));
  };
  for (const DuplicateSet& set : find_duplicates(images)) {
    Images members;
    for (const uint32_t member : set.members) members.push_back(images[member]);
    const Audit::Copies& copies = audit.duplicates.emplace_back(copies_of(members, set.kind, used));
    ++audit.duplicate_sets;
    ++audit.sets_by_kind.at(static_cast<size_t>(set.kind));
    audit.surplus_images += surplus_among(std::move(members));
    audit.sets_across_splits += copies.across_splits ? 1U : 0U;
    audit.sets_across_classes += copies.across_classes ? 1U : 0U;
    if (audit.duplicates.size() == 10 * max_duplicate_sets) keep_first();
  }
  keep_first();
}

void add_blank(const Images& images, Audit& audit) {
  for (const Image& image : images) {
    if (image.record->is_blank() && ++audit.blank_images <= max_named) audit.first_blank.push_back(image.record->path);
  }
}

}  // namespace

void add_clipped(const Document& document, Audit& audit) {
  const KindGroup kinds(document);
  const bool has_ends = with_sample_type(kinds.kind().type, []<class T>(T) { return std::is_integral_v<T>; });
  for (size_t channel = 0; channel < document.channels.size(); ++channel) {
    Clipped all;
    for (const Kind member : kinds.members()) {
      const Clipped some =
          document.state->counted.totals.kinds.at(member).extras.clipped.at(KindGroup::channel_of(member, channel));
      all = {all.low + some.low, all.high + some.high};
    }
    const auto count = static_cast<double>(document.channels[channel].count);
    const auto share = [&](uint64_t clipped) {
      return has_ends && count > 0 ? std::optional(static_cast<double>(clipped) / count) : std::nullopt;
    };
    audit.clipped_low.push_back(share(all.low));
    audit.clipped_high.push_back(share(all.high));
  }
}

Audit audit_of(const Document& document) {
  const UsedImages used(document);
  Audit audit;
  Images all;
  for (const auto& [name, images] : used.by_part) {
    all.insert(all.end(), images.begin(), images.end());
    add_blank(images, audit);
    add_duplicates(images, used, audit);
  }
  add_sizes(all, audit);
  const auto by_look = [&](double sign, size_t look) {
    return used.ranked([&](const Images& images) {
      return extremes(images, sign, [&](const Image& image) { return image.look(look); });
    });
  };
  audit.darkest = by_look(1, 0);
  audit.brightest = by_look(-1, 0);
  audit.flattest = by_look(1, 1);
  audit.unusual = used.ranked(most_unusual);
  add_clipped(document, audit);
  return audit;
}

}  // namespace pixstat::inline document
