#pragma once

#include "core/release/statement.hpp"

/// Numbers that people have written out, in training code, YAML, JSON or a model card. Nothing is run, so numbers that
/// code computes or imports are not found.
namespace pixstat::inline release {

/// The key of a statement that is a call of Normalize.
inline constexpr std::string_view normalize_call = "Normalize";

bool may_hold_literals(std::string_view name);

/// `where` is the file's path in the release. Throws BadFile.
std::vector<Statement> literals_in(std::string text, const std::string& where);

}  // namespace pixstat::inline release
