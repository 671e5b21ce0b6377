#pragma once

#include <map>

#include "core/release/number_name.hpp"
#include "core/release/torch/tensor.hpp"

namespace pixstat::inline release {

/// Finds a normalization among a file's tensors and lists of numbers, by their names and shapes. It keeps only the few
/// that may matter.
class NamedTensors {
 public:
  /// `is_ordered` if they come in the order in which the model defines them.
  explicit NamedTensors(bool is_ordered) : is_ordered_(is_ordered) {}

  /// `name` has dots between its parts. `is_in_model` is false for what lies beside the model, as hyperparameters do.
  void add(const std::string& name, const LazyTensor& tensor, bool is_in_model);
  /// Throws BadFile.
  Builtin finish(const std::string& where) const;

 private:
  struct Kept {
    std::string name;
    LazyTensor tensor;
    bool is_in_model = false;
    /// No layer with weights was defined before it.
    bool is_early = false;
  };
  struct Pair {
    NumberName name;
    std::optional<Kept> mean;
    std::optional<Kept> spread;
  };

  void add_weight(const std::vector<uint64_t>& shape);
  std::set<size_t> first_channels() const;
  Numbers read(const std::string& name) const;
  std::optional<Statement> statement_of_pair(const Pair& pair) const;
  std::optional<Statement> statement_of_batch_norm(const Kept& mean) const;
  void describe_layer(const std::string& prefix, Statement& statement) const;

  bool is_ordered_;
  std::map<std::string, Pair> pairs_;
  /// Those of our layer, and of BatchNorms with few channels.
  std::map<std::string, Kept> parts_;
  bool has_weights_ = false;
  std::optional<size_t> first_convolution_;
  std::set<size_t> channels_in_;
  std::set<size_t> channels_out_;
};

}  // namespace pixstat::inline release
