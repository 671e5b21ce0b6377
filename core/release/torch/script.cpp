// Follows the code of `forward` without running it: each call of an operator becomes a node of a graph. Conditions are
// not evaluated, so a step within an `if` or a loop may not run.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/release/literals.hpp"
#include "core/release/torch/aten_graph.hpp"
#include "core/release/torch/script_tokens.hpp"
#include "core/release/torch/torch.hpp"

namespace pixstat::inline release {
namespace {

class ScriptReader {
 public:
  ScriptReader(TorchArchive& archive, const Checkpoint& module)
      : archive_(archive), module_(module), constants_(archive, "constants") {}

  const AtenGraph& read() {
    const Value self{.module = module_.top()};
    const auto forward = find_function(std::string(module_.class_of(module_.top())), "forward");
    if (!forward) return graph_;
    const std::vector<LazyTensor> examples = traced_inputs();
    std::vector<Value> arguments{self};
    for (const std::string_view parameter : std::span(forward->parameters).subspan(1)) {
      const std::string name(split(parameter, ':').front());
      const bool is_tensor = parameter.find(": Tensor") != std::string_view::npos;
      const LazyTensor example = arguments.size() <= examples.size() ? examples[arguments.size() - 1] : LazyTensor();
      // A trace takes other sizes too.
      if (is_tensor) graph_.add_input(name, InputShape(example.shape.size()), example.type);
      arguments.push_back({is_tensor ? name : "?"});
    }
    run(*forward, arguments);
    return graph_;
  }

  /// Freezing writes attributes into the code, under their own names.
  std::vector<Statement> written_numbers(const std::string& where) const {
    std::vector<Statement> all;
    for (const auto& [file, source] : sources_) {
      for (const Statement& found : literals_in(source, file))
        all.push_back({.where = where, .mean = found.mean, .std = found.std, .by = AppliedBy::buffers});
    }
    return all;
  }

 private:
  /// The front of a model is far shorter.
  static constexpr size_t max_steps = 20'000;
  static constexpr size_t max_depth = 100;

  struct Value {
    /// In the graph. "?" is unknown, and an empty one is None.
    std::string name = "?";
    std::optional<Checkpoint::Id> module;
    /// The dotted name of a function, or that of the module's method.
    std::string path;
  };
  using Variables = std::map<std::string_view, Value>;

  bool is_done() { return ++steps_ > max_steps || depth_ > max_depth || graph_.is_past_front(); }

  /// Only their types and shapes. PyTorch 2 keeps them with a trace, by the method's name.
  std::vector<LazyTensor> traced_inputs() {
    std::vector<LazyTensor> examples;
    if (!archive_.has(traced_inputs_name + ".pkl")) return examples;
    const Checkpoint inputs(archive_, traced_inputs_name);
    for (const auto& [method, list] : inputs.entries_of(inputs.top())) {
      if (method != "forward" || !examples.empty()) continue;
      for (const auto& [number, id] : inputs.entries_of(list)) {
        const LazyTensor tensor = inputs.tensor_of(id).value_or(LazyTensor());
        examples.push_back({.shape = tensor.shape, .type = tensor.type});
        if (examples.size() == limits::model_inputs) break;
      }
    }
    return examples;
  }

  /// `owner` is the dotted name of a class, or with `is_free` that of a Python module.
  std::optional<ScriptFunction> find_function(const std::string& owner, std::string_view name, bool is_free = false) {
    const size_t end = is_free ? owner.size() : std::min(owner.rfind('.'), owner.size());
    std::string file = owner.substr(0, end);
    std::ranges::replace(file, '.', '/');
    file = fmt::format("code/{}.py", file);
    if (!archive_.has(file)) return std::nullopt;
    if (!sources_.contains(file)) sources_[file] = archive_.text(file);
    steps_ += sources_.at(file).size() >> 16;  // For the search.
    return find_script_function(sources_.at(file), owner.substr(std::min(end + 1, owner.size())), name);
  }

