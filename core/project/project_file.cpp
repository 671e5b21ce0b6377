#include "core/project/project_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/project/classes_section.hpp"
#include "core/project/yaml_tree.hpp"

namespace pixstat::inline project {
namespace {

using NodeType = YamlNode::Type;

/// Those that shape an image's values.
constexpr std::string_view own_options =
    "nodata background clip resize crop letterbox fill interpolation color blend stored exif scale axes";
/// These say where to find a project file, or need a place to write to.
constexpr std::string_view flag_only_options = "config project manifest";

class ProjectParser {
 public:
  ProjectParser(const std::string& label, std::string_view folder)
      : file_{.project = {.label = label}}, prefix_(glob_escaped(folder)) {}

  ProjectFile parse(const YamlNode& root) {
    for (const YamlNode& section :
         entries_of(root, "a project file has the keys inputs, labels, classes, splits and options")) {
      if (section.key == "inputs") {
        read_inputs(section);
      } else if (section.key == "labels") {
        read_labels(section);
      } else if (section.key == "classes") {
        file_.project.legend = read_classes_section(section, file_.project.label);
      } else if (section.key == "splits") {
        for (const YamlNode& entry : entries_of(section, "splits takes train, val and test, each with its patterns"))
          read_split(entry);
      } else if (section.key == "options") {
        for (const YamlNode& entry : entries_of(section, "options takes names with values, as in resize: 256"))
          read_option(entry);
      } else if (find_option(option_name(section)) != nullptr) {
        throw fault(section, section.key + " belongs under the key options");
      } else {
        throw fault(section, no_such("key", section.key, {"inputs", "labels", "classes", "splits", "options"}));
      }
    }
    auto& roles = file_.project.roles;
    std::stable_partition(roles.begin(), roles.end(), [](const auto& each) { return each.role == Role::labels; });
    return std::move(file_);
  }

 private:
  Error fault(const YamlNode& node, std::string_view text) const {
    return fault_at(file_.project.label, node.line, text);
  }

  static std::string option_name(const YamlNode& entry) {
    std::string name = entry.key;
    std::ranges::replace(name, '-', '_');
    return name;
  }

  const std::vector<YamlNode>& entries_of(const YamlNode& node, std::string_view expected) const {
    if (node.type != NodeType::map && node.type != NodeType::null) throw fault(node, expected);
    return node.children;
  }

  /// One text, or a list of them.
  std::span<const YamlNode> texts_of(const YamlNode& node, std::string_view noun) const {
    const auto texts = node.type == NodeType::list ? std::span(node.children) : std::span(&node, 1);
    if (texts.empty() || node.type == NodeType::null)
      throw fault(node, fmt::format("{} has no {}; one that begins with # or ! needs quotes", node.key, noun));
    for (const YamlNode& each : texts) {
      if (each.type != NodeType::text || each.text.empty())
        throw fault(each, fmt::format("{} takes a {}, or a list of them", node.key, noun));
      if (each.text.size() > PATH_MAX || each.text.find('\0') != std::string::npos)
        throw fault(each, fmt::format("a {} has at most {}, and no NUL", noun, count_of(PATH_MAX, "byte")));
    }
    return texts;
  }

  std::string glob_of(const YamlNode& node) {
    if (++patterns_ > limits::globs) throw fault(node, "the file has more than " + count_of(limits::globs, "pattern"));
    std::string glob = node.text.substr(node.text.starts_with("./") ? 2 : 0);
    if (glob.starts_with('/') || is_within(glob, ".."))
      throw fault(node, fmt::format("the pattern {} points outside the source; write the path within it", glob));
    if (glob.empty() || glob.ends_with('/')) glob += '*';
    return join_path(prefix_, glob);
  }

  void add_roles(const YamlNode& node, Project::RolePattern pattern) {
    for (const YamlNode& each : texts_of(node, "pattern")) {
      pattern.glob = glob_of(each);
      pattern.line = each.line;
      file_.project.roles.push_back(pattern);
    }
  }

  void read_inputs(const YamlNode& section) {
    if (section.type == NodeType::text || section.type == NodeType::list)
      return add_roles(section, {.input = "images"});
    for (const YamlNode& input : section.children)
      input.type == NodeType::map ? read_input(input) : add_roles(input, {.input = input.key});
  }

