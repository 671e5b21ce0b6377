#pragma once

#include "core/formats/arrays/pickle_values.hpp"
#include "core/release/torch/archive.hpp"
#include "core/release/torch/named_tensors.hpp"

namespace pixstat::inline release {

/// The pickle with the examples of a trace.
inline const std::string traced_inputs_name = "traced_inputs";

/// Whether a file begins as torch.save wrote before PyTorch 1.6.
bool is_legacy_checkpoint(Bytes head);

/// What torch.save pickled, as data: nothing that it names is imported or called. Every call throws BadFile, or as
/// `parse_pickle` does. Its tensors must not outlive it.
class Checkpoint {
 public:
  using Id = PickleValues::Id;
  using Entries = std::vector<std::pair<std::string, Id>>;

  /// NAME.pkl, whose storages are in the folder NAME. `archive` must outlive it.
  Checkpoint(TorchArchive& archive, const std::string& name);
  /// The format before PyTorch 1.6, or a plain pickle.
  explicit Checkpoint(const SharedBytes& file);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  Id top() const { return top_; }
  /// Empty for what is not an object.
  std::string_view class_of(Id id) const;
  /// A dict's entries, an object's attributes, or a list's items by their numbers.
  Entries entries_of(Id id) const;
  /// None unless it is a tensor, an array, a number or a list of those.
  std::optional<LazyTensor> tensor_of(Id id, int depth = 0) const;

  /// Gives it everything that holds numbers.
  void list_into(NamedTensors& tensors) const;

 private:
  using Type = PickleValues::Type;
  struct Storage {
    std::string key;
    std::string type;
    uint64_t bytes = 0;
  };
  struct Visit;
  struct Walk;

  const std::vector<Id>& arguments_of(Id id) const { return values_[values_[id].items.at(0)].items; }
  Id unwrapped(Id id) const;
  std::optional<Storage> storage_of(Id id) const;
  std::vector<Storage> storages() const;
  void find_legacy_storages(Stream& stream);
  std::vector<uint64_t> sizes_of(Id id) const;
  LazyTensor rebuilt_tensor(const std::vector<Id>& arguments) const;
  LazyTensor numpy_tensor(Id id) const;
  std::optional<LazyTensor> listed_tensor(const PickleValues::Value& value, int depth) const;
  void visit(const Visit& place, Walk& walk) const;

  PickleValues values_{PickleValues::Objects::describe};
  SharedBytes pickle_;
  Id top_ = 0;
  std::function<SharedBytes(const std::string& key)> open_storage_;
};

}  // namespace pixstat::inline release
