#include "core/layout/left_out.hpp"

#include <algorithm>

#include "core/base/path.hpp"
#include "core/conventions/clips.hpp"
#include "core/conventions/header_classes.hpp"
#include "core/conventions/own_labels.hpp"
#include "core/conventions/words.hpp"
#include "core/image/kind.hpp"
#include "core/layout/channel_tokens.hpp"
#include "core/layout/variables.hpp"

namespace pixstat::inline layout {
namespace {

/// This many families that have nothing in common but a counter are classes.
constexpr size_t many_classes = 3;

template <class Test>
Families those(const Families& families, Test test) {
  Families some;
  std::ranges::copy_if(families, std::back_inserter(some), [&](const PathFamily* family) { return test(*family); });
  return some;
}

bool counts(const PathFamily& family) {
  return family.role == Role::images;
}

bool is_satellite_band(const PathFamily& family) {
  const TokenFamily field = family_of(family.channel);
  return field == TokenFamily::band || field == TokenFamily::radar;
}

/// One of which nothing could be decoded goes by its name.
bool looks_like_labels(const PathFamily& family) {
  const auto is_indexed = [](const Look& look) { return look.appearance.is_indexed; };
  return family.is_flat() || std::ranges::all_of(family.evidence.looks.values(), is_indexed);
}

class Judge {
 public:
  Judge(const Families& families, Pairer& pairer, bool is_part) : all_(families), pairer_(pairer), is_part_(is_part) {}

  RoleLevels run() {
    give(Role::labels, &Judge::owner_by_header);
    give(Role::auxiliary, &Judge::owner_of_auxiliary_band);
    give(Role::depth, &Judge::owner_of_depth);
    give(Role::labels, &Judge::owner_by_word);
    give(Role::stray, &Judge::owner_of_preview);
    give(Role::labels, &Judge::owner_by_pairing);
    give(Role::auxiliary, &Judge::owner_of_extra_band);
    return levels_;
  }

 private:
  /// Gives the images that a family belongs to, or null if it has not that role.
  using Rule = PathFamily* (Judge::*)(const PathFamily& family);

  /// All are judged before any gets the role, so that their order does not matter.
  void give(Role role, Rule rule) {
    counted_ = those(all_, counts);
    std::vector<std::pair<PathFamily*, PathFamily*>> found;
    for (PathFamily* const family : counted_) {
      if (PathFamily* const owner = (this->*rule)(*family)) found.emplace_back(family, owner);
    }
    for (const auto& [family, owner] : found) {
      family->role = role;
      if (role == Role::stray) continue;
      make_partners(*family, *owner);
      if (pairer_.compare(*family, *owner).is_paired) levels_.insert(level_between(*family, *owner));
    }
  }

  /// The nearest that pairs with it, or else, unless it `must_pair`, the nearest.
  template <class Test>
  PathFamily* owner(const PathFamily& family, bool must_pair, Test may_own) {
    const Families near = nearest_families(family, those(counted_, may_own));
    const auto pairs = [&](const PathFamily* other) { return pairer_.compare(family, *other).is_paired; };
    if (const auto paired = std::ranges::find_if(near, pairs); paired != near.end()) return *paired;
    return near.empty() || (must_pair && !is_part_) ? nullptr : near.front();
  }

  /// Whether it lies beside `owner` and several other folders of its kind that pass the test, as a class does.
  template <class Test>
  bool is_one_of_classes(const PathFamily& family, const PathFamily& owner, Test is_class) {
    const std::string level = level_between(family, owner);
    const auto depth = static_cast<size_t>(std::ranges::count(level, '/') - 1);
    std::set<std::string_view> names;
    for (const PathFamily* const other : level.empty() ? Families() : nearest_families(family, counted_)) {
      if (gap_between(family.kind, other->kind) == KindGap::none && level_between(family, *other) == level &&
          is_class(*other))
        names.insert(other->shape.folders[depth]);
    }
    return names.size() >= many_classes && !has_image_word(owner.shape.folders[depth]);
  }

  /// Null where nothing but a counter makes it the partner of `owner`, and of several others.
  PathFamily* unless_a_class(const PathFamily& family, PathFamily* owner) {
    const auto shares_a_counter = [&](const PathFamily& other) {
      const Pairing pairing = pairer_.compare(family, other);
      return pairing.is_by_counter && !pairing.differs_after_sample && !may_mark_labels(other.marker);
    };
    return owner != nullptr && is_one_of_classes(family, *owner, shares_a_counter) ? nullptr : owner;
  }

  PathFamily* owner_by_header(const PathFamily& family) {
    const auto is_label = [](const PathFamily& one) {
      return one.header == segmentation_class || last_marker(one.marker) == own_labels_marker;
    };
    return is_label(family) ? owner(family, false, std::not_fn(is_label)) : nullptr;
  }

  /// A resampled band counts where the band itself is missing, as in a scan of the folder R20m.
  PathFamily* owner_of_auxiliary_band(const PathFamily& family) {
    const std::string_view word = last_marker(family.marker);
    if (word == resampled_marker) {
      return owner(family, false, [&](const PathFamily& other) {
        return other.channel == family.channel && !other.channel.empty() && other.marker == folder_of(family.marker);
      });
    }
    if (!is_auxiliary_marker(word)) return nullptr;
    if (PathFamily* const band = owner(
            family, false, [&](auto& other) { return is_satellite_band(other) && other.marker != family.marker; }))
      return band;
    return unless_a_class(family, owner(family, true, [](auto& other) { return other.marker.empty(); }));
  }

