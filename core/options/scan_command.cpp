#include "core/options/scan_command.hpp"

#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/address.hpp"
#include "core/base/text.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline options {
namespace {

/// A control character must neither reach the terminal nor change the word, and only $'...' has escapes for it.
std::string as_shell_word(const std::string& word) {
  if (printable(word) == word) return shell_quoted(word);
  std::string escaped;
  for (const char c : word) escaped.append(c == '\\' || c == '\'' ? "\\" : "").push_back(c);
  return "$'" + printable(escaped) + '\'';
}

}  // namespace

ScanCommand::ScanCommand(const std::vector<std::string>& sources, const Options& options) {
  for (const std::string& source : sources)
    parts_.push_back({"", {source.starts_with('-') && source != "-" ? "./" + source : source}});
  const Json settings = options_to_json(options, OptionScope::document);
  for (const auto& [name, values] : settings.items()) {
    for (const Json& value : values) add(name, value_text(value));  // A scalar yields itself.
  }
}

ScanCommand ScanCommand::of_words(std::vector<std::string> words) {
  return ScanCommand(std::vector{Part{"", std::move(words)}});
}

void ScanCommand::add(const std::string& option, const std::string& value) {
  Part part{option, {"--" + flag_name(option)}};
  if (request_option(option).type != OptionSpec::Type::flag) part.words.push_back(value);
  // After "--" it would be a source.
  parts_.insert(std::ranges::find_if(parts_, [](const Part& each) { return each.words.front() == "--"; }), part);
}

ScanCommand ScanCommand::with(const Advice& advice) const {
  ScanCommand advised = *this;
  for (const auto& [option, value] : advice.options) {
    if (value.empty() || !request_option(option).advice_adds())
      std::erase_if(advised.parts_, [&name = option](const Part& part) { return part.option == name; });
    if (!value.empty()) advised.add(option, value);
  }
  return advised;
}

ScanCommand ScanCommand::replacing(const std::string& from, const std::string& to) const {
  ScanCommand changed = *this;
  for (Part& part : changed.parts_) {
    if (part.option.empty()) {
      std::ranges::replace(part.words, from, to);
    } else if (part.value == from) {
      // The value ends the last word, also in --output=FILE and -oFILE.
      std::string& word = part.words.back();
      if (word.ends_with(from)) word.replace(word.size() - from.size(), from.size(), to);
      part.value = to;
    }
  }
  return changed;
}

ScanCommand ScanCommand::swapping(const std::string& first, const std::string& second) const {
  const std::string no_argument(1, '\0');
  return replacing(first, no_argument).replacing(second, first).replacing(no_argument, second);
}

ScanCommand ScanCommand::with_flag_for(const std::string& operand, const std::string& flag) const {
  ScanCommand changed = *this;
  const auto is_it = [&](const Part& part) { return part.option.empty() && part.words == std::vector{operand}; };
  const auto part = std::find_if(changed.parts_.rbegin(), changed.parts_.rend(), is_it);
  if (part != changed.parts_.rend()) part->words = {flag, operand};
  return changed;
}

std::string ScanCommand::text() const {
  std::string text = "pixstat";
  for (const Part& part : parts_) {
    for (const std::string& word : part.words) text += ' ' + as_shell_word(without_secrets(word));
  }
  return text;
}

std::string with_flags(const std::string& message, const std::vector<std::string>& other_options) {
  static const RE2 mention(R"((\bthe (?:option '?([a-z_0-9]+)'?|options ([a-z_]+) and ([a-z_]+))))", RE2::Latin1);
  std::string text;
  const char* copied = message.data();
  re2::StringPiece rest(message);
  re2::StringPiece whole;
  for (std::string only, first, second; RE2::FindAndConsume(&rest, mention, &whole, &only, &first, &second);) {
    if (find_option(only + first) == nullptr && std::ranges::count(other_options, only + first) == 0) continue;
    text.append(copied, whole.data()).append("--" + flag_name(only + first));
    if (!second.empty()) text += " and --" + flag_name(second);
    copied = whole.data() + whole.size();
  }
  return text.append(copied, message.data() + message.size());
}

std::string flag_name(std::string_view option) {
  std::string name(option);
  std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace pixstat::inline options