  Value run(const ScriptFunction& function, const std::vector<Value>& arguments) {
    Variables variables;
    for (size_t i = 0; i < std::min(arguments.size(), function.parameters.size()); ++i)
      variables[split(function.parameters[i], ':').front()] = arguments[i];
    const bool is_called_in_branch = is_in_branch_;
    for (const std::string_view line : function.body) {
      if (is_done()) break;
      is_in_branch_ = is_called_in_branch || line.starts_with(' ');
      ScriptTokens tokens(line);
      if (tokens.accept("return")) return evaluate_all(tokens, variables, "");
      const size_t equals = line.find(" = ");
      if (equals == std::string_view::npos || line.find_first_of("(\"") < equals) {
        evaluate_all(tokens, variables, "");
        continue;
      }
      ScriptTokens right(line.substr(equals + 3));
      const Value value = evaluate_all(right, variables, "");
      const std::string_view names = split(line.substr(0, equals), ':').front();
      const bool is_plain = !line.starts_with(' ') && names.find(',') == std::string_view::npos;
      for (const std::string_view name : split(names, ',')) {
        Value& variable = variables[trimmed(name)];
        variable = is_plain || !value.path.empty() || value.module ? value : operate("if", {value, variable});
      }
    }
    return {};
  }

  /// Reads up to `closing`. Anything but commas between the values is passed over.
  std::vector<Value> evaluate_list(ScriptTokens& tokens, Variables& variables, std::string_view closing) {
    std::vector<Value> values;
    ++depth_;
    while (!tokens.peek().empty() && !tokens.accept(closing) && !is_done()) {
      if (tokens.accept(",") || tokens.accept(":")) continue;
      if (tokens.accept("=")) {
        if (!values.empty()) values.pop_back();  // The last value was a keyword.
      } else {
        values.push_back(evaluate(tokens, variables));
      }
    }
    --depth_;
    return values;
  }

  Value evaluate_all(ScriptTokens& tokens, Variables& variables, std::string_view closing) {
    const std::vector<Value> values = evaluate_list(tokens, variables, closing);
    return values.size() == 1 ? values.front() : operate("?", values);
  }

  Value evaluate(ScriptTokens& tokens, Variables& variables) {
    Value value = evaluate_start(tokens, variables);
    while (!is_done()) {
      if (tokens.accept(".")) {
        value = attribute(value, tokens.take());
      } else if (tokens.accept("(")) {
        value = call(value, evaluate_list(tokens, variables, ")"));
      } else if (tokens.accept("[")) {
        evaluate_list(tokens, variables, "]");
        value = operate("?", {value});
      } else {
        break;
      }
    }
    return value;
  }

  Value evaluate_start(ScriptTokens& tokens, Variables& variables) {
    const std::string_view token = tokens.take();
    if (token == "(") return evaluate_all(tokens, variables, ")");
    if (token == "[") return list_of_values(evaluate_list(tokens, variables, "]"));
    if (token == "None") return {""};
    if (const auto found = variables.find(token); found != variables.end()) return found->second;
    if (const auto number = parse_number<double>(token)) return {graph_.add_numbers({*number})};
    return {.path = std::string(token.starts_with('"') ? token.substr(1, token.size() - 2) : token).substr(0, 256)};
  }

  Value list_of_values(const std::vector<Value>& items) {
    Numbers numbers;
    for (const Value& item : items) {
      const Numbers own = graph_.numbers_at(item.name).value_or(Numbers());
      if (own.size() != 1) return operate("cat", items);
      numbers.push_back(own.front());
    }
    return {graph_.add_numbers(numbers)};
  }

  Value entry(const Checkpoint& file, Checkpoint::Id owner, std::string_view name) {
    const Checkpoint::Entries entries = file.entries_of(owner);
    steps_ += entries.size() >> 8;
    const auto found = std::ranges::find(entries, name, &Checkpoint::Entries::value_type::first);
    if (found == entries.end()) return {.module = owner, .path = std::string(name)};
    if (auto tensor = file.tensor_of(found->second)) return {graph_.add_constant(std::move(*tensor))};
    return file.class_of(found->second).empty() ? Value{""} : Value{.module = found->second};
  }

  Value attribute(const Value& owner, std::string_view name) {
    if (owner.module) return entry(module_, *owner.module, name);
    if (owner.path == "CONSTANTS" && !name.empty()) return {entry(constants_, constants_.top(), name.substr(1)).name};
    return owner.path.empty() ? operate("?", {owner})
                              : Value{.path = fmt::format("{}.{}", owner.path.substr(0, 256), name)};
  }

