#pragma once

#include <set>
#include <string>

#include "core/release/onnx/proto.hpp"
#include "core/release/sha256.hpp"

/// Field numbers, from onnx.proto.
namespace pixstat::onnx {
// clang-format off
namespace model { enum : uint32_t { ir_version = 1, graph = 7, opset_import = 8, metadata_props = 14, functions = 25 }; }
namespace opset { enum : uint32_t { domain = 1, version = 2 }; }
namespace entry { enum : uint32_t { key = 1, value = 2 }; }
namespace function { enum : uint32_t { node = 7 }; }
namespace graph {
enum : uint32_t { node = 1, initializer = 5, input = 11, output = 12, value_info = 13, sparse_initializer = 15 };
}
namespace node { enum : uint32_t { input = 1, output = 2, name = 3, op_type = 4, attribute = 5 }; }
namespace attribute { enum : uint32_t { name = 1, f = 2, i = 3, t = 5, g = 6, ints = 8, tensors = 10, graphs = 11, type = 20 }; }
namespace tensor {
enum : uint32_t { dims = 1, data_type = 2, float_data = 4, int64_data = 7, name = 8, raw_data = 9, double_data = 10,
                  external_data = 13 };
}
namespace sparse_tensor { enum : uint32_t { values = 1, indices = 2 }; }
namespace value_info { enum : uint32_t { name = 1, type = 2 }; }
namespace type { enum : uint32_t { tensor_type = 1 }; }
namespace tensor_type { enum : uint32_t { elem_type = 1, shape = 2 }; }
namespace shape { enum : uint32_t { dim = 1 }; }
namespace dimension { enum : uint32_t { dim_value = 1 }; }
namespace data_type { enum : uint64_t { float32 = 1, uint8 = 2, int64 = 7, float16 = 10, float64 = 11, bfloat16 = 16 }; }
// clang-format on

/// The size limit of a protocol buffer.
inline constexpr uint64_t max_bytes = (uint64_t{1} << 31) - 1;
/// Graphs inside graphs.
inline constexpr int max_depth = 32;
/// The prefix of the names that `bake` adds.
inline constexpr std::string_view baked_prefix = "pixstat_";

/// A view of a model's bytes. Every call throws BadFile.
class Model {
 public:
  explicit Model(std::string_view bytes);

  const Proto& proto() const { return proto_; }
  const Proto& graph() const { return graph_; }
  /// Of the default domain; 0 if it imports none.
  uint64_t opset() const;
  /// Whether `bake` has put its steps behind this input.
  bool is_baked(std::string_view input) const;

  std::optional<std::string_view> metadata(std::string_view key) const;
  /// A copy of the model in which this entry replaces any with the same key.
  std::string with_metadata(std::string_view key, std::string_view value) const;

  /// The files that hold its tensors, relative to its folder.
  std::set<std::string> external_files() const;
  /// Adds its graph, and then those files. Throws Error about one that cannot be read.
  void add_weights(const std::string& folder, Sha256& hash) const;

 private:
  Proto proto_;
  Proto graph_;
};

std::set<std::string_view> initializer_names(const Proto& graph);
/// Of the entry with this key.
std::optional<std::string_view> value_under(const std::vector<std::string_view>& entries, std::string_view key);

}  // namespace pixstat::onnx
