#include "core/layout/series_finder.hpp"

#include <algorithm>

#include "core/conventions/words.hpp"
#include "core/image/kind.hpp"
#include "core/layout/channel_tokens.hpp"
#include "core/layout/variables.hpp"

namespace pixstat::inline layout {
namespace {

/// This many folders of one kind with the same numbers are classes, wherever they lie.
constexpr size_t many_look_alikes = 5;
/// Fewer files of another kind are odd files, and no series.
constexpr uint64_t least_files_apart = 3;

struct Link {
  PathFamily* first;
  PathFamily* second;
  Pairing pairing;
  Words words;
  bool is_parallel = false;
};

bool differ_in_name_after_sample(const TemplateParts& first, const TemplateParts& second) {
  const auto parts_of = [](std::string_view name) {
    const size_t sample = std::min(name.find_first_of("#*"), name.size());
    return std::pair(name.substr(0, sample), words_of_template(name.substr(sample)));
  };
  const auto [own, other] = std::pair(parts_of(first.name), parts_of(second.name));
  return own.first == other.first && own.second != other.second;
}

/// As the tiles of an image are named after it.
bool extends_name(const TemplateParts& first, const TemplateParts& second) {
  const auto& [shorter, longer] = std::minmax(first.name, second.name);
  return longer.starts_with(shorter) && longer.find(any_number, shorter.size()) != std::string::npos &&
         !words_of_template(shorter).empty();
}

class ParallelFinder {
 public:
  ParallelFinder(Pairer& pairer, RoleLevels levels) : pairer_(pairer), levels_(std::move(levels)) {}

  /// Each family's links to those that it is parallel to and that differ from it in nothing else.
  std::vector<Link> find(const Families& families) {
    for (PathFamily* const family : families) link(family, families);
    for (Link& link : links_) {
      link.is_parallel = link.is_parallel || is_parallel_by_names(link);
    }
    uint64_t largest = 0;
    for (const PathFamily* const family : families) largest = std::max(largest, family->files());
    for (const Link& link : simplest_links()) {
      const bool is_major = 4 * std::min(link.first->files(), link.second->files()) >= largest;
      if (is_major && !link.pairing.differs_after_sample) levels_.insert(level_between(*link.first, *link.second));
    }
    add_levels_of_sensors(families);
    levels_.erase("");
    for (Link& link : links_)
      link.is_parallel = link.is_parallel || levels_.contains(level_between(*link.first, *link.second));
    return simplest_links();
  }

 private:
  void link(PathFamily* family, const Families& families) {
    Families candidates;
    std::ranges::copy_if(families, std::back_inserter(candidates),
                         [&](const PathFamily* other) { return other->channel == family->channel; });
    for (PathFamily* const other : nearest_families(*family, candidates)) {
      Link link{family, other, pairer_.compare(*family, *other)};
      const KindGap gap = gap_between(family->kind, other->kind);
      if (!link.pairing.covers_larger) continue;
      link.words = differing_words(*family, *other);
      const bool shows_the_same = gap != KindGap::other && pairer_.show_same_scenes(*family, *other);
      // These are copies in another format, unless there are enough of them to see that they differ.
      const bool differs_in_ending = std::ranges::all_of(link.words, [](auto& word) { return word.starts_with('.'); });
      if (gap == KindGap::none && differs_in_ending && (shows_the_same || !pairer_.has_enough_looks(*family, *other)))
        continue;
      link.is_parallel = gap == KindGap::other || shows_the_same;
      const std::string level = level_between(*family, *other);
      if (!link.is_parallel && gap == KindGap::none && !level.empty()) ++look_alikes_[{family, level}];
      links_.push_back(std::move(link));
    }
  }

  /// Where radar lies beside optical bands, the other folders are sensors too.
  void add_levels_of_sensors(const Families& families) {
    const auto is_radar = [](const PathFamily* family) { return family_of(family->channel) == TokenFamily::radar; };
    const auto radar = std::ranges::find_if(families, is_radar);
    for (const PathFamily* const other : families) {
      if (radar != families.end() && !is_radar(other) && pairer_.compare(**radar, *other).is_paired)
        levels_.insert(level_between(**radar, *other));
    }
  }

  size_t look_alikes(const PathFamily* family, const Link& link) const {
    const auto found = look_alikes_.find({family, level_between(*link.first, *link.second)});
    return found == look_alikes_.end() ? 0 : found->second;
  }

  bool is_parallel_by_names(const Link& link) const {
    const TemplateParts& first = link.first->shape;
    const TemplateParts& second = link.second->shape;
    const size_t classes = std::max(look_alikes(link.first, link), look_alikes(link.second, link));
    if (classes >= many_look_alikes) return false;
    if (link.pairing.differs_after_sample || !link.pairing.is_by_counter || is_field(*link.first)) return true;
    if (differ_in_name_after_sample(first, second) || extends_name(first, second)) return true;
    if (std::ranges::any_of(link.words, is_modality_word, plain_word)) return classes < many_look_alikes - 1;
    // One class may be gray among others in colour.
    const bool is_beside = first.name == second.name || first.folders == second.folders;
    return gap_between(link.first->kind, link.second->kind) == KindGap::gray_and_color && is_beside && classes == 0 &&
           have_like_counts(*link.first, *link.second) && !link.pairing.has_other_shapes;
  }