  PathFamily* owner_of_depth(const PathFamily& family) {
    if (!is_depth_marker(last_marker(family.marker))) return nullptr;
    const auto is_picture = [&](const PathFamily& other) {
      return other.marker != family.marker && !is_depth_marker(last_marker(other.marker)) && !other.is_flat();
    };
    // A depth camera has its own clock, so its names need not pair.
    const bool is_deep = !family.kind || (family.is_gray() && bytes_of(family.kind->type) > 1);
    if (!is_deep) return unless_a_class(family, owner(family, true, is_picture));
    const auto is_of_another_kind = [&](const PathFamily& other) {
      return is_picture(other) && gap_between(family.kind, other.kind) != KindGap::none;
    };
    PathFamily* const unlike = owner(family, false, is_of_another_kind);
    return unlike != nullptr ? unlike : owner(family, true, is_picture);
  }

  /// Handwriting and line drawings are flat too, so a class that is called "gt" needs images that are not.
  PathFamily* owner_by_word(const PathFamily& family) {
    if (!may_mark_labels(family.marker) || !looks_like_labels(family)) return nullptr;
    const auto may_own = [&](const PathFamily& other) {
      if (other.marker == family.marker) return false;
      if (!other.is_flat()) return !may_mark_labels(other.marker) || !looks_like_labels(other);
      return other.marker.size() < family.marker.size() &&
             has_image_word(other.evidence.examples.values().begin()->path);
    };
    PathFamily* const found = owner(family, family.evidence.looks.values().empty(), may_own);
    const auto is_drawing = [](const PathFamily& other) { return other.is_flat() && other.marker.empty(); };
    return found != nullptr && is_one_of_classes(family, *found, is_drawing) &&
                   gap_between(family.kind, found->kind) == KindGap::none
               ? nullptr
               : found;
  }

  PathFamily* owner_by_pairing(const PathFamily& family) {
    if (!family.is_flat() || !family.channel.empty() || is_measured(family)) return nullptr;
    const auto is_picture = [](const PathFamily& other) { return other.kind && other.flat_share() <= 0.5; };
    for (PathFamily* const other : nearest_families(family, those(counted_, is_picture))) {
      const Pairing pairing = pairer_.compare(family, *other);
      // Some classes of digits or letters are flat by chance, and others are nearly so.
      const bool is_weak = pairing.is_by_counter && !pairing.differs_after_sample;
      const bool fits =
          !pairing.has_other_shapes && other->flat_share() <= 0.25 && 3 * family.files() >= other->files();
      if (!pairing.is_paired || (is_weak && !fits)) continue;
      return unless_a_class(family, other);
    }
    return nullptr;
  }

  /// A class may be called "logo" or "thumb" too, but is then like the other classes.
  PathFamily* owner_of_preview(const PathFamily& family) {
    const auto is_preview = [](const PathFamily& one) {
      return one.header == preview_class || last_marker(one.marker) == preview_marker;
    };
    PathFamily* const other = is_preview(family) ? owner(family, false, std::not_fn(is_preview)) : nullptr;
    if (other == nullptr || family.header == preview_class || gap_between(family.kind, other->kind) == KindGap::other)
      return other;
    const Pairing pairing = pairer_.compare(family, *other);
    const bool is_copy = pairing.is_paired && (pairing.differs_after_sample || !pairing.is_by_counter ||
                                               pairer_.show_same_scenes(family, *other));
    return is_copy || family.shape.folders.size() < other->shape.folders.size() ? other : nullptr;
  }

  /// A satellite product has angles, distances and quality flags beside its bands.
  PathFamily* owner_of_extra_band(const PathFamily& family) {
    if (!family.channel.empty() || !family.kind) return nullptr;
    for (PathFamily* const band : nearest_families(family, those(counted_, is_satellite_band))) {
      const auto& folders = family.shape.folders;
      const bool is_in_scene = !folders.empty() && !band->shape.folders.empty() && folders[0] == band->shape.folders[0];
      const bool is_beside = band->files() == 1 ? family.files() <= 3 && is_in_scene
                                                : family.is_gray() && folders == band->shape.folders &&
                                                      pairer_.compare(family, *band).differs_after_sample;
      if (is_beside) return band;
    }
    return nullptr;
  }

  const Families& all_;
  Pairer& pairer_;
  bool is_part_;
  Families counted_;
  RoleLevels levels_;
};

}  // namespace

std::string level_between(const PathFamily& first, const PathFamily& second) {
  const auto [own, other] = std::ranges::mismatch(first.shape.folders, second.shape.folders);
  if (own == first.shape.folders.end() || other == second.shape.folders.end()) return "";
  std::string level = "/";
  for (auto folder = first.shape.folders.begin(); folder != own; ++folder) level.append(*folder).push_back('/');
  return level;
}

void find_strays_by_medium(const Families& families) {
  uint64_t clips = 0;
  uint64_t images = 0;
  bool has_cameras = false;
  for (const PathFamily* const family : families) {
    const bool is_label = may_mark_labels(family->marker) && looks_like_labels(*family);
    (is_marker_of_clips(family->marker) ? clips : images) += is_label ? 0 : family->files();
    has_cameras = has_cameras || family->marker == camera_marker;
  }
  for (PathFamily* const family : families) {
    if (clips + images > 0 && is_marker_of_clips(family->marker) != (clips > images || has_cameras))
      family->role = Role::stray;
  }
}

RoleLevels find_left_out(const Families& families, Pairer& pairer, bool is_part) {
  RoleLevels levels = Judge(families, pairer, is_part).run();
  levels.erase("");
  return levels;
}

}  // namespace pixstat::inline layout
