#include "core/formats/volumes/raw_volume.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/conventions/header_classes.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

/// A piece should still be in the CPU's cache when it is summed.
constexpr uint64_t volume_piece_bytes = uint64_t{256} << 10;
/// What one worker takes of an uncompressed volume.
constexpr uint64_t volume_part_bytes = uint64_t{8} << 20;
/// To join its planes, a compressed volume up to this size is held. A larger one is inflated once for each plane.
constexpr uint64_t max_held_volume_bytes = uint64_t{160} << 20;
constexpr uint64_t max_plane_streams = 16;

/// In C order, with Z for every axis of slices, so that slices are numbered as they are stored.
StridedArray array_of(const RawVolume& volume) {
  ArrayAxes axes;
  for (size_t i = volume.sizes.size(); i-- > 0;) {
    const char letter = volume.letters[i];
    if (volume.sizes[i] == 0) throw BadImage(ProblemKind::corrupt, "its header declares no pixels");
    if (volume.sizes[i] == 1 && letter != 'H' && letter != 'W') continue;
    axes.shape.push_back(volume.sizes[i]);
    axes.letters += letter == 'N' || letter == 'T' ? 'Z' : letter;
  }
  for (const char side : {'W', 'H'}) {
    if (axes.letters.find(side) != std::string::npos) continue;
    axes.shape.insert(axes.shape.begin(), 1);
    axes.letters.insert(0, 1, side);
  }
  if (std::ranges::count(axes.letters, 'C') > 1)
    throw BadImage(ProblemKind::unsupported, "it has several axes of channels; name its axes with the option axes");
  return StridedArray::dense(std::move(axes), volume.storage.type);
}

ImageInfo info_of(const RawVolume& volume, const StridedArray& array) {
  ImageInfo info = array.info();
  const bool is_color = volume.is_color && (info.samples == 3 || info.samples == 4);
  if (info.samples > 1) info.model = is_color ? ColorModel::rgb : ColorModel::bands;
  info.alpha = is_color && info.samples == 4;
  info.nodata = volume.nodata;
  if (volume.is_segmentation) info.header_class = segmentation_class;
  if (!is_color) info.rescale = volume.rescale;
  if (info.samples > 1 && volume.channel_names.size() == info.samples) info.channel_names = &volume.channel_names;
  return info;
}

/// Cuts each slice into pieces of a few lines. A line is a row or a column, whichever lies together in the file.
struct VolumePieces {
  VolumePieces(StridedArray whole, const ImageInfo& image, bool takes_planes)
      : array(std::move(whole)),
        info(image),
        line_axis(array.axes.letters.find_first_of("HW")),
        channel_axis(array.axes.letters.find('C')),
        planes(channel_axis < line_axis ? info.samples : 1),
        joins_planes(planes > 1 && !takes_planes),
        line_bytes(array.strides[line_axis] * (joins_planes ? planes : 1)),
        lines(std::clamp<uint64_t>(volume_piece_bytes / line_bytes, 1, array.axes.shape[line_axis])),
        in_slice((array.axes.shape[line_axis] + lines - 1) / lines) {}

  uint64_t count() const { return in_slice * info.depth * (joins_planes ? 1 : planes); }
  /// Whether each slice is spread over the whole file.
  bool mixes_slices() const { return array.axes.letters.find('Z', line_axis) != std::string::npos; }

  StridedArray array;
  const ImageInfo& info;
  size_t line_axis;
  size_t channel_axis;
  uint64_t planes;
  bool joins_planes;
  uint64_t line_bytes;
  uint64_t lines;
  uint64_t in_slice;
};

/// Gives `size` aligned bytes from `offset` among the samples. They are valid until the next call.
using FetchSamples = std::function<const uint8_t*(uint64_t plane, uint64_t offset, uint64_t size)>;

/// Decodes pieces, which are numbered as they are stored, on one thread.
class VolumePieceDecoder {
 public:
  VolumePieceDecoder(const VolumePieces& pieces, FetchSamples fetch)
      : pieces_(pieces), fetch_(std::move(fetch)), piece_(pieces.array) {
    if (pieces.planes > 1) piece_.axes.shape[pieces.channel_axis] = 1;
  }

  void decode(uint64_t first, uint64_t end, PixelSink& sink) {
    for (uint64_t index = first; index < end; ++index) sink.consume(block_at(index));
  }

 private:
  PixelBlock block_at(uint64_t index) {
    const StridedArray& array = pieces_.array;
    const size_t axis = pieces_.line_axis;
    const uint64_t line = index % pieces_.in_slice * pieces_.lines;
    piece_.axes.shape[axis] = std::min(pieces_.lines, array.axes.shape[axis] - line);
    PixelBlock block{.width = piece_.axes.size("W"), .height = piece_.axes.size("H"), .z = index / pieces_.in_slice};
    (array.axes.letters[axis] == 'H' ? block.y : block.x) = line;
    if (pieces_.planes > 1 && !pieces_.joins_planes) {
      const uint64_t run = slices_in_a_run();
      block.plane = block.z / run % pieces_.planes;
      block.z = block.z / run / pieces_.planes * run + block.z % run;
    }
    block.stride_bytes = block.width * (block.plane ? bytes_of(pieces_.info.type) : pieces_.info.pixel_bytes());

    const uint64_t offset = array.offset_of("Z", block.z) + line * array.strides[axis];
    if (!pieces_.joins_planes) {
      block.data = plane_at(block.plane.value_or(0), offset);
      return block;
    }
    joined_.resize(block.height * block.stride_bytes);
    for (size_t plane = 0; plane < pieces_.planes; ++plane)
      interleave_plane(plane_at(plane, offset), block.width * block.height, plane, pieces_.info, joined_.data());
    block.data = joined_.data();
    return block;
  }