  Value operate(std::string_view operation, const std::vector<Value>& arguments) {
    std::vector<std::string> names;
    names.reserve(arguments.size());
    for (const Value& argument : arguments) names.push_back(argument.name);
    return {graph_.call(operation, std::move(names), is_in_branch_)};
  }

  /// For torchvision's function and our layer, whose code is full of checks.
  Value normalized(const Value& x, const Value& mean, const Value& std, const Numbers& shape) {
    const Value sizes{graph_.add_numbers(shape)};
    const Value centred = operate("sub", {x, operate("view", {mean, sizes})});
    return operate("div", {centred, operate("view", {std, sizes})});
  }

  Value call_our_layer(const Value& layer, Value x) {
    const Numbers axis = graph_.numbers_at(attribute(layer, "channel_axis").name).value_or(Numbers());
    if (axis.size() != 1 || !(std::abs(axis.front()) < 5)) return operate("?", {x});
    if (const Numbers clip = graph_.numbers_at(attribute(layer, "clip").name).value_or(Numbers()); clip.size() == 2)
      x = operate("clamp", {x, {graph_.add_numbers({clip[0]})}, {graph_.add_numbers({clip[1]})}});
    Numbers shape(static_cast<size_t>(std::max(axis.front() < 0 ? -axis.front() : 4 - axis.front(), 1.0)), 1);
    shape.front() = -1;
    return normalized(x, attribute(layer, "mean"), attribute(layer, "std"), shape);
  }

  Value call(const Value& function, std::vector<Value> arguments) {
    const std::string& path = function.path;
    const std::string name = path.substr(path.rfind('.') + 1);
    if (path == "getattr" && arguments.size() == 2) return attribute(arguments[0], arguments[1].path);
    if ((path == "annotate" || path == "unchecked_cast") && arguments.size() == 2) return arguments[1];
    if (!function.module && !path.starts_with("__torch__.")) return operate(name, arguments);
    const bool is_torchvisions = path.starts_with("__torch__.torchvision.");
    if (is_torchvisions && name == "normalize" && arguments.size() >= 3)
      return normalized(arguments[0], arguments[1], arguments[2], {-1, 1, 1});
    // These leave floats in their units.
    if ((is_torchvisions || path.starts_with("__torch__.torch.nn.functional.")) &&
        is_among(name, "interpolate resize center_crop convert_image_dtype"))
      return operate("interpolate", arguments);

    std::optional<ScriptFunction> code;
    if (const Value self{.module = function.module}; self.module) {
      const bool is_ours = !attribute(self, "pixel_scale").module && !attribute(self, "floats").module;
      if (is_ours && arguments.size() == 1) return call_our_layer(self, arguments[0]);
      code = find_function(std::string(module_.class_of(*self.module)), name);
      arguments.insert(arguments.begin(), self);
    } else {
      code = find_function(path.substr(0, path.rfind('.')), name, true);
    }
    if (!code) return operate("?", arguments);
    const bool was_in_branch = is_in_branch_;
    ++depth_;
    Value result = run(*code, arguments);
    --depth_;
    is_in_branch_ = was_in_branch;
    return result;
  }

  TorchArchive& archive_;
  const Checkpoint& module_;
  const Checkpoint constants_;
  std::map<std::string, std::string> sources_;
  AtenGraph graph_;
  size_t steps_ = 0;
  size_t depth_ = 0;
  /// The line may not run, or may run many times.
  bool is_in_branch_ = false;
};

}  // namespace

Builtin front_of_script(TorchArchive& archive, const Checkpoint& module, const std::string& where) {
  ScriptReader reader(archive, module);
  const AtenGraph& graph = reader.read();
  // The code does not say whether it takes images or volumes.
  const Builtin flat = graph.front(where, 4);
  const Builtin deep = flat.doubts.empty() ? flat : graph.front(where, 5);
  Builtin front = deep.doubts.empty() ? deep : flat;
  if (front.is_followed || !front.statements.empty()) return front;
  front.statements = reader.written_numbers(where);
  if (!front.statements.empty()) front.doubts = {unfollowed(where)};
  return front;
}

}  // namespace pixstat::inline release
