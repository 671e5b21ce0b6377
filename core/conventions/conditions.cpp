#include "core/conventions/conditions.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <compare>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "pixstat/error.hpp"

namespace pixstat::inline conventions {
namespace {

std::string_view without_quotes(std::string_view text) {
  text = trimmed(text);
  const bool is_quoted = text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::partial_ordering order_to_period(const CivilTime& time, const CivilTime& period) {
  const auto given = static_cast<ptrdiff_t>(period.given);
  return std::lexicographical_compare_three_way(time.fields.begin(), time.fields.begin() + given, period.fields.begin(),
                                                period.fields.begin() + given);
}

/// A time as it is written, whatever its zone: pandas writes "2018-03-01 06:00:00+01:00".
std::optional<CivilTime> time_in_cell(std::string_view cell) {
  constexpr size_t past_minutes = 16;
  return CivilTime::parse(cell.substr(0, cell.find_first_of("+-", past_minutes)));
}

std::partial_ordering order_of_cell(std::string_view cell, std::string_view value) {
  const auto other = number_in_cell(value);
  if (const auto number = other ? number_in_cell(cell) : std::nullopt) return *number <=> *other;
  const auto period = CivilTime::parse(value);
  if (const auto time = period ? time_in_cell(cell) : std::nullopt) return order_to_period(*time, *period);
  return cell != value && (other || is_null_cell(cell)) ? std::partial_ordering::unordered : cell <=> value;
}

}  // namespace

bool is_null_cell(std::string_view cell) {
  return cell.empty() || (cell.size() <= 4 && is_among(cell, "NA N/A n/a NaN nan NaT null NULL None #N/A <NA>"));
}

std::optional<long double> number_in_cell(std::string_view cell) {
  if (const auto whole = parse_number<int64_t>(cell)) return static_cast<long double>(*whole);
  if (const auto whole = parse_number<uint64_t>(cell)) return static_cast<long double>(*whole);
  if (const auto number = parse_number<double>(cell); number && !std::isnan(*number)) return *number;
  if (is_one_of(cell, "true false")) return is_one_of(cell, "true") ? 1 : 0;
  return std::nullopt;
}

std::optional<CivilTime> CivilTime::parse(std::string_view text) {
  constexpr std::array<std::string_view, 6> separators{"", "-", "-", "T ", ":", ":"};
  constexpr std::array<std::pair<int, int>, 6> ranges{{{0, 9999}, {1, 12}, {1, 31}, {0, 23}, {0, 59}, {0, 60}}};
  if (text.ends_with('Z')) text.remove_suffix(1);
  CivilTime time{.given = 0};
  for (size_t& i = time.given; i < ranges.size() && !text.empty(); ++i) {
    if (i > 0 && separators.at(i).find(text[0]) == std::string_view::npos) return std::nullopt;
    const size_t length = i == 0 ? 4 : 3;
    const auto field =
        text.size() < length ? std::nullopt : parse_number<int>(text.substr(0, length).substr(i > 0 ? 1 : 0));
    if (!field || field < ranges.at(i).first || field > ranges.at(i).second) return std::nullopt;
    time.fields.at(i) = *field;
    text.remove_prefix(length);
  }
  const bool ends_in_fraction = time.given == ranges.size() && text.starts_with('.');
  return time.given > 0 && (text.empty() || ends_in_fraction) ? std::optional(time) : std::nullopt;
}

std::string CivilTime::text() const {
  const auto [year, month, day, hour, minute, second] = fields;
  const std::string date = fmt::format("{:04}-{:02}-{:02}", year, month, day);
  return hour + minute + second == 0 ? date : fmt::format("{}T{:02}:{:02}:{:02}", date, hour, minute, second);
}

Condition::Condition(std::string_view text) {
  constexpr std::string_view signs = "=!<>~";
  const size_t begin = std::min(text.find_first_of(signs), text.size());
  const size_t end = std::min(text.find_first_not_of(signs, begin), text.size());
  name_ = without_quotes(text.substr(0, begin));
  operator_ = text.substr(begin, end - begin);
  if (name_.empty() || operator_.empty() || !is_among(operator_, "= != < <= > >=") || trimmed(text.substr(end)).empty())
    throw std::invalid_argument("NAME OP VALUE, such as 'time<2018', where OP is one of = != < <= > >=");
  const std::string_view value = trimmed(text.substr(end));
  const bool is_one = without_quotes(value) != value && std::ranges::count(value, value[0]) == 2;
  for (const std::string_view each : is_one ? std::vector{value} : split(value, ','))
    values_.emplace_back(without_quotes(each));
  if (values_.size() > 1 && operator_ != "=" && operator_ != "!=")
    throw std::invalid_argument("a list of values only after = or !=");
}

std::string Condition::text() const {
  return fmt::format("{}{}{}", name_, operator_, fmt::join(values_, ","));
}

template <class Compare>
bool Condition::holds(Compare order_to) const {
  if (operator_ == "=" || operator_ == "!=") {
    const auto is_equal = [&](const std::string& value) { return std::is_eq(order_to(value)); };
    return (std::ranges::count_if(values_, is_equal) > 0) == (operator_ == "=");
  }
  const std::partial_ordering order = order_to(values_.front());
  return (operator_[0] == '<' ? std::is_lt(order) : std::is_gt(order)) || (operator_.size() == 2 && std::is_eq(order));
}

bool Condition::holds_for_text(std::string_view cell) const {
  return holds([&](const std::string& value) { return order_of_cell(cell, value); });
}

bool Condition::may_hold_between(std::string_view low, std::string_view high, bool is_text) const {
  if (low == high) return holds_for_text(low);
  if (is_text) {
    const auto has_other_order = [](const std::string& value) {
      return number_in_cell(value) || CivilTime::parse(value);
    };
    if (std::ranges::any_of(values_, has_other_order)) return true;
  }
  const auto order = [&](std::string_view bound, std::string_view value) -> std::partial_ordering {
    return is_text ? bound <=> value : order_of_cell(bound, value);
  };
  if (operator_ == "!=") {
    return std::ranges::none_of(values_, [&](const std::string& value) {
      return std::is_eq(order(low, value)) && std::is_eq(order(high, value));
    });
  }
  return std::ranges::any_of(values_, [&](const std::string& value) {
    const bool is_strict = operator_ == "<" || operator_ == ">";
    const bool lies_above = is_strict ? std::is_gteq(order(low, value)) : std::is_gt(order(low, value));
    const bool lies_below = is_strict ? std::is_lteq(order(high, value)) : std::is_lt(order(high, value));
    return (!lies_above || operator_[0] == '>') && (!lies_below || operator_[0] == '<');
  });
}

void Condition::refuse_as_number(const std::string& value) const {
  throw Error(Failure::usage, printable(fmt::format("{} holds numbers, and '{}' is not a number", name_, value)));
}

void Condition::require_numbers() const {
  for (const std::string& value : values_) {
    if (!value.empty() && !number_in_cell(value)) refuse_as_number(value);
  }
}

void Condition::number_classes(const std::vector<std::string>& names) {
  for (std::string& value : values_) {
    if (value.empty() || parse_number<double>(value)) continue;
    const auto found = std::ranges::find(names, value);
    if (found == names.end())
      throw Error(Failure::usage,
                  printable(fmt::format("{} has no class '{}'; it has {}", name_, value, list_of(names, 40))));
    value = std::to_string(found - names.begin());
  }
}

bool Condition::holds_for_number(double number, bool is_float32) const {
  return holds([&](const std::string& value) {
    const auto other = parse_number<double>(value);
    if (!other) refuse_as_number(value);
    return number <=> (is_float32 ? double{static_cast<float>(*other)} : *other);
  });
}

bool Condition::holds_for_time(const CivilTime& time) const {
  return holds([&](const std::string& value) {
    if (const auto period = CivilTime::parse(value)) return order_to_period(time, *period);
    throw Error(Failure::usage,
                printable(fmt::format(
                    "{} holds times, and '{}' is not a time; write it as 2018, 2018-03, 2018-03-01 or 2018-03-01T06:00",
                    name_, value)));
  });
}

}  // namespace pixstat::inline conventions
