#include "core/manifest/joining.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <unordered_set>

#include "core/base/base64.hpp"
#include "core/base/file.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/manifest/columns.hpp"

namespace pixstat::inline manifest {
namespace {

constexpr size_t max_manifest_row_bytes = size_t{1} << 20;

using Cells = std::vector<std::string>;

/// Every fault is a std::invalid_argument that goes on from "row 3 ".
class ManifestReader {
 public:
  explicit ManifestReader(const std::string& path) : file_(path, std::ios::binary) {
    if (!file_) throw cannot_read(path, {errno, std::generic_category()});
    for (const char mark : std::string_view("\xEF\xBB\xBF")) {
      if (file_.peek() == static_cast<unsigned char>(mark)) file_.ignore();
    }
    is_json_ = file_.peek() == '{';
  }

  size_t row_number() const { return row_number_; }

  bool begins_well() {
    const Cells first = next_names();
    return !first.empty() && (is_json_ ? first[0].starts_with(R"({"path":)")
                                       : first.size() > 1 && std::ranges::count(first, "bytes_hash") == 1);
  }

  std::optional<ManifestRow> next() {
    if (!is_json_ && header_.empty()) header_ = next_names();
    Cells cells = next_cells();
    const auto is_empty = [](const std::string& cell) { return trimmed(cell).empty(); };
    while (!cells.empty() && std::ranges::all_of(cells, is_empty)) cells = next_cells();
    if (cells.empty()) return std::nullopt;
    ManifestRow row = is_json_ ? row_of_json(cells.front()) : row_of_csv(cells);
    if (row.status != UnitStatus::used) row.means = row.stds = {};
    if (row.means.size() != row.stds.size()) throw std::invalid_argument("has more or fewer means than stds");
    if (row.status == UnitStatus::used && (row.means.empty() || row.bytes_hash == Fingerprint()))
      throw std::invalid_argument("lacks its means or its hashes");
    return row;
  }

 private:
  Cells next_names() {
    Cells names = next_cells();
    for (std::string& name : names) name = lower_case(trimmed(name));
    return names;
  }

  /// A line of JSON is one cell. Empty at the end.
  Cells next_cells() {
    ++row_number_;
    Cells cells(1);
    bool is_quoted = false;
    size_t size = 0;
    for (int c = file_.rdbuf()->sbumpc(); c != EOF; c = file_.rdbuf()->sbumpc()) {
      if ((c == '\n' || c == '\r') && !is_quoted) {
        if (size > 0) break;
        continue;
      }
      if (++size > max_manifest_row_bytes) throw std::invalid_argument("is longer than 1 MiB");
      if (c == '"' && !is_json_) {
        is_quoted = !is_quoted;
        if (!is_quoted && file_.rdbuf()->sgetc() == '"') cells.back() += '"';
      } else if (c == ',' && !is_quoted && !is_json_) {
        cells.emplace_back();
      } else {
        cells.back() += static_cast<char>(c);
      }
    }
    return size > 0 ? cells : Cells();
  }

  static void set_cell(ManifestRow& row, std::string_view name, std::string_view text) try {
    const auto column = std::ranges::find(manifest_columns(), name, &ManifestColumn::name);
    if (column != manifest_columns().end() && !text.empty()) column->set(row, text);
    if (!name.starts_with("mean_") && !name.starts_with("std_")) return;
    const std::optional<double> number = text.empty() ? NAN : parse_number<double>(text);
    const auto channel = parse_number<size_t>(name.substr(name.find('_') + 1));
    if (!number || !channel || *channel >= limits::bands) throw std::invalid_argument("");
    std::vector<double>& values = name.starts_with("mean_") ? row.means : row.stds;
    values.resize(std::max(values.size(), *channel + 1), NAN);
    values[*channel] = *number;
  } catch (const std::invalid_argument&) {
    throw std::invalid_argument(fmt::format("has an invalid {}", printable(name)));
  }

  ManifestRow row_of_csv(const Cells& cells) const {
    if (cells.size() != header_.size()) throw std::invalid_argument("has more or fewer cells than the header");
    ManifestRow row;
    for (size_t i = 0; i < cells.size(); ++i) {
      const std::string_view mark = header_[i] == "path" ? "./" : "'";
      set_cell(row, header_[i], std::string_view(cells[i]).substr(cells[i].starts_with(mark) ? mark.size() : 0));
    }
    return row;
  }

  static ManifestRow row_of_json(const std::string& line) try {
    const Json json = parse_json(line, "it", Failure::data);
    ManifestRow row;
    for (const auto& [name, value] : json.items()) {
      if (value.is_string() || value.is_number())
        set_cell(row, name, value.is_string() ? value.get<std::string>() : value.dump());
    }
    for (const Json& mean : json.at("mean")) row.means.push_back(mean.is_null() ? NAN : mean.get<double>());
    for (const Json& std : json.at("std")) row.stds.push_back(std.is_null() ? NAN : std.get<double>());
    if (const auto path = from_base64(json.value("path_base64", "")); path && path->size() > 0)
      row.path = as_text(path->bytes());
    return row;
  } catch (const Json::exception&) {
    throw std::invalid_argument("lacks a key of a manifest's rows");
  } catch (const Error&) {
    throw std::invalid_argument("is not valid JSON");
  }

  std::ifstream file_;
  bool is_json_ = false;
  Cells header_;
  size_t row_number_ = 0;
};

void read_manifest_file(const std::string& path, const Manifest::TakeRow& take) {
  ManifestReader reader(path);
  try {
    while (std::optional<ManifestRow> row = reader.next()) take(*row);
  } catch (const std::invalid_argument& fault) {
    throw Error(Failure::data,
                fmt::format("row {} of the manifest {} {}", reader.row_number(), printable(path), fault.what()));
  }
}

/// The same shard twice would make a duplicate of each of its images.
void refuse_repeated_rows(const std::vector<std::string>& paths) {
  std::unordered_set<uint64_t> earlier;
  for (const std::string& path : paths) {
    std::vector<uint64_t> own;
    read_manifest_file(path, [&](const ManifestRow& row) {
      if (row.status != UnitStatus::used) return;
      own.push_back(hash_of_path(row.path, static_cast<uint64_t>(row.bytes_hash.value)));
      if (earlier.contains(own.back()))
        throw std::invalid_argument(fmt::format("is of {}, which an earlier manifest has too", printable(row.path)));
    });
    earlier.insert(own.begin(), own.end());
  }
}

}  // namespace

bool is_manifest_file(const std::string& path) try {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return false;
  // A shard without files has no rows.
  if (std::filesystem::is_empty(path, missing)) return path.ends_with(".jsonl") || path.ends_with(".ndjson");
  return ManifestReader(path).begins_well();
} catch (const std::invalid_argument&) {
  return false;
}

Manifest join_manifests(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (!is_manifest_file(path)) {
      throw Error(
          Failure::data,
          printable(path) +
              " is not a manifest in UTF-8, as CSV with commas or as JSON Lines; merge documents apart from manifests");
    }
  }
  refuse_repeated_rows(paths);
  const auto rows = [paths](const Manifest::TakeRow& take) {
    for (const std::string& path : paths) read_manifest_file(path, take);
  };
  return {rows, true};
}

}  // namespace pixstat::inline manifest
