// openapi.json has the routes. The options, the export targets and the document's schema come from their own tables.
#include <nlohmann/json.hpp>

#include "pixstat/version.hpp"
#include "server/api/routes.hpp"

namespace pixstat {

/// Made by the build.
std::string_view api_file(std::string_view name);

namespace {

Json schema_of(const OptionSpec& spec) {
  using enum OptionSpec::Type;
  if (spec.type == flag) return {{"type", "boolean"}};
  if (spec.type == texts || spec.type == numbers) {
    return {{"type", "array"}, {"items", {{"type", spec.type == texts ? "string" : "number"}}}};
  }
  return {{"type", spec.type == number ? Json::array({"number", "string"}) : Json("string")}};
}

void move_references(Json& schema, const std::string& base) {
  if (schema.is_object() && schema.contains("$ref"))
    schema["$ref"] = base + schema["$ref"].get<std::string>().substr(1);
  if (!schema.is_structured()) return;
  for (Json& part : schema) move_references(part, base);
}

std::string describe_api() {
  Json api = Json::parse(api_file("openapi.json"));
  api["info"]["version"] = version;
  Json document = Json::parse(api_file("document.schema.json"));
  document.erase("$schema");
  move_references(document, "#/components/schemas/Document");
  api["components"]["schemas"]["Document"] = std::move(document);

  Json& formats = api["components"]["parameters"]["format"]["schema"]["enum"] = {view_format.name, report_format.name};
  for (const Target& target : targets()) formats.push_back(target.name);
  for (const OptionSpec& spec : option_specs()) {
    if (spec.scope == OptionScope::process) continue;
    Json schema = schema_of(spec);
    for (const char* const method : {"get", "post"}) {
      api["paths"]["/v1/stats"][method]["parameters"].push_back(
          {{"name", spec.name}, {"in", "query"}, {"description", spec.help}, {"schema", schema}});
    }
    schema["description"] = spec.help;
    api["components"]["schemas"]["Options"]["properties"][spec.name] = std::move(schema);
  }
  return json_text(api);
}

}  // namespace

void get_openapi(const Call& call) {
  static const std::string description = describe_api();
  call.respond({.body = description});
}

}  // namespace pixstat
