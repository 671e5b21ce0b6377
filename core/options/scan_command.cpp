#include "core/options/scan_command.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline options {
namespace {

std::vector<std::string> options_to_flags(const Options& options) {
  std::vector<std::string> words;
  const Json settings = options_to_json(options, OptionScope::document);
  for (const auto& [name, setting] : settings.items()) {
    std::string flag = "--" + name;
    std::ranges::replace(flag, '_', '-');
    for (const Json& value : setting.is_array() ? setting : Json::array({setting})) {
      words.push_back(flag);
      if (!value.is_boolean()) words.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
  return words;
}

}  // namespace

ScanCommand::ScanCommand(const std::vector<std::string>& sources, const Options& options) : arguments_{"scan"} {
  for (const std::string& source : sources)
    arguments_.push_back(source.starts_with('-') && source != "-" ? "./" + source : source);
  *this = with(options);
}

ScanCommand ScanCommand::with(const Options& added) const {
  const std::vector<std::string> flags = options_to_flags(added);
  std::vector<std::string> arguments = arguments_;
  // After "--" they would be sources.
  arguments.insert(std::ranges::find(arguments, "--"), flags.begin(), flags.end());
  return ScanCommand(std::move(arguments));
}

std::string ScanCommand::text() const {
  std::string text = "pixstat";
  for (const std::string& argument : arguments_) text += ' ' + shell_quoted(printable(argument));
  return text;
}

}  // namespace pixstat::inline options
