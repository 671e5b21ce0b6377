#include "core/layout/pairing.hpp"

#include <algorithm>

#include "core/base/fingerprint.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/splits.hpp"
#include "core/conventions/words.hpp"
#include "core/layout/scenes.hpp"

namespace pixstat::inline layout {
namespace {

using Ids = Pairer::Ids;
using Sample = Pairer::Sample;

/// Hashes of names lie above it.
constexpr uint64_t name_bit = uint64_t{1} << 63;
constexpr size_t max_tried_families = 24;

struct Id {
  uint64_t value;
  size_t end;
};

/// All in the path that the family's template leaves open.
std::vector<Id> ids_in(std::string_view path, const std::set<std::string_view>& literal, std::string_view channel) {
  std::vector<Id> ids;
  std::string_view rest = path.substr(0, path.size() - ending_of(name_in(path)).size());
  const auto add = [&](std::string_view text) {
    const uint64_t value = parse_number<uint64_t>(text).value_or(hash_of_path(text) | name_bit);
    ids.push_back({value, static_cast<size_t>(text.end() - path.begin())});
  };
  for (std::string_view piece; !(piece = next_piece(rest)).empty();) {
    if (is_code(piece) && lower_case(piece).ends_with(lower_case(channel))) piece.remove_suffix(channel.size());
    if (is_code(piece)) add(std::exchange(piece, {}));
    for (std::string_view run; !(run = next_run(piece)).empty();) {
      if (is_number(run) || (!literal.contains(run) && !split_of_name(run))) add(run);
    }
  }
  return ids;
}

/// The places that have one value in all lists. Where their lengths differ, only the first places can be compared.
std::vector<bool> constant_places(const std::vector<std::vector<Id>>& lists) {
  const std::vector<Id>& first = lists.front();
  const bool have_one_size = std::ranges::all_of(lists, [&](auto& ids) { return ids.size() == first.size(); });
  std::vector<bool> is_constant;
  for (size_t i = 0; i < first.size() && (have_one_size || i == 0 || is_constant.back()); ++i) {
    is_constant.push_back(
        std::ranges::all_of(lists, [&](auto& ids) { return i < ids.size() && ids[i].value == first[i].value; }));
  }
  return is_constant;
}

/// Counters are dense, and two of them form a grid. Hashes, times and serial numbers are neither.
bool are_counters(const std::vector<Sample>& samples, uint64_t files) {
  std::vector<std::set<uint64_t>> places;
  bool repeats = true;
  for (const Sample& sample : samples) {
    places.resize(std::max(places.size(), sample.ids.size()));
    for (size_t i = 0; i < sample.ids.size(); ++i) places[i].insert(sample.ids[i]);
    repeats = repeats && std::ranges::count(sample.ids, sample.ids.empty() ? 0 : sample.ids[0]) > 1;
  }
  const auto is_sparse = [&](const std::set<uint64_t>& values) {
    return *values.rbegin() >= name_bit || *values.rbegin() - *values.begin() > std::max<uint64_t>(100 * files, 10'000);
  };
  const auto is_unique = [&](const auto& values) { return values.size() == files && files >= 4; };
  return std::ranges::none_of(places, is_sparse) && (repeats || std::ranges::count_if(places, is_unique) < 2);
}

/// Whether numbered files of one name show one picture, whichever folder they are in. Such folders are no samples.
bool are_copies_in_folders(const SeriesEvidence& evidence) {
  std::map<std::string_view, const Appearance*> by_name;
  for (const Look& look : evidence.looks.values()) {
    const std::string_view name = name_in(look.path);
    const Appearance& first = *by_name.try_emplace(name, &look.appearance).first->second;
    const bool is_numbered = std::ranges::any_of(name.substr(0, name.size() - ending_of(name).size()), is_digit);
    if (!is_numbered || first.is_flat || first.thumbnail != look.appearance.thumbnail) return false;
  }
  return !by_name.empty() && 2 * by_name.size() <= evidence.looks.values().size();
}

bool one_begins_other(const Ids& first, const Ids& second) {
  const size_t size = std::min(first.size(), second.size());
  return size > 0 && std::equal(first.begin(), first.begin() + static_cast<ptrdiff_t>(size), second.begin());
}

bool are_one_sample(const Sample& first, const Sample& second) {
  return one_begins_other(first.ids, second.ids) || one_begins_other(first.name_ids, second.name_ids);
}

/// Of several, the one in the same split and folders.
const Sample* partner_of(const Sample& sample, const std::vector<Sample>& others, bool needs_look) {
  const auto fit = [&](const Sample& other) {
    const auto own = split_of_path(sample.path);
    const auto theirs = split_of_path(other.path);
    return std::pair((own ? own->split : Split::train) == (theirs ? theirs->split : Split::train),
                     one_begins_other(sample.ids, other.ids));
  };
  const Sample* best = nullptr;
  for (const Sample& other : others) {
    if ((needs_look && other.look == nullptr) || !are_one_sample(sample, other)) continue;
    if (best == nullptr || (needs_look && fit(other) > fit(*best))) best = &other;
  }
  return best;
}

std::vector<LookPair> paired_looks(const Pairer::Samples& first, const Pairer::Samples& second) {
  std::vector<LookPair> pairs;
  for (const Sample& sample : first.all) {
    const Sample* const partner = sample.look != nullptr ? partner_of(sample, second.all, true) : nullptr;
    if (partner != nullptr && std::ranges::count(pairs, partner->look, &LookPair::second) == 0)
      pairs.emplace_back(sample.look, partner->look);
  }
  return pairs;
}

/// Where there are more files than examples, the two may have few examples in common.
bool is_enough(size_t matched, size_t first, size_t second, bool is_cut) {
  return matched > 0 && (2 * matched >= std::min(first, second) || (is_cut && matched >= 3));
}

bool has_more_files(const PathFamily& first, const PathFamily& second) {
  return first.evidence.examples.is_full() || second.evidence.examples.is_full();
}

}  // namespace

const Pairer::Samples& Pairer::samples_of(const PathFamily& family) {
  const auto [entry, is_new] = samples_.try_emplace(&family);
  Samples& samples = entry->second;
  if (!is_new) return samples;

  const std::string shape = family.shape.text();
  std::set<std::string_view> literal;
  std::string_view rest = shape;
  for (std::string_view run; !(run = next_run(rest)).empty();) literal.insert(run);
  std::map<std::string_view, const Look*> paths;
  for (const Example& example : family.evidence.examples.values()) paths[example.path] = nullptr;
  for (const Look& look : family.evidence.looks.values()) paths[look.path] = &look;
  std::vector<std::vector<Id>> lists;
  lists.reserve(paths.size());
  for (const auto& [path, look] : paths) lists.push_back(ids_in(path, literal, family.channel));

  const std::vector<bool> is_constant = constant_places(lists);
  const bool are_copies = are_copies_in_folders(family.evidence);
  for (const auto& [path, look] : paths) {
    Sample& sample = samples.all.emplace_back(Sample{.path = path, .look = look});
    const std::vector<Id>& ids = lists[samples.all.size() - 1];
    bool name_varies = false;
    for (size_t i = 0; i < ids.size(); ++i) {
      const bool is_in_name = ids[i].end > folder_of(path).size();
      if (is_in_name) sample.name_ids.push_back(ids[i].value);
      if ((i < is_constant.size() && is_constant[i]) || (are_copies && !is_in_name)) continue;
      if (sample.ids.empty()) sample.first_end = ids[i].end;
      sample.ids.push_back(ids[i].value);
      name_varies = name_varies || is_in_name;
    }
    samples.any_ids.insert(sample.ids.begin(), sample.ids.end());
    if (!name_varies) sample.name_ids.clear();
    if (!sample.ids.empty()) samples.first_ids.insert(sample.ids[0]);
  }
  samples.are_counted = are_counters(samples.all, family.files());
  return samples;
}

bool Pairer::share_samples(const PathFamily& first, const PathFamily& second) {
  const std::set<uint64_t>& own = samples_of(first).any_ids;
  const std::set<uint64_t>& others = samples_of(second).any_ids;
  const auto shared = std::ranges::count_if(own, [&](uint64_t id) { return others.contains(id); });
  // Each file may have a GUID of its own.
  return is_enough(static_cast<size_t>(shared), samples_of(first).first_ids.size(), samples_of(second).first_ids.size(),
                   has_more_files(first, second));
}

Pairing Pairer::compare(const PathFamily& first, const PathFamily& second) {
  if (first.files() < second.files()) return compare(second, first);
  const Samples& own = samples_of(first);
  const Samples& others = samples_of(second);
  size_t matched = 0;
  size_t with_one_start = 0;
  for (const Sample& sample : own.all) {
    const std::string_view start = sample.path.substr(0, sample.first_end);
    const auto starts_so = [&](const Sample& other) { return other.path.substr(0, other.first_end) == start; };
    with_one_start += !start.empty() && std::ranges::any_of(others.all, starts_so) ? 1U : 0U;
    matched += partner_of(sample, others.all, false) != nullptr ? 1U : 0U;
  }
  const auto has_enough = [&](size_t count) {
    return is_enough(count, own.all.size(), others.all.size(), has_more_files(first, second));
  };
  // A sample's folder pairs a lone file with all else that is in it.
  const auto has_one_each = [](const Samples& some) { return some.first_ids.size() == some.all.size(); };
  Pairing pairing{.covers_larger = 3 * matched >= own.all.size() ||
                                   (has_enough(with_one_start) &&
                                    (3 * with_one_start >= own.all.size() || have_like_counts(first, second))),
                  .is_by_counter = own.are_counted && others.are_counted,
                  .differs_after_sample = has_enough(with_one_start)};
  pairing.is_paired =
      has_enough(matched) || (pairing.differs_after_sample && (has_one_each(own) || has_one_each(others)));
  if (!pairing.is_paired) return {};
  const std::vector<LookPair> pairs = paired_looks(own, others);
  pairing.has_other_shapes = 2 * static_cast<size_t>(std::ranges::count_if(pairs, has_other_shapes)) > pairs.size();
  return pairing;
}

bool Pairer::show_same_scenes(const PathFamily& first, const PathFamily& second) {
  return are_same_scenes(paired_looks(samples_of(first), samples_of(second)));
}

bool Pairer::has_enough_looks(const PathFamily& first, const PathFamily& second) {
  return paired_looks(samples_of(first), samples_of(second)).size() >= 4;
}

Families nearest_families(const PathFamily& family, const Families& others) {
  std::vector<std::pair<size_t, PathFamily*>> ranked;
  for (PathFamily* const other : others) {
    if (other == &family) continue;
    // Among many classes, the family's other kind of file must not be crowded out.
    const bool is_alike = gap_between(family.kind, other->kind) == KindGap::none;
    ranked.emplace_back(2 * count_differing_words(family, *other) + (is_alike ? 1 : 0), other);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  Families nearest;
  for (size_t i = 0; i < std::min(ranked.size(), max_tried_families); ++i) nearest.push_back(ranked[i].second);
  return nearest;
}

}  // namespace pixstat::inline layout
