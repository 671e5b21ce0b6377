#include "core/formats/chunked/array_units.hpp"

#include "core/base/path.hpp"
#include "core/base/unit_facts.hpp"
#include "core/formats/chunked/chunk_plan.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint64_t max_layer_bytes_ahead = uint64_t{32} << 20;
/// With fewer layers, shards that took whole ones would be too uneven, so each decodes the chunks of its own units.
constexpr uint64_t min_layers_for_pieces = 16;

/// Goes through the units a layer at a time, so that each chunk is decoded once and then let go.
class ChunkedUnits final : public Reader {
 public:
  ChunkedUnits(std::shared_ptr<const ChunkPlan> plan, const ArrayChoice::Chosen& chosen)
      : plan_(std::move(plan)), name_(chosen.name), doubt_(plan_->axes.doubt), next_layer_(Shape(plan_->grid.size())) {
    Shape layers = plan_->grid;
    for (size_t axis = 0; axis < layers.size(); ++axis) {
      layers[axis] = std::min(layers[axis], plan_->unit_grid[axis]);
      level_grid_.push_back(plan_->steps.levels[axis].empty() ? 1 : plan_->unit_grid[axis]);
    }
    has_pieces_ = plan_->layer_bytes > 0 && product_of(layers) >= min_layers_for_pieces;
    name_levels(chosen.facts);
  }

  std::optional<Entry> next() override {
    if (doubt_) return Entry{name_, *std::exchange(doubt_, std::nullopt), std::nullopt, levels_.front().facts};
    if (in_layer_.empty() && !begin_layer()) return std::nullopt;
    Shape position = layer_;
    for (size_t axis = 0; axis < position.size(); ++axis) position[axis] += in_layer_[axis];
    layers_.is_last = !next_cell(in_layer_, layer_sizes_);

    const Level& level = level_of(position);
    Entry entry{join_path(level.name, index_of(position)), chunked_unit(plan_, position, layers_), std::nullopt,
                level.facts};
    if (has_pieces_) entry.piece = layers_begun_ + hash_of_path(name_);
    if (layers_.is_last) std::tie(in_layer_, layers_.own) = std::pair(Shape(), nullptr);
    return entry;
  }

 private:
  struct Level {
    std::string name;
    std::shared_ptr<const UnitFacts> facts;
  };

  void name_levels(const std::shared_ptr<const UnitFacts>& facts) {
    const ArraySteps& steps = plan_->steps;
    std::vector<std::string> labels;
    Shape position(level_grid_.size());
    do {
      std::string& label = labels.emplace_back(steps.only_level);
      for (size_t axis = 0; axis < position.size(); ++axis) {
        if (!steps.levels[axis].empty())
          label.append(label.empty() ? "" : "_").append(steps.levels[axis][steps.at(axis, position[axis])]);
      }
    } while (next_cell(position, level_grid_));
    if (labels.front().empty() || !facts) return levels_.push_back({name_, facts});

    Variable variable = *facts->variable;
    variable.levels = labels;
    const auto shared = std::make_shared<Variable>(std::move(variable));
    for (const std::string& label : labels) {
      UnitFacts own = *facts;
      std::tie(own.variable, own.level, own.is_alone) = std::tuple(shared, label, false);
      levels_.push_back({join_path(name_, label), std::make_shared<UnitFacts>(std::move(own))});
    }
  }

  const Level& level_of(const Shape& position) const {
    uint64_t index = 0;
    for (size_t axis = 0; axis < position.size(); ++axis)
      index = index * level_grid_[axis] + position[axis] % level_grid_[axis];
    return levels_[index];
  }

  /// Empty if there is one unit for each level.
  std::string index_of(const Shape& position) const {
    std::optional<uint64_t> index;
    for (size_t axis = 0; axis < position.size(); ++axis) {
      if (plan_->axes.letters[axis] == 'N' && plan_->steps.levels[axis].empty())
        index = index.value_or(0) * plan_->array->shape[axis] + plan_->steps.at(axis, position[axis]);
    }
    return index ? std::to_string(*index) : "";
  }

  /// False after the last.
  bool begin_layer() {
    if (!next_layer_) return false;
    layer_ = *std::exchange(next_layer_, std::nullopt);
    in_layer_.assign(layer_.size(), 0);
    layer_sizes_.assign(layer_.size(), 1);
    Shape following = layer_;
    for (size_t axis = layer_.size(); axis-- > 0;) {
      if (plan_->axes.letters[axis] != 'N') continue;
      const uint64_t end = plan_->end_of_cell(axis, layer_[axis]);
      layer_sizes_[axis] = end - layer_[axis];
      following[axis] = end % plan_->unit_grid[axis];
      if (!next_layer_ && following[axis] > 0) next_layer_ = following;
    }
    ++layers_begun_;
    if (plan_->layer_bytes == 0) return true;
    layers_.own = layers_.next ? layers_.next : std::make_shared<ChunkLayer>(layer_);
    const bool looks_ahead = next_layer_ && plan_->layer_bytes <= max_layer_bytes_ahead;
    layers_.next = looks_ahead ? std::make_shared<ChunkLayer>(*next_layer_) : nullptr;
    return true;
  }

  std::shared_ptr<const ChunkPlan> plan_;
  std::string name_;
  std::optional<Unread> doubt_;
  /// The sizes of the axes of levels, and 1 for each other.
  Shape level_grid_;
  std::vector<Level> levels_;
  bool has_pieces_ = false;

  /// The positions of the first units of two layers.
  Shape layer_;
  std::optional<Shape> next_layer_;
  Shape layer_sizes_;
  /// Of the next unit. Empty between layers.
  Shape in_layer_;
  uint64_t layers_begun_ = 0;
  UnitLayers layers_;
};

}  // namespace

std::unique_ptr<Reader> open_chunked_array(SharedArray array, const ArrayChoice::Chosen& chosen, ArraySteps steps,
                                           const ReadOptions& options) {
  const auto unread = [&](Unread why) { return only({chosen.name, std::move(why), std::nullopt, chosen.facts}); };
  if (const auto* const why = std::get_if<Unread>(&chosen.reading)) return unread(*why);
  if (std::ranges::count(steps.taken, Shape()) > 0) return only({chosen.name, Skipped()});
  try {
    const auto plan =
        std::make_shared<ChunkPlan>(std::move(array), std::get<ArrayAxes>(chosen.reading), std::move(steps), options);
    return std::make_unique<ChunkedUnits>(plan, chosen);
  } catch (const BadImage& error) {
    return unread(Failed{error.kind(), error.what()});
  }
}

}  // namespace pixstat::inline formats