  void read_labels(const YamlNode& section) {
    if (section.type == NodeType::text || section.type == NodeType::list)
      return add_roles(section, {.role = Role::labels});
    for (const YamlNode& series : section.children) add_roles(series, {.role = Role::labels, .series = series.key});
  }

  void read_input(const YamlNode& input) {
    size_t selections = 0;
    for (const YamlNode& entry : input.children) {
      if (entry.key == "files") {
        ++selections;
        add_roles(entry, {.input = input.key});
      } else if (entry.key == "channels") {
        ++selections;
        if (entry.type != NodeType::map || entry.children.empty())
          throw fault(entry, R"(channels takes names with patterns, as in VV: "*_vv.tif")");
        for (const YamlNode& channel : entry.children)
          add_roles(channel, {.role = Role::channel, .input = input.key, .channel = channel.key});
      } else {
        add_setting(entry, own_option(entry), file_.input_settings[input.key]);
      }
    }
    if (selections != 1) throw fault(input, fmt::format("the input {} needs either files or channels", input.key));
  }

  const OptionSpec& own_option(const YamlNode& entry) const {
    const OptionSpec* const spec = find_option(option_name(entry));
    if (spec != nullptr && is_among(spec->name, own_options)) return *spec;
    if (spec != nullptr) throw fault(entry, entry.key + " applies to all inputs, and belongs under the key options");
    std::vector<std::string> names{"files", "channels"};
    for (const std::string_view name : split(own_options, ' ')) names.emplace_back(name);
    throw fault(entry, no_such("key", entry.key, names));
  }

  void read_split(const YamlNode& entry) {
    const std::optional<Split> named = split_of_word(entry.key);
    if (!named) throw fault(entry, no_such("split", entry.key, {split_names.begin(), split_names.end()}));
    for (const YamlNode& each : texts_of(entry, "pattern"))
      file_.project.splits.push_back({glob_of(each), *named, each.line});
  }

  void read_option(const YamlNode& entry) {
    const std::string name = option_name(entry);
    if (is_among(name, flag_only_options)) throw fault(entry, "a project file cannot set " + name);
    if (const OptionSpec* const spec = find_option(name)) return add_setting(entry, *spec, file_.settings);
    std::vector<std::string> names;
    for (const OptionSpec& spec : option_specs()) {
      if (spec.scope == OptionScope::document && !is_among(spec.name, flag_only_options)) names.emplace_back(spec.name);
    }
    throw fault(entry, no_such("option", entry.key, names));
  }

  /// YAML has spellings of its own for switches and for NaN.
  std::string value_of(const YamlNode& node, const OptionSpec& spec) {
    if (is_among(spec.name, "include exclude")) return glob_of(node);
    const std::string word = lower_case(node.text);
    if (spec.type == OptionSpec::Type::flag && is_among(word, "yes on")) return "true";
    if (spec.type == OptionSpec::Type::flag && is_among(word, "no off")) return "false";
    return spec.type == OptionSpec::Type::number && word == ".nan" ? "nan" : node.text;
  }

  void add_setting(const YamlNode& entry, const OptionSpec& spec, std::vector<Setting>& settings) {
    if (std::ranges::count(settings, &spec, &Setting::spec) > 0) throw fault(entry, entry.key + " is set twice");
    Setting setting{&spec, {}, entry.line};
    for (const YamlNode& each : texts_of(entry, "value")) setting.values.push_back(value_of(each, spec));
    if (setting.values.size() > 1 && !spec.repeats()) {
      if (spec.traits.separator == 0) throw fault(entry, entry.key + " takes one value, not a list");
      setting.values = {fmt::format("{}", fmt::join(setting.values, std::string(1, spec.traits.separator)))};
    }
    try {
      Options unused;
      for (const std::string& value : setting.values) set_option(unused, spec, value, entry.key);
    } catch (const Error& error) {
      throw fault(entry, error.what());
    }
    settings.push_back(std::move(setting));
  }

  ProjectFile file_;
  std::string prefix_;
  size_t patterns_ = 0;
};

}  // namespace

ProjectFile parse_project_file(const std::string& text, const std::string& label, std::string_view folder) {
  return ProjectParser(label, folder).parse(parse_yaml(text, label));
}

}  // namespace pixstat::inline project
