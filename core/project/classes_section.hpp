#pragma once

#include "core/layout/legend.hpp"
#include "core/project/yaml_tree.hpp"

namespace pixstat::inline project {

/// What the key `classes` of a project file says. Throws Error, which calls the file `label`.
Legend read_classes_section(const YamlNode& section, std::string_view label);

}  // namespace pixstat::inline project
