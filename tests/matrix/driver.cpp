// What the matrix test cannot ask the command line for:
//
//   matrix-driver formats                       the registry's rows, as JSON
//   matrix-driver memory OPTIONS_JSON FILE...   the document of these files, counted from memory
//
// In OPTIONS_JSON, "manifest" names the file to write, as on the command line.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <sstream>

#include "core/formats/registry.hpp"
#include "core/manifest/writing.hpp"
#include "core/options/table.hpp"
#include "core/scan/accumulator.hpp"

namespace pixstat {
namespace {

std::string describe_formats() {
  Json rows = Json::array();
  for (const Format* const format : all_formats()) {
    const bool is_container = format->open != nullptr || format->open_folder != nullptr;
    rows.push_back({{"name", format->name},
                    {"extensions", format->extensions},
                    {"is_container", is_container},
                    {"has_decoder", is_container || format->decode != nullptr},
                    {"example_hex", fmt::format("{:02x}", fmt::join(as_bytes(format->example), ""))}});
  }
  return json_text(rows);
}

std::string content_of(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string count_in_memory(Json options, std::span<const std::string> paths) {
  const std::string manifest = options.value("manifest", "");
  if (!manifest.empty()) options["manifest"] = true;
  Accumulator accumulator(options_from_json(options, OptionScope::process));
  std::vector<std::string> contents(paths.size());
  std::vector<MemoryItem> items;
  for (size_t i = 0; i < paths.size(); ++i) {
    contents[i] = content_of(paths[i]);
    items.push_back({.name = paths[i], .encoded = as_bytes(contents[i]), .is_file = true});
  }
  accumulator.add(items, [] {});  // One call takes them all, since a header and its data file belong together.
  if (!manifest.empty()) save_manifest(accumulator.manifest(), manifest);
  return write_document(accumulator.result());
}

std::string answer_to(std::span<const std::string> arguments) {
  if (arguments.size() == 1 && arguments[0] == "formats") return describe_formats();
  if (arguments.size() > 2 && arguments[0] == "memory")
    return count_in_memory(Json::parse(arguments[1]), arguments.subspan(2));
  throw std::runtime_error("usage: matrix-driver formats | memory OPTIONS_JSON FILE...");
}

}  // namespace
}  // namespace pixstat

int main(int argc, char** argv) try {
  fmt::print("{}", pixstat::answer_to(std::vector<std::string>(argv + 1, argv + argc)));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
