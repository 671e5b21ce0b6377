#pragma once

#include "core/conventions/splits.hpp"

/// The columns by which a list or a table divides its rows. Letter case does not matter.
namespace pixstat::inline conventions {

/// How surely a heading stands over the names of splits, the surest first.
enum class SplitHeading { sure, possible, none };

SplitHeading split_heading_of(std::string_view heading);
/// For a cell such as "Training", "val_unseen" or "PrivateTest".
std::optional<Split> split_of_cell(std::string_view cell);
/// The split of the rows that are true under a heading such as "is_valid".
std::optional<Split> split_of_flag_heading(std::string_view heading);

/// Whether numbers under it are the folds of a cross-validation.
bool is_fold_heading(std::string_view heading);
/// Whether numbers under it stand for splits, as under CelebA's "partition".
bool is_split_code_heading(std::string_view heading);

}  // namespace pixstat::inline conventions
