#include "core/layout/roles.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/conventions/clips.hpp"
#include "core/layout/channel_tokens.hpp"
#include "core/layout/channels.hpp"
#include "core/layout/inputs.hpp"
#include "core/layout/label_sorts.hpp"
#include "core/layout/names.hpp"
#include "core/layout/split_finder.hpp"
#include "core/layout/variables.hpp"

namespace pixstat::inline layout {
namespace {

using Cells = std::vector<Cell*>;

template <class Test>
Cells cells_where(std::vector<Cell>& cells, Test test) {
  Cells some;
  for (Cell& cell : cells) {
    if (test(cell)) some.push_back(&cell);
  }
  return some;
}

Families all_but(const Families& all, const Families& some) {
  const std::set left_out(some.begin(), some.end());
  Families others;
  std::ranges::copy_if(all, std::back_inserter(others), [&](PathFamily* family) { return !left_out.contains(family); });
  return others;
}

/// Gives out the names, and tells each cell what it is part of.
class Assigner {
 public:
  Assigner(const Families& all, const Families& counted, const LayoutHints& hints)
      : all_(all), counted_(counted), hints_(hints) {}

  void assign_inputs(const std::vector<FoundInput>& inputs) {
    Words input_names;
    for (const FoundInput& input : inputs) {
      const bool is_lone = inputs.size() == 1;
      const std::string name = unused_name(is_lone ? std::string(lone_input) : name_of_input(input), input_names);
      const Role role = input.has_channel_files ? Role::channel : Role::images;
      for (const FoundSeries* const series : input.series) {
        const bool is_whole = input.series.size() == 1 && role == Role::images;
        const std::string own = unused_name(is_whole ? name : name_of_series(*series, input), series_names_);
        const std::string channel = series->token.empty() ? own : channel_name(series->token, hints_);
        assign(series->families, {name, 0, role, own, role == Role::channel ? channel : ""});
      }
    }
  }

  void assign_left_out(Pairer& pairer) {
    std::map<std::tuple<Role, std::string, std::string, bool>, Families> series;
    for (PathFamily* const family : all_but(all_, counted_)) {
      const bool is_gray = family->is_gray() && family->role != Role::labels;
      series[{family->role, family->marker, family->header, is_gray}].push_back(family);
    }
    for (const auto& [key, families] : series) {
      const Role role = std::get<Role>(key);
      for (const Families& sort :
           role == Role::labels ? sorts_of_labels(families, counted_, pairer) : std::vector<Families>(1, families))
        assign(sort, {.role = role, .series = unused_name(name_of_left_out(sort, role), series_names_)});
    }
  }

 private:
  bool is_only_series_of_variable(const Families& own) const {
    const std::string& name = own[0]->header;
    return variable_in(*own[0]) != nullptr && std::ranges::count(own, name, &PathFamily::header) == std::ssize(own) &&
           std::ranges::count(counted_, name, &PathFamily::header) == std::ssize(own);
  }

  std::string name_of_left_out(const Families& families, Role role) const {
    const std::string name = name_among(families, all_but(all_, families));
    return name.size() < 2 || '.' + name == families[0]->shape.ending ? std::string(name_of(role)) : name;
  }

  std::string name_of_series(const FoundSeries& series, const FoundInput& input) const {
    if (!series.token.empty()) {
      Families rivals;
      std::ranges::copy_if(all_but(counted_, series.families), std::back_inserter(rivals),
                           [&](const PathFamily* other) { return other->channel == series.token; });
      const std::string product = rivals.empty() ? "" : name_among(series.families, rivals);
      return product + (product.empty() ? "" : "_") + channel_name(series.token, hints_);
    }
    if (is_only_series_of_variable(series.families)) return series.main().header;
    const Families others = all_but(input.has_channel_files ? families_in(input) : counted_, series.families);
    const std::string name = name_among(series.families, others);
    return name.empty() ? std::string(lone_input) : name;
  }

