#include "core/project/classes_section.hpp"

#include <fmt/ranges.h>

#include "core/base/text.hpp"
#include "core/options/color_text.hpp"

namespace pixstat::inline project {
namespace {

ClassValue class_value_in(const std::string& text, size_t line, std::string_view label) {
  if (const auto number = parse_number<int64_t>(text); number >= INT32_MIN && number <= UINT32_MAX) return {*number};
  if (const auto color = parse_color(text)) return {color->begin(), color->end()};
  throw fault_at(label, line,
                 fmt::format(R"(a class is a whole number, or a colour such as "128,64,128", and not '{}')", text));
}

ClassValue ignored_value_in(const YamlNode& entry, std::string_view label) {
  // Three numbers could as well be three classes.
  if (entry.type != YamlNode::Type::text)
    throw fault_at(label, entry.line, R"(ignore takes one number, or one colour such as "0,0,0")");
  return class_value_in(entry.text, entry.line, label);
}

std::map<ClassValue, std::string> class_names_in(const YamlNode& entry, std::string_view label) {
  constexpr std::string_view expected =
      "names takes a list of names from class 0 on, or values with names, as in 7: road";
  if (entry.type == YamlNode::Type::text) throw fault_at(label, entry.line, expected);
  std::map<ClassValue, std::string> names;
  for (const YamlNode& named : entry.children) {
    if (named.type != YamlNode::Type::text) throw fault_at(label, named.line, expected);
    const ClassValue value = entry.type == YamlNode::Type::list ? ClassValue{std::ssize(names)}
                                                                : class_value_in(named.key, named.line, label);
    if (!names.emplace(value, named.text).second)
      throw fault_at(label, named.line, fmt::format("the class {} has two names", named.key));
  }
  return names;
}

}  // namespace

Legend read_classes_section(const YamlNode& section, std::string_view label) {
  if (section.type != YamlNode::Type::map && section.type != YamlNode::Type::null) {
    throw fault_at(
        label, section.line,
        "classes takes the keys names and ignore; the switch that counts them belongs under the key options");
  }
  Legend legend;
  for (const YamlNode& entry : section.children) {
    if (entry.key == "names") {
      legend.names = class_names_in(entry, label);
    } else if (entry.key == "ignore") {
      legend.ignored = ignored_value_in(entry, label);
    } else {
      throw fault_at(label, entry.line, no_such("key", entry.key, {"names", "ignore"}));
    }
  }
  return legend;
}

}  // namespace pixstat::inline project
