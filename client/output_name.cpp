#include "client/output_name.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "client/front_end.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "pixstat/export.hpp"

namespace pixstat::inline client {
namespace {

/// pixstat.save in the Python package refuses the same ones.
constexpr std::string_view well_known_extensions =
    ".json .jsonl .ndjson .yaml .yml .toml .ini .xml .csv .tsv .txt .md .html .htm .pdf .xls .xlsx .parquet .py .ipynb "
    ".h .hpp .npy .npz .mat .h5 .hdf5 .pkl .pickle .pt .pth .safetensors .onnx .png .jpg .jpeg .svg .gz .zip .tar";

bool promises_other_format(const std::string& path, std::string_view extensions) {
  return has_extension(path, well_known_extensions) && !has_extension(path, extensions);
}

std::string other_format_message(const std::string& path, std::string_view content, std::string_view extension) {
  return fmt::format("the output is {}, but the name {} says that it is a {} file; use a name that ends in {}", content,
                     in_quotes(path), extension_of(path), extension);
}

std::string unused_name(std::string_view stem, std::string_view extension) {
  std::string name = fmt::format("{}{}", stem, extension);
  std::error_code unknown;
  for (int number = 2; std::filesystem::exists(name, unknown); ++number)
    name = fmt::format("{}-{}{}", stem, number, extension);
  return name;
}

/// "stats" for stats.yaml and for stats.json.gz.
std::string_view stem_of_output(std::string_view path) {
  while (has_extension(path, well_known_extensions)) path = without_extension(path);
  return path;
}

Correction conversion_to(const std::string& path, const std::string& document) {
  if (has_extension(path, ".html .htm"))
    return {ScanCommand::of_words({"report", document, "-o", path}), "then, for a web page"};
  if (has_extension(path, ".txt"))
    return {ScanCommand::of_words({"report", document, "--table"}), "then, for the table as text"};
  for (const Target& target : targets()) {
    // Each target that writes YAML is for one framework, and the name does not say for which.
    if (has_extension(path, target.extensions) && has_extension(path, ".py .csv .md .h .hpp .safetensors")) {
      return {ScanCommand::of_words({"export", document, "--to", std::string(target.name), "-o", path}),
              fmt::format("then, for {}: {}", target.name, target.description)};
    }
  }
  return {ScanCommand::of_words({"export", "--list"}), "shows the formats that pixstat export can make of it"};
}

}  // namespace

void check_output_name(const std::string& path, std::string_view content, std::string_view extensions) {
  if (!promises_other_format(path, extensions)) return;
  const std::string_view usual = split(extensions, ' ').front();
  throw CommandError(Failure::usage, other_format_message(path, content, usual),
                     {{front_end().typed.replacing(path, unused_name(stem_of_output(path), usual))}});
}

void check_document_name(const std::string& path) {
  if (!promises_other_format(path, ".json")) return;
  const std::string document = unused_document_name(stem_of_output(path));
  throw CommandError(Failure::usage, other_format_message(path, "JSON", ".json"),
                     {{front_end().typed.replacing(path, document)}, conversion_to(path, document)});
}

std::string unused_document_name(std::string_view stem) {
  return unused_name(stem, ".json");
}

}  // namespace pixstat::inline client
