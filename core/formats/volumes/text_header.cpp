#include "core/formats/volumes/text_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/formats/volumes/detached.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t header_step_bytes = size_t{16} << 10;
constexpr size_t max_header_axes = 16;

std::string field_key(std::string_view name) {
  std::string key = lower_case(trimmed(name));
  std::erase(key, ' ');
  return key;
}

}  // namespace

std::optional<std::string> HeaderLines::next() {
  std::string line;
  for (bool is_whole = false; !is_whole;) {
    if (unread_.empty()) {
      if (bytes_read_ >= max_volume_header_bytes)
        throw BadImage(ProblemKind::too_large, "a header may take at most 4 MiB");
      buffer_.resize(header_step_bytes);
      unread_ = as_text(buffer_.bytes().first(file_.read_at(position_, buffer_.writable())));
      bytes_read_ += unread_.size();
      if (unread_.empty()) break;
    }
    const size_t length = std::min(unread_.find('\n'), unread_.size() - 1) + 1;
    line += unread_.substr(0, length);
    unread_.remove_prefix(length);
    position_ += length;
    is_whole = line.ends_with('\n');
  }
  if (line.empty()) return std::nullopt;
  line.erase(line.find_last_not_of("\r\n") + 1);
  return line;
}

void HeaderFields::add(std::string_view line, char separator) {
  const size_t at = line.find(separator);
  if (at != std::string_view::npos) fields_[field_key(line.substr(0, at))] = trimmed(line.substr(at + 1));
}

bool HeaderFields::has(std::string_view name) const {
  return fields_.contains(field_key(name));
}

std::string_view HeaderFields::text(std::string_view name) const {
  const auto found = fields_.find(field_key(name));
  return found != fields_.end() ? found->second : std::string_view();
}

uint64_t HeaderFields::count(std::string_view name, std::optional<uint64_t> fallback) const {
  const std::optional<uint64_t> value = has(name) ? parse_number<uint64_t>(text(name)) : fallback;
  if (!value) throw invalid(name);
  return *value;
}

Shape HeaderFields::counts(std::string_view name, uint64_t rank) const {
  Shape values;
  for (const std::string_view word : header_words(text(name))) {
    const auto value = parse_number<uint64_t>(word);
    if (!value) throw invalid(name);
    values.push_back(*value);
  }
  if (values.empty() || values.size() != rank || rank > max_header_axes) throw invalid(name);
  return values;
}

std::vector<double> HeaderFields::numbers(std::string_view name) const {
  std::vector<double> values;
  for (const std::string_view word : header_words(text(name), "{}, \t")) {
    const auto value = parse_number<double>(word.substr(word.starts_with('+') ? 1 : 0));
    if (!value) throw invalid(name);
    values.push_back(*value);
  }
  return values;
}

BadImage HeaderFields::invalid(std::string_view name) const {
  return {ProblemKind::corrupt, has(name) ? fmt::format("its {} '{}' is not valid", name, text(name).substr(0, 40))
                                          : fmt::format("its header has no {}", name)};
}

BadImage HeaderFields::unsupported(std::string_view name) const {
  if (!has(name)) return invalid(name);
  return {ProblemKind::unsupported, fmt::format("its {} '{}' is not supported", name, text(name).substr(0, 40))};
}

std::vector<std::string_view> header_words(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find_first_of(separators));
    if (!trimmed(word).empty()) words.push_back(trimmed(word));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return words;
}

StoredType named_type(const HeaderFields& fields, std::string_view name, std::span<const NamedType> types) {
  const std::string wanted = lower_case(fields.text(name));
  for (const auto& [names, type] : types) {
    if (std::ranges::count(split(names, ','), wanted) > 0) return type;
  }
  throw fields.unsupported(name);
}

}  // namespace pixstat::inline formats
