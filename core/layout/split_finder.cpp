#include "core/layout/split_finder.hpp"

#include <algorithm>

#include "core/conventions/splits.hpp"

namespace pixstat::inline layout {
namespace {

/// Where a cell's path is at one depth. Names come after the deepest folder.
struct Level {
  Cell* cell;
  std::string parent;
  std::string name;
  std::optional<SplitName> split;
  /// The parent with any archive that `unpacked_folders` leaves out.
  std::string real_parent;
};

std::string path_of(const std::vector<std::string>& folders, size_t depth) {
  std::string path;
  for (size_t i = 0; i < std::min(depth, folders.size()); ++i) path.append(folders[i]).push_back('/');
  return path;
}

/// Which of a cell's folders make its path. An archive is none where its top folder also lies beside it, as after
/// unpacking a part of it. `all` has the paths of all cells' folders.
std::vector<size_t> unpacked_folders(const std::vector<std::string>& folders, const std::set<std::string>& all) {
  std::vector<size_t> kept;
  for (size_t i = 0; i < folders.size(); ++i) {
    const bool is_unpacked = i + 1 < folders.size() && has_container_ending(folders[i]) && !split_of_name(folders[i]) &&
                             all.contains(path_of(folders, i) + folders[i + 1] + '/');
    if (!is_unpacked) kept.push_back(i);
  }
  return kept;
}

bool is_among_many(const Level& level) {
  return level.name.starts_with(any_name);
}

/// Names for two splits that are otherwise the same, and are not just two of many classes.
bool has_split_siblings(const std::vector<const Level*>& siblings) {
  std::set<std::string_view> names;
  std::set<std::string_view> split_names;
  std::map<std::string, std::set<Split>> families;
  for (const Level* const level : siblings) {
    names.insert(level->name);
    if (!level->split || is_among_many(*level)) continue;
    split_names.insert(level->name);
    families[level->split->family].insert(level->split->split);
  }
  return 4 * split_names.size() >= names.size() &&
         std::ranges::any_of(families, [](const auto& family) { return family.second.size() > 1; });
}

/// Nearly all files have a word for a split here, in names that are more than bullet_train and test_tube.
bool is_level_of_splits(const std::vector<Level>& levels) {
  uint64_t files = 0;
  uint64_t in_splits = 0;
  std::set<Split> splits;
  std::map<std::string, std::set<Split>> families;
  for (const Level& level : levels) {
    files += level.cell->files();
    if (!level.split) continue;
    in_splits += level.cell->files();
    splits.insert(level.split->split);
    families[level.split->family].insert(level.split->split);
  }
  const auto is_telling = [](const auto& family) { return family.first.empty() || family.second.size() > 1; };
  return splits.size() > 1 && 5 * in_splits >= 4 * files && std::ranges::any_of(families, is_telling);
}

/// The levels that are splits.
std::vector<const Level*> splits_among(const std::vector<Level>& levels) {
  std::map<std::string_view, std::vector<const Level*>> by_parent;
  for (const Level& level : levels) by_parent[level.parent].push_back(&level);
  const bool takes_all = is_level_of_splits(levels);
  std::set<std::string> families;
  for (const auto& [parent, siblings] : by_parent) {
    if (!takes_all && !has_split_siblings(siblings)) continue;
    for (const Level* const level : siblings) {
      if (level->split) families.insert(level->split->family);
    }
  }
  // One part of a dataset may have only some of the splits.
  std::vector<const Level*> found;
  for (const Level& level : levels) {
    if (level.split && families.contains(level.split->family)) found.push_back(&level);
  }
  return found;
}

/// Of the cells that have no split yet.
std::vector<Level> levels_at(size_t depth, bool is_name, const std::vector<Cell*>& cells,
                             const std::set<std::string>& all_folders) {
  std::vector<Level> levels;
  for (Cell* const cell : cells) {
    const TemplateParts& shape = cell->shape;
    const std::vector<size_t> kept = unpacked_folders(shape.folders, all_folders);
    if (cell->key->given.split || !cell->placed.split.name.empty() || (!is_name && depth >= kept.size())) continue;
    std::string parent;
    for (size_t i = 0; i < std::min(depth, kept.size()); ++i) parent += shape.folders[kept[i]] + '/';
    const std::string& name = is_name ? shape.name : shape.folders[kept[depth]];
    levels.push_back({cell, parent, name, split_of_name(name), path_of(shape.folders, is_name ? depth : kept[depth])});
  }
  return levels;
}

bool has_row_split(const std::vector<Cell*>& cells, bool RowSplit::*flag) {
  return std::ranges::any_of(cells, [&](const Cell* cell) { return cell->key->given.row_split.*flag; });
}

/// A list lies outside all paths, and so decides. A table's column lies inside its path, and divides only the training
/// split further: every row of test.parquet may say that it is not for validation.
void apply_row_splits(const std::vector<Cell*>& cells) {
  const bool list_decides = has_row_split(cells, &RowSplit::is_listed);
  for (Cell* const cell : cells) {
    const Given& given = cell->key->given;
    Placed& placed = cell->placed;
    if (given.split && !given.split->name.empty()) continue;
    const bool is_open = placed.split.name.empty() || placed.split.name == split_names.front();
    if (!list_decides && (!is_open || given.row_split.name.empty())) continue;
    placed.split.name = given.row_split.name;
    placed.split_pattern.clear();
  }
}

}  // namespace

void find_splits(const std::vector<Cell*>& cells) {
  size_t name_depth = 0;
  for (const Cell* const cell : cells) name_depth = std::max(name_depth, cell->shape.folders.size());
  std::set<std::string> all_folders;
  for (const Cell* const cell : cells) {
    for (size_t depth = 1; depth <= cell->shape.folders.size(); ++depth)
      all_folders.insert(path_of(cell->shape.folders, depth));
  }

  for (size_t depth = 0; depth <= name_depth; ++depth) {
    const bool is_name = depth == name_depth;
    const std::vector<Level> levels = levels_at(depth, is_name, cells, all_folders);
    for (const Level* const level : splits_among(levels)) {
      Placed& placed = level->cell->placed;
      placed.split.name = split_names.at(static_cast<size_t>(level->split->split));
      placed.split_pattern =
          glob_of_template(level->real_parent + level->name + (is_name ? level->cell->shape.ending : "/*"));
    }
  }
  apply_row_splits(cells);
}

void choose_default_split(const std::vector<Cell*>& cells, const LayoutHints& hints) {
  // A list with a column of splits names the whole dataset, and not a choice from it.
  const bool takes_all = !hints.finds_roles || has_row_split(cells, &RowSplit::is_named) ||
                         (hints.takes_all_splits && !has_row_split(cells, &RowSplit::is_listed));
  const std::string_view train = split_names.front();
  const auto owner = [](const Cell* cell) {
    const Assignment& assignment = cell->placed.assignment;
    return assignment.is_counted() ? assignment.input : '/' + assignment.series;
  };
  std::set<std::string> with_splits;
  bool has_training = false;
  for (const Cell* const cell : cells) {
    if (!cell->placed.split.name.empty()) with_splits.insert(owner(cell));
    has_training = has_training || (cell->placed.split.name == train && cell->placed.assignment.is_counted());
  }
  for (Cell* const cell : cells) {
    // An earlier result has decided this, and a project file has not.
    if (cell->key->shape.empty()) continue;
    SplitPlace& split = cell->placed.split;
    split.is_default = takes_all || !has_training || split.name == train || !with_splits.contains(owner(cell));
  }
}

}  // namespace pixstat::inline layout
