#pragma once

#include "core/document/state.hpp"

/// What --classes adds to a document.
namespace pixstat::inline document {

/// The warning that some labels have no classes, with the cause.
inline constexpr std::string_view no_classes_kind = "no_classes";
/// The warning that a value which is counted as a class is probably none.
inline constexpr std::string_view doubtful_classes_kind = "doubtful_classes";

/// Gives each series of labels its classes, and returns the warnings. Where there is no such series, those that are
/// counted take its place if they look like labels. `document.series` must have all series. Throws Error if none has
/// classes, unless it `is_part`.
std::vector<Warning> add_classes(Document& document, const State& state, bool is_part);

/// The series with classes that --input has chosen, or else the only one that is neither colours nor instances beside
/// plain labels. Throws Error.
const Series& chosen_labels(const Document& document);

/// "3" or "[128, 64, 128]".
std::string class_value_text(const std::vector<int64_t>& value);
/// "3 (car), 7 (bus)".
std::string list_of_classes(const std::vector<LabelClass>& classes);

/// Whether the options make values that lie between those of the classes.
bool blends_labels(const Options& options);
/// For a result whose own numbers are those of such values.
Warning blended_labels_warning();

}  // namespace pixstat::inline document
