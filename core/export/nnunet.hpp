#pragma once

#include "core/base/json.hpp"
#include "pixstat/export.hpp"

/// The foreground intensity properties in nnU-Net's dataset_fingerprint.json. They need a document with value counts.
namespace pixstat::inline exporting {

/// That key alone.
Export write_nnunet(const Normalization& normalization);
/// Returns warnings. Throws BadFile if it is not a fingerprint with the dataset's number of channels.
std::vector<std::string> update_nnunet(const Normalization& normalization, Json& fingerprint);

}  // namespace pixstat::inline exporting