  /// rgb/cat is parallel to nir/dog too, but that must not make a role of "cat".
  std::vector<Link> simplest_links() const {
    std::map<const PathFamily*, std::vector<const Link*>> by_family;
    for (const Link& link : links_) {
      if (link.is_parallel) by_family[link.first].push_back(&link);
    }
    std::vector<Link> simplest;
    for (const Link& link : links_) {
      const auto is_simpler = [&](const Link* other) {
        return other->words.size() < link.words.size() && std::ranges::includes(link.words, other->words);
      };
      if (link.is_parallel && std::ranges::none_of(by_family[link.first], is_simpler) &&
          std::ranges::none_of(by_family[link.second], is_simpler))
        simplest.push_back(link);
    }
    return simplest;
  }

  Pairer& pairer_;
  RoleLevels levels_;
  std::vector<Link> links_;
  /// How many families at a level have a family's kind and numbers, and other scenes.
  std::map<std::pair<const PathFamily*, std::string>, size_t> look_alikes_;
};

/// For two families that do not pair, among so many `files`.
bool is_unrelated(const PathFamily& family, const PathFamily& main, uint64_t files) {
  const KindGap gap = gap_between(family.kind, main.kind);
  const bool is_sibling = family.shape.folders.size() == main.shape.folders.size();
  const bool is_in_its_folder = family.shape.folders == main.shape.folders;
  if (family.files() < least_files_apart && (is_in_its_folder || 3 * family.files() <= files)) return false;
  if (gap == KindGap::none) {
    // Where only some have partners, those that are named in another way are no classes.
    return family.samples.has_partner() != main.samples.has_partner() && family.shape.ending != main.shape.ending &&
           count_differing_words(family, main) > 4 && !is_in_its_folder;
  }
  if (gap == KindGap::gray_and_color) return !is_sibling && family.is_flat() != main.is_flat();
  const auto is_picture = [](Kind kind) {
    return kind.family != Family::bands && !kind.physical && bytes_of(kind.type) <= 2;
  };
  // Files or a class of 16 bits are scaled to the others.
  const bool is_class = is_sibling && main.kind->type == SampleType::uint8 && family.shape.name == main.shape.name;
  return !((is_in_its_folder || is_class) && family.kind->channels == main.kind->channels && is_picture(*family.kind) &&
           is_picture(*main.kind));
}

/// Parts a series whose families are of kinds that do not go together.
void add_series(FoundSeries series, std::vector<FoundSeries>& all) {
  while (!series.families.empty()) {
    const PathFamily& main = series.main();
    const uint64_t files = series.files();
    FoundSeries rest{{}, series.role_words, series.token};
    std::erase_if(series.families, [&](PathFamily* family) {
      if (is_unrelated(*family, main, files)) rest.families.push_back(family);
      return !rest.families.empty() && rest.families.back() == family;
    });
    all.push_back(std::exchange(series, std::move(rest)));
  }
}

}  // namespace

uint64_t FoundSeries::files() const {
  uint64_t files = 0;
  for (const PathFamily* const family : families) files += family->files();
  return files;
}

PathFamily& FoundSeries::main() const {
  return **std::ranges::max_element(
      families, {}, [](const PathFamily* family) { return std::pair(family->kind.has_value(), family->files()); });
}

std::vector<FoundSeries> series_by_token(const Families& families) {
  std::map<std::pair<std::string, std::string>, Families> by_token;
  for (PathFamily* const family : families) by_token[{family->channel, family->header}].push_back(family);
  std::vector<FoundSeries> all;
  all.reserve(by_token.size());
  for (const auto& [names, some] : by_token) all.push_back({some, {}, names.first});
  return all;
}

std::vector<FoundSeries> find_series(const Families& families, Pairer& pairer, RoleLevels levels) {
  const std::vector<Link> links = ParallelFinder(pairer, std::move(levels)).find(families);
  Words role_words;
  for (const Link& link : links) {
    role_words.insert(link.words.begin(), link.words.end());
    make_partners(*link.first, *link.second);
  }

  std::map<std::tuple<std::string, std::string, Words>, FoundSeries> by_role;
  for (PathFamily* const family : families) {
    Words own;
    std::ranges::set_intersection(family->words, role_words, std::inserter(own, own.end()));
    FoundSeries& series = by_role[{family->header, family->channel, own}];
    series.families.push_back(family);
    series.role_words = own;
    series.token = family->channel;
  }
  std::vector<FoundSeries> all;
  for (auto& [role, series] : by_role) add_series(std::move(series), all);
  return all;
}

}  // namespace pixstat::inline layout
