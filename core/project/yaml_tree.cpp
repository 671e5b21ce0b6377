#include "core/project/yaml_tree.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "core/base/encoding.hpp"
#include "core/base/failed_download.hpp"
#include "core/base/json.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline project {
namespace {

constexpr size_t max_yaml_depth = 8;
constexpr size_t max_yaml_values = 20'000;
constexpr std::string_view merge_key = "<<";

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view label) : label_(label) {}

  YamlNode take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, yaml-cpp begins one empty document after another.
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "unexpected character");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add_leaf(node_at(mark, Type::null), anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = node_at(mark, Type::text);
    // "!masks/*", as in .gitignore, would be lost as a tag.
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org"))
      throw fault_at(label_, node.line, "text that begins with ! needs quotes");
    node.text = value;
    add_leaf(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw fault_at(label_, node_at(mark, Type::null).line, "an alias refers to itself");
    add_leaf(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, Type::list), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, Type::map), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  using Type = YamlNode::Type;

  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    /// In a map, the key that waits for its value.
    std::optional<YamlNode> key;
    std::map<std::string, size_t> key_lines;
  };

  static YamlNode node_at(const YAML::Mark& mark, Type type) {
    return {.type = type, .line = static_cast<size_t>(mark.line) + 1};
  }

  void charge(const YamlNode& node, size_t depth) {
    if (depth > max_yaml_depth) throw fault_at(label_, node.line, "lists and maps are nested too deeply");
    bytes_ += node.key.size() + node.text.size();
    if (++values_ > max_yaml_values || bytes_ > limits::project_bytes) {
      throw fault_at(label_, node.line,
                     fmt::format("the file has more than {} or {}, when its aliases are expanded",
                                 count_of(max_yaml_values, "value"), count_of(limits::project_bytes, "byte")));
    }
    for (const YamlNode& child : node.children) charge(child, depth + 1);
  }

  void add_leaf(YamlNode node, YAML::anchor_t anchor) {
    charge(node, open_.size());
    add(std::move(node), anchor);
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    charge(node, open_.size());
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    if (closed.key_lines.contains(std::string(merge_key))) merge_into(closed);
    add(std::move(closed.node), closed.anchor);
  }

  /// "<<: *shared" adds the keys that a map lacks.
  void merge_into(Open& map) const {
    std::vector<YamlNode>& entries = map.node.children;
    const auto place = std::ranges::find(entries, merge_key, &YamlNode::key);
    const YamlNode merged = std::move(*place);
    entries.erase(place);
    for (const YamlNode& other : merged.type == Type::list ? merged.children : std::vector{merged}) {
      if (other.type != Type::map) throw fault_at(label_, merged.line, "<< takes a map, or a list of maps");
      for (const YamlNode& entry : other.children) {
        if (map.key_lines.emplace(entry.key, entry.line).second) entries.push_back(entry);
      }
    }
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      if (node.type == Type::null) return;
      if (root_.type != Type::null) throw fault_at(label_, node.line, "a second document begins here; join the two");
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.type == Type::map && !parent.key) return add_key(parent, std::move(node));
    if (const auto key = std::exchange(parent.key, std::nullopt)) {
      node.key = key->text;
      node.line = key->line;
    }
    parent.node.children.push_back(std::move(node));
  }

  void add_key(Open& map, YamlNode key) const {
    if (key.text.empty()) throw fault_at(label_, key.line, "a key must be a name");
    if (const auto [first, is_new] = map.key_lines.emplace(key.text, key.line); !is_new)
      throw fault_at(label_, key.line, fmt::format("the key {} is in line {} too", key.text, first->second));
    map.key = std::move(key);
  }

  std::string_view label_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  int document_start_ = -1;
  size_t values_ = 0;
  size_t bytes_ = 0;
};

/// What yaml-cpp would misread in silence.
void check_line(std::string_view line, size_t number, std::string_view label) {
  if (line.find('\0') != std::string_view::npos || as_utf8(line) != line)
    throw fault_at(label, number, "the file is not in UTF-8; save it with that encoding");
  const size_t start = line.find_first_not_of(" \t");
  if (start == std::string_view::npos || line[start] == '#') return;
  if (line.find('\t') < start) throw fault_at(label, number, "YAML takes no tabs for indenting; use spaces");
  if (line.substr(start).starts_with("\u00A0"))
    throw fault_at(label, number, "it is indented with no-break spaces; use plain ones");
}

std::string syntax_fault(const YAML::Exception& error) {
  if (error.msg.starts_with(YAML::ErrorMsg::UNKNOWN_ANCHOR) || error.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND ||
      error.msg == YAML::ErrorMsg::CHAR_IN_ALIAS)
    return R"(a pattern that begins with * needs quotes, as in "*.png")";
  return fmt::format("this is not valid YAML ({}); check the indenting, and put patterns in 'quotes'", error.msg);
}

}  // namespace

Error fault_at(std::string_view label, size_t line, std::string_view fault, Failure failure) {
  constexpr size_t max_fault_bytes = 1000;
  return {failure, printable(fmt::format("{}, line {}: {}", label, line, fault.substr(0, max_fault_bytes)))};
}

std::string yaml_text_of(std::string bytes, std::string_view label) {
  const auto refusal = [&](std::string_view fault) {
    return Error(Failure::data, printable(fmt::format("the project file {} {}", label, fault)));
  };
  if (bytes.size() > limits::project_bytes) throw refusal("has more than " + count_of(limits::project_bytes, "byte"));
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) bytes = to_utf8(bytes, "UTF-16").value_or(bytes);
  const std::string_view plain = without_byte_order_mark(bytes);
  if (plain.find_first_not_of(" \t\r\n") == std::string_view::npos) throw refusal("is empty");
  if (const auto what = failed_download(as_bytes(plain))) throw refusal(fmt::format("cannot be read: {}", *what));

  std::string text;
  for (size_t i = 0; i < plain.size(); ++i) {
    if (!plain.substr(i).starts_with("\r\n")) text += plain[i] == '\r' ? '\n' : plain[i];
  }
  size_t number = 0;
  for (const std::string_view line : split(text, '\n')) check_line(line, ++number, label);
  return text;
}

YamlNode parse_yaml(const std::string& text, std::string_view label) try {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  TreeBuilder builder(label);
  for (bool has_more = true; has_more;) has_more = parser.HandleNextDocument(builder);
  return builder.take_root();
} catch (const YAML::Exception& error) {
  throw fault_at(label, static_cast<size_t>(std::max(error.mark.line, 0)) + 1, syntax_fault(error));
}

}  // namespace pixstat::inline project
