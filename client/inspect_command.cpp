#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/commands.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/release/verify.hpp"

namespace pixstat {
namespace {

constexpr std::string_view inspect_help = R"(Prints the normalization that a model's file or folder states.

Usage:
  pixstat inspect RELEASE

Example:
  pixstat inspect my-model/ --json
)";

Json json_of(const Statement& statement) {
  const auto stated = [](const Numbers& numbers) { return numbers.empty() ? Json() : Json(numbers); };
  Json json{{"mean", stated(statement.mean)},
            {"std", stated(statement.std)},
            {"scale", statement.scale ? json_number(*statement.scale) : Json()},
            {"applied", statement.applied},
            {"file", statement.where.empty() ? Json() : Json(statement.where)}};
  if (!statement.defaulted.empty()) json["defaults"] = statement.defaulted;
  if (statement.record) json["record"] = record_of(*statement.record);
  return json;
}

std::string text_of(const Statement& statement) {
  std::string text = printable(fmt::format("{} says {}", statement.where, statement.text())) + '\n';
  if (!statement.record) return text;
  const Normalization& record = *statement.record;
  if (record.images && record.fingerprint) {
    text +=
        fmt::format("  measured by pixstat on {}, {}\n", count_of(*record.images, "image"), record.fingerprint->text());
  }
  if (record.baked) text += "  baked into the model: give it the values as stored, and do not normalize them\n";
  return text;
}

}  // namespace

int inspect_command(Arguments arguments) {
  bool as_json = false;
  const auto operands = parse_command(arguments, inspect_help, {{"json", "", "print JSON", store(as_json)}});
  if (!operands) return 0;
  if (operands->size() != 1) throw Error(Failure::usage, "usage: pixstat inspect RELEASE");
  const Release release = read_release(operands->front());
  const std::vector<Statement> statements = release.statements();
  print_warnings(release.warnings);
  if (as_json) {
    Json json = json_of(statements.empty() ? Statement{.applied = false} : statements.front());
    json["statements"] = Json::array();
    for (const Statement& statement : statements) json["statements"].push_back(json_of(statement));
    if (const auto steps = release.geometry())
      json["geometry"] = options_to_json({.preprocessing = *steps}, OptionScope::document);
    json["warnings"] = release.warnings;
    print_result(json_text(json));
    return 0;
  }
  for (const Statement& statement : statements) print_result(text_of(statement));
  if (const std::string flags = geometry_flags(release.geometry().value_or(Preprocessing())); !flags.empty())
    print_result(fmt::format("its loader resizes and crops as {} does\n", flags));
  if (statements.empty()) print_result(printable(operands->front()) + " states no mean and std\n");
  return 0;
}

}  // namespace pixstat
