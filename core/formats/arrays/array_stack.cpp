#include "core/formats/arrays/array_stack.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/limits.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/format.hpp"
#include "core/fs/random_access.hpp"

namespace pixstat::inline formats {
namespace {

/// A larger volume waits in a temporary file, since a worker decodes it after the stream has moved on.
constexpr uint64_t max_held_volume_bytes = uint64_t{256} << 20;

/// A shard reads rows in runs of this size, which a disk gives at full speed, but not so few that shards stay idle.
constexpr uint64_t piece_bytes_of_rows = uint64_t{4} << 20;
constexpr uint64_t min_pieces = 1024;

/// Reads an array in blocks: one for each index of an N that varies slowest, or else one for all of it.
class ArrayStack final : public Reader {
 public:
  /// With `is_open_ended`, blocks follow until the stream ends, whatever the size of the first axis.
  ArrayStack(Stream& stream, StridedArray array, bool is_open_ended)
      : stream_(stream),
        doubt_(std::exchange(array.axes.doubt, std::nullopt)),
        array_(std::make_shared<StridedArray>(std::move(array))),
        is_open_ended_(is_open_ended) {
    const ArrayAxes& axes = array_->axes;
    check_limits(array_->info());
    const size_t n_axis = axes.letters.find('N');
    const bool streams = n_axis != std::string::npos && array_->strides[n_axis] == std::ranges::max(array_->strides);
    units_ = axes.size("N");
    block_units_ = streams && units_ > 0 ? units_ / axes.shape[n_axis] : units_;
    block_bytes_ = product_of(std::array<uint64_t, 3>{block_units_, axes.size("TZCHW"), array_->stored.bytes()});
    piece_units_ =
        std::max<uint64_t>(std::min(piece_bytes_of_rows / std::max<uint64_t>(block_bytes_, 1), units_ / min_pieces), 1);
    const uint64_t slice_bytes = axes.size("CHW") * array_->stored.bytes();
    spools_ = block_bytes_ > max_held_volume_bytes && axes.size("TZ") > 1 && array_->slice_span() == slice_bytes;
    if ((spools_ ? slice_bytes : block_bytes_) > limits::file_bytes) {
      const bool is_one_image = spools_ || block_bytes_ == slice_bytes;
      throw too_many_bytes(is_one_image ? "an image" : "an array in Fortran order, or without N, T or Z first,",
                           limits::file_bytes);
    }
  }

  void narrow(const Demand& demand) override { demand_ = demand; }

  std::optional<Entry> next() override {
    if (doubt_) return Entry{"", *std::exchange(doubt_, std::nullopt)};
    if (is_open_ended_ ? next_ % block_units_ == 0 && stream_.peek(1).empty() : next_ == units_) {
      if (!stream_.peek(1).empty()) throw BrokenContainer("holds more data than its header says");
      return std::nullopt;
    }
    const uint64_t index = next_++;
    const auto piece = is_single() ? std::nullopt : std::optional(index / piece_units_);
    std::string name = is_single() ? "" : std::to_string(index);
    if (piece && can_skip() && (!demand_.lists(*piece) || (demand_.decodes && !demand_.decodes({name})))) {
      stream_.seek(stream_.position() + block_bytes_);
      return Entry{std::move(name), Failed{}, piece};
    }
    if (index % block_units_ == 0) {
      block_ =
          spools_ ? spool(stream_, block_bytes_) : std::make_shared<MemorySource>(stream_.read_up_to(block_bytes_));
      if (block_->size() < block_bytes_) return Entry{"", cut_short(index)};
    }
    return Entry{std::move(name), strided_unit(array_, block_, array_->offset_of("N", index % block_units_)), piece};
  }

  /// Each worker reads its own images.
  std::optional<Run<Entry>> next_run(size_t wanted, const TakesMember& /*takes*/) override {
    const uint64_t start = stream_.position();
    const uint64_t end = stream_.seekable_size().value_or(0);
    if (doubt_ || is_single() || block_units_ != 1 || block_bytes_ == 0 || array_->axes.size("TZ") != 1 || end < start)
      return std::nullopt;
    const uint64_t count = std::min({wanted, (end - start) / block_bytes_, is_open_ended_ ? wanted : units_ - next_});
    const SharedBytes file = count > 0 ? stream_.lend(start, count * block_bytes_) : nullptr;
    if (!file) return std::nullopt;
    stream_.seek(start + count * block_bytes_);
    const uint64_t first = std::exchange(next_, next_ + count);
    return run_of(count, [array = array_, file, first, start, bytes = block_bytes_](size_t i) {
      return Entry{std::to_string(first + i), strided_unit(array, file, start + i * bytes)};
    });
  }

 private:
  bool is_single() const { return array_->axes.letters.find('N') == std::string::npos; }

  bool can_skip() const {
    return demand_.lists && block_units_ == 1 && stream_.position() + block_bytes_ <= stream_.seekable_size();
  }

  Unread cut_short(uint64_t index) {
    if (is_single()) return Failed{ProblemKind::truncated, "the file ends inside its pixel data"};
    if (!is_open_ended_)
      throw BrokenContainer(
          fmt::format("is cut short: it does not have the {} that its header declares", count_of(units_, "image")));
    next_ = index;
    return AmbiguousInput{fmt::format("has {}, which is not a multiple of the {} of the option shape",
                                      count_of(index / block_units_ * block_bytes_ + block_->size(), "byte"),
                                      with_commas(block_bytes_))};
  }

  Stream& stream_;
  std::optional<Unread> doubt_;
  std::shared_ptr<const StridedArray> array_;
  bool is_open_ended_;
  uint64_t units_ = 0;
  uint64_t block_units_ = 0;
  uint64_t block_bytes_ = 0;
  uint64_t piece_units_ = 1;
  Demand demand_;
  bool spools_ = false;
  uint64_t next_ = 0;
  SharedBytes block_;
};

std::unique_ptr<Reader> open_stack(Stream& stream, AxesOrUnread reading, StoredType stored, bool fortran_order,
                                   bool is_open_ended) try {
  if (auto* const unread = std::get_if<Unread>(&reading)) return only({"", std::move(*unread)});
  return std::make_unique<ArrayStack>(
      stream, StridedArray::dense(std::get<ArrayAxes>(std::move(reading)), stored, fortran_order), is_open_ended);
} catch (const BadImage& error) {
  return only({"", Failed{error.kind(), error.what()}});
}

}  // namespace

std::unique_ptr<Reader> open_array_stack(Stream& stream, AxesOrUnread reading, StoredType stored, bool fortran_order) {
  return open_stack(stream, std::move(reading), stored, fortran_order, false);
}

std::unique_ptr<Reader> open_raw_bytes(Stream& stream, std::string_view path, const ReadOptions& options) {
  // Class labels, such as STL-10's train_y.bin, take a byte an image.
  const uint64_t image_bytes = std::min(product_of(options.shape), max_held_volume_bytes);
  if (is_label_name(name_in(path)) && stream.peek(image_bytes).size() < image_bytes)
    return only({"", skipped_file(path)});
  return open_stack(stream, axes_of_rows(1, options), {}, false, true);
}

extern const Format raw_format{
    .name = "raw bytes", .open = open_raw_bytes, .shares_name = [](std::string_view name, const ReadOptions& options) {
      return !options.shape.empty() && is_raw_name(name);
    }};

bool is_raw_name(std::string_view path) {
  return has_extension(without_compression(path), ".raw .bin .dat");
}

Skipped skipped_raw_bytes() {
  return {"file without a header (for raw bytes, set the option shape)"};
}

}  // namespace pixstat::inline formats
