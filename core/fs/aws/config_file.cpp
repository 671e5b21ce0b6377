#include "core/fs/aws/config_file.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::aws {
namespace {

class ConfigParser {
 public:
  explicit ConfigParser(const std::string& path) : path_(printable(path)) {}

  std::vector<std::pair<std::string, Section>> parse(std::string_view text) && {
    for (const std::string_view line : split(text, '\n')) {
      ++line_number_;
      take(line);
    }
    if (const auto defaults = std::ranges::find_if(sections_, [](const auto& one) { return one.first == "DEFAULT"; });
        defaults != sections_.end()) {
      const Section shared = std::move(defaults->second);
      sections_.erase(defaults);
      for (auto& [title, section] : sections_) section.insert(shared.begin(), shared.end());
    }
    return std::move(sections_);
  }

 private:
  void take(std::string_view whole_line) {
    const std::string_view line = trimmed(whole_line);
    if (line.find('\0') != std::string_view::npos) throw fault("holds NUL bytes, as UTF-16 does; save it as UTF-8");
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) return;
    const auto indent = line.data() - whole_line.data();
    if (value_ != nullptr && indent > indent_) return continue_value(line);
    indent_ = indent;
    if (const size_t end = line.find(']'); line.starts_with('[') && end != std::string_view::npos)
      return begin_section(std::string(trimmed(line.substr(1, end - 1))));
    begin_setting(line);
  }

  void begin_section(const std::string& title) {
    if (!titles_.insert(title).second) throw fault("repeats an earlier section");
    sections_.emplace_back(title, Section());
    value_ = nullptr;
  }

  void begin_setting(std::string_view line) {
    const size_t end = line.find_first_of("=:");
    if (end == 0 || end == std::string_view::npos) throw fault("is neither [SECTION] nor NAME = VALUE");
    if (sections_.empty()) throw fault("comes before the first section, such as [default]");
    const auto [setting, is_new] =
        sections_.back().second.emplace(lower_case(trimmed(line.substr(0, end))), trimmed(line.substr(end + 1)));
    if (!is_new) throw fault("repeats a setting of its section");
    value_ = &setting->second;
  }

  void continue_value(std::string_view line) {
    const bool is_nested = value_->empty() || value_->starts_with('\n');
    if (is_nested && line.find('=') == std::string_view::npos) throw fault("is indented, but is not NAME = VALUE");
    value_->append("\n").append(line);
  }

  Error fault(std::string_view words) const {
    return {Failure::usage, fmt::format("line {} of {} {}", line_number_, path_, words)};
  }

  std::string path_;
  size_t line_number_ = 0;
  std::vector<std::pair<std::string, Section>> sections_;
  std::set<std::string> titles_;
  /// Of the section's last setting.
  std::string* value_ = nullptr;
  std::ptrdiff_t indent_ = 0;
};

}  // namespace

std::vector<std::pair<std::string, Section>> read_config_file(const std::string& path) {
  std::error_code is_no_file;
  const uintmax_t size = std::filesystem::file_size(path, is_no_file);
  if (is_no_file) return {};
  if (size > limits::description_bytes)
    throw Error(Failure::usage, fmt::format("{} is too large for an AWS config file", printable(path)));
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  std::string text = std::move(contents).str();
  RE2::GlobalReplace(&text, "\r\n?", "\n");
  RE2::GlobalReplace(&text, "\u00A0", " ");  // Pasted from a web page, and a blank to Python.
  return ConfigParser(path).parse(without_byte_order_mark(text));
}

std::string nested_setting(const Section& section, const std::string& parent, const std::string& key) {
  if (!section.contains(parent)) return "";
  const std::string& lines = section.at(parent);
  if (!lines.starts_with('\n')) {
    throw Error(
        Failure::usage,
        fmt::format("in the AWS config, \"{} =\" must end its line, and have its settings indented below it", parent));
  }
  std::string value;
  for (const std::string_view line : split(std::string_view(lines).substr(1), '\n')) {
    const size_t equals = line.find('=');
    if (lower_case(trimmed(line.substr(0, equals))) == key) value = trimmed(line.substr(equals + 1));
  }
  return value;
}

}  // namespace pixstat::aws
