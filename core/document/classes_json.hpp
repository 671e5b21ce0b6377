#pragma once

#include "core/accumulate/class_counts.hpp"
#include "core/base/json.hpp"
#include "core/layout/legend.hpp"
#include "pixstat/document.hpp"

/// The JSON of classes. What is wrong is thrown as any std::exception.
namespace pixstat::inline document {

/// A number, or [r, g, b].
Json write_class_value(const ClassValue& value);

/// These add to a series, or to its JSON.
void write_classes(const Series& series, Json& json);
void read_classes(const Json& json, Series& series);

// These are parts of a state.
Json write_class_counts(const ClassCounts& counts);
ClassCounts read_class_counts(const Json& json);
Json write_legends(const Legends& legends);
Legends read_legends(const Json& json);

}  // namespace pixstat::inline document
