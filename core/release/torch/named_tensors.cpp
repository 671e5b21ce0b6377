#include "core/release/torch/named_tensors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline release {
namespace {

/// A convolution that takes more does not take images, as far as its shape can tell.
constexpr size_t max_image_channels = 31;
constexpr size_t max_kept_tensors = 1000;

/// With its last dot.
std::string prefix_of(const std::string& name) {
  return name.substr(0, name.rfind('.') + 1);
}

bool is_by_channel(const LazyTensor& tensor) {
  return tensor.count() > 0 && tensor.count() <= limits::bands &&
         std::ranges::count_if(tensor.shape, [](uint64_t size) { return size > 1; }) <= 1;
}

bool are_same_numbers(const Statement& a, const Statement& b) {
  const auto is_near = [](double x, double y) { return std::abs(x - y) <= 1e-3 * std::abs(x); };
  return a.is_inside_model() == b.is_inside_model() && std::ranges::equal(a.mean, b.mean, is_near) &&
         std::ranges::equal(a.std, b.std, is_near);
}

/// As in 0.mean and 1.mean.
bool are_in_one_sequence(const std::string& first, const std::string& second) {
  const auto sequence_of = [](const std::string& name) -> std::optional<std::string> {
    const std::string layer = name.substr(0, name.rfind('.'));
    const std::string sequence = prefix_of(layer);
    return parse_number<size_t>(layer.substr(sequence.size())) ? std::optional(sequence) : std::nullopt;
  };
  return sequence_of(first) && sequence_of(first) == sequence_of(second) && prefix_of(first) != prefix_of(second);
}

/// A checkpoint may hold a model twice, as with an average of its weights. Layers that differ are for other inputs.
void drop_copies(Builtin& found) {
  std::vector<Statement> kept;
  for (const Statement& statement : found.statements) {
    const auto same =
        std::ranges::find_if(kept, [&](const Statement& other) { return are_same_numbers(other, statement); });
    if (same == kept.end()) {
      kept.push_back(statement);
    } else if (statement.is_inside_model() && are_in_one_sequence(same->key, statement.key)) {
      found.doubts.push_back({Mistake::different, printable(fmt::format("{} normalizes twice, with {} and {}",
                                                                        statement.where, same->key, statement.key))});
    }
  }
  const bool has_several = std::ranges::count_if(kept, &Statement::is_inside_model) > 1;
  for (Statement& statement : kept) {
    if (has_several && statement.is_inside_model()) statement.input = statement.key;
  }
  found.statements = std::move(kept);
}

/// A checkpoint's metrics have a mean and a std too.
bool is_among_settings(const std::string& name) {
  const auto names_settings = [](const std::string& word) {
    return is_among(word,
                    "parameters hparams params args config cfg data dataset norm normalize normalization transform");
  };
  return prefix_of(name).empty() || std::ranges::any_of(words_of(name), names_settings);
}

}  // namespace

void NamedTensors::add(const std::string& name, const LazyTensor& tensor, bool is_in_model) {
  const std::string_view last = std::string_view(name).substr(prefix_of(name).size());
  if (is_in_model && last == "weight" && tensor.shape.size() > 1) return add_weight(tensor.shape);
  if (!is_by_channel(tensor) || pairs_.size() + parts_.size() >= max_kept_tensors) return;
  const Kept kept{name, tensor, is_in_model, !has_weights_};
  if (tensor.count() <= max_image_channels &&
      is_among(last, "pixel_scale clip floats output_type weight running_mean running_var")) {
    parts_.emplace(name, kept);
  } else if (const auto parsed = parse_number_name(name)) {
    Pair& pair = pairs_[parsed->pair];
    const bool is_mean = parsed->part == NumberName::Part::mean;
    if (!is_mean || !pair.spread) pair.name = *parsed;
    (is_mean ? pair.mean : pair.spread) = kept;
  }
}

void NamedTensors::add_weight(const std::vector<uint64_t>& shape) {
  if (shape.size() == 4 || shape.size() == 5) {
    if (!has_weights_ && is_ordered_) first_convolution_ = shape[1];
    channels_out_.insert(shape[0]);
    channels_in_.insert(shape[1]);
  }
  has_weights_ = true;
}

