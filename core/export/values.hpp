#pragma once

#include <string>
#include <vector>

#include "pixstat/export.hpp"

/// What happened to values between their files and the statistics: a file's slope and intercept, --clip and --scale.
namespace pixstat::inline exporting {

/// For physical values of this type. A slope or an intercept makes them float64, so the other types are as stored.
bool is_rescaled(SampleType type, const Options& options);
bool is_rescaled(const Document& document);

/// "clipped to [-160, 240]".
std::string clipped_to(const ClipRange& clip);
/// What follows "Values are": "uint8 / 255", or "int16, in physical units, clipped to [-160, 240]".
std::string describe_values(const Document& document);
/// What a target takes: "uint8 values divided by 255".
std::string describe_input(const Normalization& normalization, double divisor);

/// A warning for each step that the target would not repeat. The default target takes values as they are stored.
std::vector<std::string> value_warnings(const Normalization& normalization, const Target& target = {});

}  // namespace pixstat::inline exporting
