#pragma once

#include "core/base/json.hpp"
#include "pixstat/export.hpp"

/// The targets that a template cannot write.
namespace pixstat::inline exporting {

Export write_pytorch(const Normalization& dataset);
Export write_metrics(const Normalization& normalization);
Export write_stac_mlm(const Normalization& normalization);

/// The statistics of the cameras in LeRobot's meta/stats.json, and no other keys. They need a whole document.
Export write_lerobot(const Normalization& normalization);
/// Returns warnings. Throws BadFile if the file does not have the dataset's cameras.
std::vector<std::string> update_lerobot(const Normalization& normalization, Json& stats);

/// The foreground intensities in nnU-Net's dataset_fingerprint.json, and no other key. They need value counts.
Export write_nnunet(const Normalization& normalization);
/// Returns warnings. Throws BadFile if it is not a fingerprint with the dataset's number of channels.
std::vector<std::string> update_nnunet(const Normalization& normalization, Json& fingerprint);

/// Inverse-frequency and median-frequency weights. They need a whole document with classes.
Export write_class_weights(const Normalization& normalization);

/// The Markdown table of the channels, in the document's units.
std::string markdown_table(const Normalization& normalization);
/// A sentence on where the numbers came from.
std::string markdown_origin(const Normalization& normalization);

}  // namespace pixstat::inline exporting