std::set<size_t> NamedTensors::first_channels() const {
  // Layers may run in another order than that of their definition, so any that no other feeds may be first too.
  std::set<size_t> channels = channels_in_;
  std::erase_if(channels, [&](size_t count) {
    return count > max_image_channels || (count != first_convolution_ && count > 4 && channels_out_.contains(count));
  });
  // A depthwise convolution has the shape of one that takes gray.
  if (is_ordered_ && first_convolution_ != size_t{1}) channels.erase(1);
  return channels;
}

Numbers NamedTensors::read(const std::string& name) const {
  const auto found = parts_.find(name);
  return found == parts_.end() ? Numbers() : found->second.tensor.read();
}

void NamedTensors::describe_layer(const std::string& prefix, Statement& statement) const {
  const Numbers scale = read(prefix + "pixel_scale");
  if (scale.size() != 1) return;
  // So that it is judged as what it gives.
  if (!std::isnormal(scale.front())) return statement.mean.assign(statement.mean.size(), NAN);
  statement.scale = scale.front();
  statement.by = AppliedBy::model;
  const Numbers floats = read(prefix + "floats");
  statement.takes = floats.empty() ? Takes::at_least_integers : floats.front() != 0 ? Takes::either : Takes::integers;
  if (const Numbers clip = read(prefix + "clip"); clip.size() == 2) statement.clip = {clip[0], clip[1]};
}

std::optional<Statement> NamedTensors::statement_of_pair(const Pair& pair) const {
  if (!pair.mean || (pair.name.has_other_words && !pair.name.is_of_images && pair.mean->tensor.count() != 3))
    return std::nullopt;
  const Kept& mean = *pair.mean;
  const uint64_t count = mean.tensor.count();
  const bool is_ours = parts_.contains(prefix_of(mean.name) + "pixel_scale");
  const bool has_image_shape =
      pair.spread ? count <= 4 || first_channels().contains(count) || (!mean.is_in_model && count <= max_image_channels)
                  : count == 3;
  const bool may_be_metric = count == 1 && !mean.is_in_model && !is_among_settings(mean.name);
  if (!is_ours && !pair.name.is_of_images && (!has_image_shape || may_be_metric)) return std::nullopt;

  Statement statement{.mean = mean.tensor.read(),
                      .std = pair.spread ? pair.spread->tensor.read() : Numbers{1},
                      .by = mean.is_in_model ? AppliedBy::buffers : AppliedBy::nothing,
                      .key = mean.name};
  apply_name(pair.name, statement);
  if (pair.name.may_be_stored && are_stored_units(statement.mean, statement.std)) statement.scale = 1;
  if (is_ours) describe_layer(prefix_of(mean.name), statement);
  return statement;
}

std::optional<Statement> NamedTensors::statement_of_batch_norm(const Kept& mean) const {
  const std::string prefix = prefix_of(mean.name);
  const uint64_t count = mean.tensor.count();
  const bool is_first = is_ordered_
                            ? mean.is_early
                            : !has_weights_ || (first_channels().contains(count) && !channels_out_.contains(count));
  if (!is_first || parts_.contains(prefix + "weight") || !parts_.contains(prefix + "running_var")) return std::nullopt;
  Statement statement{
      .mean = mean.tensor.read(), .std = read(prefix + "running_var"), .by = AppliedBy::buffers, .key = mean.name};
  for (double& std : statement.std) std = std::sqrt(std + 1e-5);  // PyTorch's eps, which a state dict does not hold.
  return statement;
}

Builtin NamedTensors::finish(const std::string& where) const {
  Builtin found{.first_channels = first_channels()};
  const auto take = [&](std::optional<Statement> statement) {
    if (!statement) return;
    statement->where = where;
    if (statement->is_complete()) return found.statements.push_back(std::move(*statement));
    found.doubts.push_back(
        {Mistake::unknown, printable(statement->place()) + " is of a type that pixstat cannot read"});
  };
  for (const auto& [key, pair] : pairs_) take(statement_of_pair(pair));
  for (const auto& [name, kept] : parts_) {
    if (name.ends_with("pixel_scale") && parts_.contains(prefix_of(name) + "output_type") &&
        !pairs_.contains(prefix_of(name)))
      found.doubts.push_back(
          {Mistake::different, where + " has a Normalization layer without numbers, which cannot run"});
    if (name.ends_with("running_mean")) take(statement_of_batch_norm(kept));
  }
  drop_copies(found);
  found.changes_values = std::ranges::count(found.statements, AppliedBy::model, &Statement::by) > 0;
  return found;
}

}  // namespace pixstat::inline release