  std::string name_of_input(const FoundInput& input) const {
    const Families own = families_in(input);
    if (is_only_series_of_variable(own)) return own[0]->header;
    const TokenFamily field = family_of(input.series[0]->token);
    if (field == TokenFamily::radar) return "radar";
    if (field == TokenFamily::band && input.series[0]->role_words.empty()) return "optical";
    std::string name = name_among(own, all_but(counted_, own));
    if (!name.empty()) return name;
    if (const Variable* const variable = variable_in(*own[0]); variable != nullptr && input.has_channel_files)
      return fmt::format("grid_{}", fmt::join(variable->grid, "x"));
    if (input.has_channel_files) return "channels";
    name = name_of_series(*input.series[0], input);
    return input.series.size() == 2 ? name + '+' + name_of_series(*input.series[1], input) : name;
  }

  static Families families_in(const FoundInput& input) {
    Families all;
    for (const FoundSeries* const series : input.series)
      all.insert(all.end(), series->families.begin(), series->families.end());
    return all;
  }

  void assign(const Families& families, Assignment assignment) {
    assignment.order = order_++;

    for (const PathFamily* const family : families) {
      for (Cell* const cell : family->cells)
        std::tie(cell->placed.assignment, cell->placed.samples) = std::tie(assignment, family->samples);
    }
  }

