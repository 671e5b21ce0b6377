#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

namespace pixstat::aws {

/// Settings by their names in lower case. The lines that are indented under a setting are further lines of its value.
using Section = std::map<std::string, std::string>;

/// The sections of an INI file with their titles, in order, as botocore reads them through Python's configparser.
/// None if there is no such file. Throws Error, which names a line but never quotes it.
std::vector<std::pair<std::string, Section>> read_config_file(const std::string& path);

/// One of the settings that are indented under `parent`, or nothing. Throws Error if `parent` has a plain value.
std::string nested_setting(const Section& section, const std::string& parent, const std::string& key);

}  // namespace pixstat::aws
