#include "core/storage/aws/profile.hpp"

#include <fmt/format.h>

#include <fstream>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::aws {
namespace {

std::string file_of(const char* name, std::string_view usual) {
  std::string path = variable({name});
  if (path.empty()) path = usual;
  return path.starts_with("~/") ? variable({"HOME"}) + path.substr(1) : path;
}

/// In the config file, a profile's section is [profile NAME], or [default].
bool is_section_of(std::string_view line, const std::string& name, bool is_config) {
  std::string_view title = trimmed(line.substr(1, line.find(']') - 1));
  if (!is_config || title == "default") return title == name;
  if (!title.starts_with("profile ")) return false;
  title = trimmed(title.substr(title.find(' ')));
  return title == name || title == '"' + name + '"';
}

}  // namespace

std::string variable(std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    const char* const value = std::getenv(name);
    std::string text(trimmed(value != nullptr ? value : ""));
    if (printable(text) != text) throw Error(Failure::usage, fmt::format("{} contains a control character", name));
    if (!text.empty()) return text;
  }
  return "";
}

Profile::Profile(std::string name) : name_(std::move(name)) {
  read(file_of("AWS_CONFIG_FILE", "~/.aws/config"), true);
  read(file_of("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"), false);
}

Profile Profile::chosen() {
  const std::string name = variable({"AWS_PROFILE", "AWS_DEFAULT_PROFILE"});
  return name.empty() ? Profile("default") : named(name);
}

Profile Profile::named(const std::string& name) {
  Profile profile(name);
  if (!profile.exists_) {
    throw Error(Failure::data,
                fmt::format("there is no AWS profile {} in the config file or the credentials file", printable(name)));
  }
  return profile;
}

void Profile::read(const std::string& path, bool is_config) {
  std::ifstream file(path);
  bool is_ours = false;
  std::string parent;
  for (std::string text; std::getline(file, text);) {
    const std::string_view line = trimmed(without_byte_order_mark(text));
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[')) {
      is_ours = is_section_of(line, name_, is_config);
      exists_ = exists_ || is_ours;
      parent.clear();
    } else if (const size_t equals = line.find('='); is_ours && equals != std::string_view::npos) {
      if (line.data() == text.data()) parent.clear();  // Only indented lines are nested.
      const std::string key = lower_case(trimmed(line.substr(0, equals)));
      const std::string& value = values_[parent + key] = trimmed(line.substr(equals + 1));
      if (value.empty() && parent.empty()) parent = key + '.';
    }
  }
}

}  // namespace pixstat::aws
