#include "server/web/view.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/conventions/splits.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/results.hpp"
#include "core/document/summary.hpp"
#include "core/export/normalization.hpp"
#include "core/export/values.hpp"
#include "pixstat/version.hpp"

namespace pixstat::inline web {
namespace {

/// Once the choices have taken this much, the others are only named. Each has every channel's histogram and snippets.
constexpr size_t max_bytes_of_choices = size_t{8} << 20;

struct Choice {
  std::string input;
  /// Empty if the input has no splits.
  std::string split;

  bool operator==(const Choice&) const = default;
};

Json snippets_for(const Document& document) {
  Json snippets = Json::array();
  for (const Target& target : targets()) {
    if (target.content_type.ends_with("octet-stream") || (target.is_of_classes && !document.options.classes)) continue;
    Json snippet{{"name", target.name}, {"description", target.description}};
    try {
      const Export result = export_to(target, normalization_for(target, document));
      snippet["text"] = result.body;
      snippet["warnings"] = result.warnings;
      if (result.numbers) snippet["numbers"] = numbers_to_json(result.numbers);
    } catch (const Error& error) {
      snippet["error"] = error.what();
    }
    snippets.push_back(std::move(snippet));
  }
  return snippets;
}

/// The keys of a view that depend on the choice, beside `document`.
void add_shown(const Document& document, Json& view) {
  view["counted"] = describe_units(document);
  view["noun"] = unit_noun(document);
  if (!document.channels.empty()) {
    view["values"] = describe_values(document);
    view["drift"] = describe_split_distances(document);
    if (document.options.audit) view["clipped"] = write_clipped(document);
  }
  view["snippets"] = snippets_for(document);
}

/// Each input in each of its splits and in all of them. The document's own choice is always one.
std::vector<Choice> choices_in(const Document& document) {
  std::vector<Choice> choices;
  for (const Input& input : document.inputs) {
    for (const Input::OfSplit& split : input.splits) choices.push_back({input.name, split.name});
    if (input.splits.size() > 1) choices.push_back({input.name, std::string(all_splits)});
    const bool lacks_own = std::ranges::count(choices, Choice{input.name, document.split}) == 0;
    if (lacks_own && (input.splits.size() != 1 || input.name == document.input))
      choices.push_back({input.name, document.split});
  }
  if (!document.input.empty() && std::ranges::count(document.inputs, document.input, &Input::name) == 0)
    choices.push_back({document.input, document.split});  // A series that is no input.
  return choices;
}

/// Takes out of `json` what `own` has too, and puts null where only `own` has a key.
void keep_differences(Json& json, const Json& own) {
  for (const auto& [key, value] : own.items()) {
    if (json[key] == value) json.erase(key);
  }
}

/// What must replace the view's own keys to show `chosen`. The audit and the options stay the document's.
Json changes_for(Document chosen, const Json& view) {
  Json changes;
  add_shown(chosen, changes);
  for (Json& snippet : changes["snippets"]) snippet.erase("numbers");
  chosen.options.audit = false;
  std::erase_if(chosen.inputs, [&](const Input& input) { return input.name != chosen.input; });
  Json& json = changes["document"] = results_json(chosen);
  keep_differences(json, view["document"]);
  for (const char* const key : {"audit", "options", "summary"}) json.erase(key);
  return changes;
}

Json write_choices(const Document& document, const std::vector<Choice>& choices, const Json& view) {
  Json list = Json::array();
  size_t bytes = 0;
  for (const Choice& choice : choices) {
    Json& json = list.emplace_back(Json{{"input", choice.input}, {"split", text_or_null(choice.split)}});
    const bool is_own_split = choice.split == document.split;
    try {
      if (is_own_split && choice.input == document.input) {
        json["changes"] = Json::object();
      } else if (bytes < max_bytes_of_choices) {
        json["changes"] = changes_for(choose(document, choice.input, is_own_split ? "" : choice.split), view);
        bytes += json.dump().size();
      }
    } catch (const Error& error) {
      json["error"] = error.what();  // Under --strict, for example, a split with a damaged file has no numbers.
    }
  }
  return list;
}

}  // namespace

Json view_of(const Document& document, Json json) {
  json.erase("state");
  // A stored document may have its advice in other keys, and may not name its input.
  json["warnings"] = column(document.warnings, write_warning);
  if (!json.contains("inputs")) {
    json.update({{"summary", describe_dataset(document)},
                 {"input", text_or_null(document.input)},
                 {"split", text_or_null(document.split)}});
  }
  Json view{{"version", version}, {"document", std::move(json)}};
  add_shown(document, view);
  view["counted_by_input"] =
      column(document.inputs, [&](const Input& input) { return describe_units(input, document); });
  if (const std::vector<Choice> choices = choices_in(document); choices.size() > 1)
    view["choices"] = write_choices(document, choices, view);
  return view;
}

}  // namespace pixstat::inline web