  const Families& all_;
  const Families& counted_;
  const LayoutHints& hints_;
  Words series_names_;
  uint64_t order_ = 0;
};

/// Labels are the partners of one of a folder's series, but the folder is no part of any one's samples.
void share_role_folders(const Families& families) {
  std::map<std::vector<std::string>, SampleNamer> by_folder;
  for (const PathFamily* const family : families) by_folder[family->shape.folders].adopt_folders(family->samples);
  for (PathFamily* const family : families) family->samples.adopt_folders(by_folder[family->shape.folders]);
}

void infer_roles(const Cells& cells, const LayoutHints& hints) {
  confirm_channels(cells, hints);
  std::vector<PathFamily> families = families_of(cells);
  Families all;
  for (PathFamily& family : families) all.push_back(&family);
  Pairer pairer;
  find_strays_by_medium(all);
  RoleLevels levels = hints.finds_roles ? find_left_out(all, pairer, hints.is_part) : RoleLevels();
  Families counted;
  std::ranges::copy_if(all, std::back_inserter(counted), [](auto* family) { return family->role == Role::images; });
  if (!hints.forbids_channels) make_channels_of_variables(counted);
  const std::vector<FoundSeries> series =
      hints.finds_roles ? find_series(counted, pairer, std::move(levels)) : series_by_token(counted);
  const std::vector<FoundInput> inputs = find_inputs(series, pairer, hints);
  share_role_folders(counted);
  Assigner assigner(all, counted, hints);
  assigner.assign_inputs(inputs);
  assigner.assign_left_out(pairer);
}

/// A project file says which files belong together, but not how their samples are named.
void name_given_samples(const Cells& cells) {
  std::map<Assignment, SeriesEvidence> series;
  for (const Cell* const cell : cells) {
    if (cell->placed.assignment.role != Role::stray) series[cell->placed.assignment].merge(*cell->found->evidence);
  }
  std::map<Assignment, SampleNamer> namers;
  for (const auto& [assignment, own] : series) {
    for (const auto& [other, partner] : series) {
      if (other != assignment && (other.is_counted() || assignment.is_counted()))
        namers[assignment].set_apart(own, partner);
    }
  }
  for (Cell* const cell : cells) cell->placed.samples = namers[cell->placed.assignment];
}

void add_patterns(const Cells& cells) {
  std::map<Assignment, Cells> by_series;
  for (Cell* const cell : cells) by_series[cell->placed.assignment].push_back(cell);
  for (const auto& [assignment, own] : by_series) {
    Cells others;
    std::ranges::copy_if(cells, std::back_inserter(others),
                         [&one = assignment](const Cell* cell) { return cell->placed.assignment != one; });
    const std::vector<std::string> patterns = patterns_of(own, others);
    for (Cell* const cell : own) cell->placed.patterns = patterns;
  }
}

/// Names the clips that were left out among images, or the images among clips.
std::optional<Warning> stray_warning(const Cells& cells) {
  const auto is_clip = [](const Cell* cell) { return is_marker_of_clips(cell->key->marker); };
  const auto counted = std::ranges::find_if(cells, [](auto* cell) { return cell->placed.assignment.is_counted(); });
  SeriesEvidence strays;
  uint64_t others = 0;
  std::map<std::string, uint64_t> names;
  for (const Cell* const cell : cells) {
    const Assignment& assignment = cell->placed.assignment;
    if (assignment.is_counted()) others += cell->files();
    if (assignment.role != Role::stray || counted == cells.end() || is_clip(cell) == is_clip(*counted)) continue;
    strays.merge(*cell->found->evidence);
    names[assignment.series] += may_mark_labels(cell->key->marker) ? 0 : cell->files();
  }
  if (strays.files == 0) return std::nullopt;
  const std::string noun = is_clip(*counted) ? "image" : "clip";
  const std::string& first = std::ranges::min_element(strays.examples.values(), {}, &Example::path)->path;
  const bool is_one = strays.files == 1;
  const std::string& name = std::ranges::max_element(names, {}, [](auto& entry) { return entry.second; })->first;
  return Warning{"stray_" + noun + 's',
                 fmt::format("{}{}: {} among {} {} left out", printable(first),
                             is_one ? "" : fmt::format(" and {} more", with_commas(strays.files - 1)),
                             count_of(strays.files, noun), count_of(others, is_clip(*counted) ? "clip" : "image"),
                             is_one ? "was" : "were"),
                 {{{{"input", name}}, "with the " + noun + "s instead"}}};
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 6> names{"images", "channel", "labels", "depth", "auxiliary", "stray"};
  return names.at(static_cast<size_t>(role));
}

DatasetLayout decide_layout(const std::map<SeriesKey, Findings>& found, const LayoutHints& hints) {
  std::vector<Cell> cells;
  cells.reserve(found.size());
  for (const auto& [key, findings] : found) {
    const Placement given{key.given.assignment.value_or(Assignment()), key.given.split.value_or(SplitPlace())};
    cells.push_back({&key, &findings, TemplateParts(key.shape), key.channel, {given}});
  }
  name_variables(cells);
  const auto has_paths = [](const Cell& cell) { return !cell.found->evidence->examples.values().empty(); };
  const Cells with_paths = cells_where(cells, has_paths);
  const Cells open = cells_where(cells, [&](auto& cell) { return has_paths(cell) && !cell.key->given.assignment; });

  find_splits(with_paths);
  if (!open.empty()) infer_roles(open, hints);
  if (open.size() < with_paths.size()) name_given_samples(with_paths);
  choose_default_split(cells_where(cells, [](const Cell& cell) { return cell.files() > 0; }), hints);
  add_patterns(with_paths);
  DatasetLayout layout;
  if (const auto warning = stray_warning(open)) layout.warnings.push_back(*warning);

  for (Cell& cell : cells) {
    // What is said of a skipped file goes with the series that has its word.
    const auto has_its_word = [&](const Cell* other) {
      return !other->placed.assignment.is_counted() && !cell.key->marker.empty() &&
             other->key->marker == cell.key->marker;
    };
    const auto owner = cell.files() == 0 ? std::ranges::find_if(with_paths, has_its_word) : with_paths.end();
    layout.placed[*cell.key] = owner != with_paths.end() ? (*owner)->placed : cell.placed;
  }
  return layout;
}

}  // namespace pixstat::inline layout
