#pragma once

#include <span>

#include "core/manifest/manifest.hpp"

namespace pixstat::inline manifest {

/// One of a manifest's columns, other than the means and the stds. An empty cell is null in JSON.
struct ManifestColumn {
  std::string_view name;
  bool is_number;
  std::string (*get)(const ManifestRow& row);
  /// Takes a cell that is not empty. Throws std::invalid_argument.
  void (*set)(ManifestRow& row, std::string_view text);
};

/// The first is the path.
std::span<const ManifestColumn> manifest_columns();

}  // namespace pixstat::inline manifest
