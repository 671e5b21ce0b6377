#pragma once

#include "core/base/json.hpp"
#include "pixstat/export.hpp"

/// The statistics of the cameras in LeRobot's meta/stats.json. They need a whole document.
namespace pixstat::inline exporting {

/// Those keys alone.
Export write_lerobot(const Normalization& normalization);
/// Returns warnings. Throws BadFile if the file does not have the dataset's cameras.
std::vector<std::string> update_lerobot(const Normalization& normalization, Json& stats);

}  // namespace pixstat::inline exporting