  /// How many slices of one plane follow each other.
  uint64_t slices_in_a_run() const {
    const Shape& shape = pieces_.array.axes.shape;
    return product_of(std::span(shape).subspan(pieces_.channel_axis + 1)) / (pieces_.info.width * pieces_.info.height);
  }

  const uint8_t* plane_at(uint64_t plane, uint64_t offset) {
    if (plane > 0) offset += plane * piece_.strides[pieces_.channel_axis];
    return piece_.slice_at(fetch_(plane, offset, piece_.slice_span()), scratch_).data();
  }

  const VolumePieces& pieces_;
  FetchSamples fetch_;
  StridedArray piece_;
  Buffer scratch_;
  Buffer joined_;
};

void decode_by_range(const VolumePieces& pieces, const ByteSource& data, uint64_t start, PixelSink& sink) {
  const auto decode = [&](uint64_t first, uint64_t end, PixelSink& into) {
    Buffer fetched;
    VolumePieceDecoder(pieces, [&](uint64_t /*plane*/, uint64_t offset, uint64_t size) {
      fetched.resize(size);
      if (data.read_at(start + offset, fetched.writable()) < size) throw samples_cut_short();
      return fetched.data();
    }).decode(first, end, into);
  };
  const uint64_t count = pieces.count();
  const uint64_t in_part = volume_part_bytes / (pieces.lines * pieces.line_bytes);
  if (in_part == 0 || count <= in_part) return decode(0, count, sink);
  sink.in_parts((count + in_part - 1) / in_part, [&](size_t part, PixelSink& part_sink) {
    decode(part * in_part, std::min((part + 1) * in_part, count), part_sink);
  });
}

void decode_by_stream(const VolumePieces& pieces, const ByteSource& data, const SampleStorage& storage,
                      PixelSink& sink) {
  std::vector<std::unique_ptr<SampleStream>> streams(pieces.joins_planes ? pieces.planes : 1);
  for (auto& stream : streams) stream = std::make_unique<SampleStream>(data, storage, sink);
  Buffer fetched;
  VolumePieceDecoder(pieces, [&](uint64_t plane, uint64_t offset, uint64_t size) {
    streams[plane % streams.size()]->read(offset, size, fetched);
    return fetched.data();
  }).decode(0, pieces.count(), sink);
  streams.back()->finish();
}

void decode_held(const VolumePieces& pieces, const ByteSource& data, const SampleStorage& storage, uint64_t bytes,
                 PixelSink& sink) {
  sink.reserve(bytes);
  SampleStream stream(data, storage, sink);
  Buffer all;
  stream.read(0, bytes, all);
  stream.finish();
  VolumePieceDecoder(pieces, [&](uint64_t /*plane*/, uint64_t offset, uint64_t /*size*/) {
    return all.data() + offset;
  }).decode(0, pieces.count(), sink);
}

}  // namespace

void RawVolume::interleave(uint64_t channels) {
  sizes.insert(sizes.begin(), channels);
  letters.insert(0, 1, 'C');
}

void RawVolume::name_axes(std::string axes) {
  if (axes.empty()) return;
  for (const char absent : {'C', 'T'}) {
    if (axes.size() > sizes.size()) std::erase(axes, absent);
  }
  Shape named = sizes;
  while (named.size() > axes.size() && named.back() == 1) named.pop_back();
  if (named.size() != axes.size()) {
    throw BadImage(ProblemKind::mismatch,
                   fmt::format("the option axes needs a letter for each of its {} axes, whose sizes are {}",
                               sizes.size(), fmt::join(sizes, " x ")));
  }
  sizes = std::move(named);
  letters = std::move(axes);
}

std::string spatial_letters(size_t rank) {
  std::string letters = "WH";
  letters.resize(rank, 'Z');
  return letters;
}

void decode_raw_volume(const RawVolume& volume, const ByteSource& data, PixelSink& sink) {
  StridedArray array = array_of(volume);
  const ImageInfo info = info_of(volume, array);
  check_limits(info);
  const uint64_t bytes = product_of(Shape{product_of(array.axes.shape), array.stored.bytes()});
  const SampleStorage storage = locate_samples(data, volume.storage, bytes, sink);
  sink.begin(info);

  const VolumePieces pieces(std::move(array), info, sink.takes_planes());
  if (pieces.mixes_slices()) return decode_held(pieces, data, storage, bytes, sink);
  const bool is_raw = storage.encoding == SampleEncoding::raw;
  if (!is_raw && pieces.joins_planes && (bytes <= max_held_volume_bytes || pieces.planes > max_plane_streams))
    return decode_held(pieces, data, storage, bytes, sink);
  sink.reserve(3 * pieces.lines * pieces.line_bytes);
  is_raw ? decode_by_range(pieces, data, storage.start + storage.skip, sink)
         : decode_by_stream(pieces, data, storage, sink);
}

}  // namespace pixstat::inline formats
