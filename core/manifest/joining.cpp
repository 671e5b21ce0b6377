#include "core/manifest/joining.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <unordered_set>

#include "core/base/base64.hpp"
#include "core/base/csv.hpp"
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
    is_json_ = without_byte_order_mark(next_piece()).starts_with('{');
    file_.seekg(0);
    rows_.emplace([this] { return next_piece(); }, max_manifest_row_bytes,
                  is_json_ ? CsvRows::Span::one_line : CsvRows::Span::quoted_lines);
  }

  size_t row_number() const { return row_number_; }

  bool begins_well() {
    if (is_json_) return next_row().starts_with(R"({"path":)");
    const Cells names = names_in(next_row());
    return names.size() > 1 && std::ranges::count(names, "bytes_hash") == 1;
  }

  std::optional<ManifestRow> next() {
    if (!is_json_ && header_.empty()) header_ = names_in(next_row());
    const std::string text = next_row();
    if (text.empty()) return std::nullopt;
    ManifestRow row = is_json_ ? row_of_json(text) : row_of_csv(text);
    if (row.status != UnitStatus::used) row.means = row.stds = {};
    if (row.means.size() != row.stds.size()) throw std::invalid_argument("has more or fewer means than stds");
    if (row.status == UnitStatus::used && (row.means.empty() || row.bytes_hash == Fingerprint()))
      throw std::invalid_argument("lacks its means or its hashes");
    return row;
  }

 private:
  static Cells names_in(std::string_view header) {
    Cells names;
    for (const std::string_view field : split_csv(header, ',')) names.push_back(lower_case(unquoted(field)));
    return names;
  }

  std::string_view next_piece() {
    const std::streamsize size = file_.rdbuf()->sgetn(piece_.data(), std::ssize(piece_));
    return {piece_.data(), static_cast<size_t>(size)};
  }

  /// Empty at the end.
  std::string next_row() try {
    ++row_number_;
    return rows_->next();
  } catch (const CsvRowTooLong&) {
    throw std::invalid_argument("is longer than 1 MiB");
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

  ManifestRow row_of_csv(std::string_view text) const {
    const CsvFields fields = split_csv(text, ',');
    if (fields.size() != header_.size()) throw std::invalid_argument("has more or fewer cells than the header");
    ManifestRow row;
    for (size_t i = 0; i < fields.size(); ++i) {
      const std::string cell = unquoted(fields[i]);
      const std::string_view mark = header_[i] == "path" ? "./" : "'";
      set_cell(row, header_[i], std::string_view(cell).substr(cell.starts_with(mark) ? mark.size() : 0));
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
  std::array<char, BUFSIZ> piece_{};
  bool is_json_ = false;
  std::optional<CsvRows> rows_;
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
        throw std::invalid_argument(fmt::format("is for {}, which an earlier manifest has too", printable(row.path)));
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
      throw Error(Failure::data, printable(path) +
                                     " is not a manifest in UTF-8, as CSV with commas or as JSON Lines; merge "
                                     "documents and manifests separately");
    }
  }
  refuse_repeated_rows(paths);
  const auto rows = [paths](const Manifest::TakeRow& take) {
    for (const std::string& path : paths) read_manifest_file(path, take);
  };
  return {rows, true};
}

}  // namespace pixstat::inline manifest
