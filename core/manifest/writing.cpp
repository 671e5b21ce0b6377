#include "core/manifest/writing.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "core/base/address.hpp"
#include "core/base/base64.hpp"
#include "core/base/csv.hpp"
#include "core/base/json.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/manifest/columns.hpp"

namespace pixstat::inline manifest {
namespace {

constexpr size_t written_piece_bytes = size_t{1} << 20;
constexpr std::string_view formula_starts = "=+-@'\t\r\n ";

bool begins_as_formula(std::string_view text) {
  return !text.empty() && formula_starts.find(text.front()) != std::string_view::npos;
}

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos && !text.ends_with(' ')) return text;
  return csv_quoted(text);
}

void add_csv_header(size_t channels, std::string& text) {
  for (const ManifestColumn& column : manifest_columns()) text.append(column.name).push_back(',');
  for (const std::string_view statistic : {"mean", "std"}) {
    for (size_t i = 0; i < channels; ++i) text += fmt::format("{}_{},", statistic, i);
  }
  text.back() = '\n';
}

void add_csv_row(const ManifestRow& row, size_t channels, std::string& text) {
  text.append(path_field(row.path)).push_back(',');
  for (const ManifestColumn& column : manifest_columns().subspan(1))
    text.append(text_field(column.get(row))).push_back(',');
  for (const auto* const values : {&row.means, &row.stds}) {
    for (size_t i = 0; i < channels; ++i) {
      if (i < values->size() && !std::isnan(values->at(i)))
        fmt::format_to(std::back_inserter(text), "{}", values->at(i));
      text += ',';
    }
  }
  text.back() = '\n';
}

void add_json_row(const ManifestRow& row, std::string& text) {
  Json json = Json::object();
  for (const ManifestColumn& column : manifest_columns()) {
    const std::string cell = column.get(row);
    Json& value = json[column.name];
    if (!cell.empty()) value = column.is_number ? Json(std::stoull(cell)) : Json(cell);
  }
  json["mean"] = row.means;
  json["std"] = row.stds;
  const bool is_plain = std::ranges::all_of(row.path, [](unsigned char c) { return c < 0x80; });
  if (!is_plain && as_utf8(row.path) != row.path) json["path_base64"] = to_base64(as_bytes(row.path));
  text.append(json.dump(-1, ' ', false, Json::error_handler_t::replace)).push_back('\n');
}

}  // namespace

std::string path_field(const std::string& path) {
  // Without an ending such as .png, it may be taken for a number, a date or a truth value.
  const size_t dot = path.rfind('.');
  const bool has_ending =
      dot != std::string::npos && path.find_first_not_of("0123456789eE+-/: ", dot + 1) != std::string::npos;
  const bool is_absolute = path.starts_with('/') || is_address(path);
  const bool is_text =
      is_absolute || (has_ending && !begins_as_formula(path) && !path.starts_with('#') && !path.starts_with("./"));
  return csv_field(is_text ? path : "./" + path);
}

std::string text_field(const std::string& text) {
  return csv_field(begins_as_formula(text) ? '\'' + text : text);
}

ManifestFormat manifest_format_of(const std::string& path) {
  if (has_extension(path, ".csv")) return ManifestFormat::csv;
  if (has_extension(path, ".jsonl .ndjson")) return ManifestFormat::jsonl;
  throw Error(Failure::usage,
              fmt::format("a manifest's name must end in .csv or .jsonl, unlike '{}'", printable(path)));
}

void write_manifest(const Manifest& manifest, ManifestFormat format, const TakeText& take) {
  std::string text;
  if (format == ManifestFormat::csv) add_csv_header(manifest.channels(), text);
  manifest.read([&](const ManifestRow& row) {
    if (text.size() >= written_piece_bytes) take(std::exchange(text, {}));
    format == ManifestFormat::csv ? add_csv_row(row, manifest.channels(), text) : add_json_row(row, text);
  });
  take(text);
}

void save_manifest(const Manifest& manifest, const std::string& path) {
  const ManifestFormat format = manifest_format_of(path);
  stream_output(path, [&](const TakeText& take) { write_manifest(manifest, format, take); });
}

}  // namespace pixstat::inline manifest
