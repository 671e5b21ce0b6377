#pragma once

#include "pixstat/export.hpp"

/// The targets that a template cannot write.
namespace pixstat::inline exporting {

Export write_pytorch(const Normalization& dataset);
Export write_metrics(const Normalization& normalization);
Export write_stac_mlm(const Normalization& normalization);

/// The Markdown table of the channels, in the document's units.
std::string markdown_table(const Normalization& normalization);
/// A sentence on where the numbers came from.
std::string markdown_origin(const Normalization& normalization);

}  // namespace pixstat::inline exporting
