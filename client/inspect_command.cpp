#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/dataset_lookup.hpp"
#include "client/front_end.hpp"
#include "core/base/text.hpp"
#include "core/export/geometry.hpp"
#include "core/export/record.hpp"
#include "core/options/preprocessing.hpp"
#include "core/release/feed.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view inspect_help =
    R"(Shows which input a model expects, and each mean and std that its files contain.

Usage:
  pixstat inspect RELEASE

Arguments:
{RELEASE}

Examples:
  pixstat inspect model.pth
  pixstat inspect my-model/ --json
  pixstat inspect my-model/ --server http://127.0.0.1:8470

It also reads training code, YAML and model cards. It never runs code or a pickle.
)";

Json json_of(const Statement& statement) {
  const auto stated = [](const Numbers& numbers) { return numbers.empty() ? Json() : Json(numbers); };
  Json json{{"mean", stated(statement.mean)},
            {"std", stated(statement.std)},
            {"scale", statement.scale ? json_number(*statement.scale) : Json()},
            {"applied", statement.applied},
            {"file", statement.where.empty() ? Json() : Json(statement.where)}};
  if (statement.line > 0) json["line"] = statement.line;
  if (!statement.key.empty()) json["key"] = statement.key;
  if (!statement.input.empty()) json["input"] = statement.input;
  if (statement.clip) json["clip"] = {statement.clip->low, statement.clip->high};
  if (!statement.defaulted.empty()) json["defaults"] = statement.defaulted;
  if (statement.record) json["record"] = record_of(*statement.record);
  return json;
}

std::string text_of(const Statement& statement) {
  std::string text = printable(fmt::format("{} says {}", statement.place(), statement.text())) + '\n';
  if (!statement.record) return text;
  const Normalization& record = *statement.record;
  if (record.images && record.fingerprint) {
    text +=
        fmt::format("  measured by pixstat on {}, {}\n", count_of(*record.images, "image"), record.fingerprint->text());
  }
  if (record.origin == given_origin) {
    text += "  given by hand, not measured\n";
  } else if (!record.origin.empty() && record.origin != dataset_origin) {
    text += printable("  the preset " + record.origin) + '\n';
  }
  if (record.baked) text += "  baked into the model\n";
  return text;
}

/// For each input, by its name. A model with one input has only an empty name.
std::vector<std::pair<std::string, FeedAdvice>> feeds_of(const Release& release) {
  std::vector<std::string> names = release.input_names;
  if (names.size() <= 1) names = {""};
  std::vector<std::pair<std::string, FeedAdvice>> feeds;
  feeds.reserve(names.size());
  for (const std::string& name : names) feeds.emplace_back(name, feed_of(release, name));
  return feeds;
}

std::string feed_line(const std::pair<std::string, FeedAdvice>& feed) {
  return printable(feed.first.empty() ? feed.second.sentence
                                      : fmt::format("Input {}: {}", feed.first, feed.second.sentence));
}

std::string text_of(const Release& release, const std::string& path) {
  const std::vector<Statement> statements = release.statements();
  std::string text;
  for (const Statement& statement : statements) text += text_of(statement);
  if (const std::string flags = geometry_flags(release.geometry().value_or(Preprocessing())); !flags.empty())
    text += fmt::format("its loader resizes and crops as {} does\n", flags);
  if (statements.empty()) text += printable(path) + " states no mean and std\n";
  for (const auto& feed : feeds_of(release)) text += feed_line(feed) + '\n';
  return text;
}

Json json_of(const Release& release, const std::vector<std::string>& remarks) {
  const std::vector<Statement> statements = release.statements();
  // What only stands in a text is not what a loader would apply.
  auto first = std::ranges::find_if(statements, [](const Statement& each) { return each.by != AppliedBy::nothing; });
  if (first == statements.end()) first = statements.begin();
  Json json = json_of(statements.empty() ? Statement{.applied = false} : *first);
  const auto feeds = feeds_of(release);
  json["normalizes_itself"] =
      std::ranges::all_of(feeds, [](const auto& feed) { return feed.second.normalizes_itself; });
  std::string sentences;
  for (const auto& feed : feeds) {
    sentences += (sentences.empty() ? "" : " ") + feed_line(feed);
    if (!feed.first.empty())
      json["inputs"].push_back(
          {{"name", feed.first}, {"normalizes_itself", feed.second.normalizes_itself}, {"feed", feed.second.sentence}});
  }
  json["feed"] = sentences;
  json["statements"] = Json::array();
  for (const Statement& statement : statements) json["statements"].push_back(json_of(statement));
  if (auto steps = release.geometry()) {
    steps->interpolation = plain_steps(*steps).interpolation;
    json["geometry"] = options_to_json({.preprocessing = *steps}, OptionScope::document);
  }
  json["warnings"] = remarks;
  return json;
}

}  // namespace

int inspect_command() {
  bool as_json = false;
  std::optional<std::string> server;
  const auto operands = front_end().parse(
      inspect_help, {{"server", "URL", "search this server's saved results for the dataset that the numbers came from",
                      store(server)},
                     {"json", "", "print JSON", store(as_json)}});
  if (!operands) return 0;
  if (operands->size() != 1) throw Error(Failure::usage, "usage: pixstat inspect RELEASE");
  const Release release = read_release(operands->front());
  const std::vector<std::string> remarks = release.all_remarks();
  front_end().warn("release", remarks);
  const auto lookup = server ? std::optional(DatasetLookup(release, *server)) : std::nullopt;
  if (as_json) {
    Json json = json_of(release, remarks);
    if (lookup) json["datasets"] = lookup->json();
    front_end().print_json(json_text(json));
  } else {
    front_end().print(text_of(release, operands->front()) + (lookup ? lookup->text(operands->front()) : ""));
  }
  return 0;
}

}  // namespace pixstat::inline client
