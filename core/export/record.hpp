#pragma once

#include "core/export/normalization.hpp"

/// The numbers as JSON: read from a document or a record, and written as the record that docs/releases.md describes.
namespace pixstat::inline exporting {

/// Those of each of a record's inputs. Throws Error, which calls the text `what`.
std::vector<Normalization> read_inputs(std::string_view text, std::string_view what);

/// Those of the input of this name. An empty name takes the only or the chosen one, and so does any name if the
/// inputs have none. Throws Error.
Normalization read_input(std::string_view text, std::string_view what, std::string_view name);

/// A record gives a document without a state. Throws Error.
Document document_or_record(std::string_view text, std::string_view what, std::string_view input = "");
Document document_of(const Normalization& numbers);

/// A record holds no path and no file's name. There must be an input, and the first has the weights' hash.
Json record_of(std::span<const Normalization> inputs);
Json record_of(const Normalization& normalization);

}  // namespace pixstat::inline exporting
