#include "server/web/thumbnail.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "core/accumulate/image_buffer.hpp"
#include "core/accumulate/memory_claim.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/base/working.hpp"
#include "core/dataset/companions.hpp"
#include "core/dataset/container.hpp"
#include "core/dataset/lists/file_list.hpp"
#include "core/dataset/lists/listed_feed.hpp"
#include "core/dataset/lists/yolo.hpp"
#include "core/document/state.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/images/jpeg_encoder.hpp"
#include "core/fs/location.hpp"
#include "core/scan/pass.hpp"

namespace pixstat::inline web {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t longest_side = 192;
/// A member is found by reading its container from the start, which is not worth much for a picture.
constexpr std::chrono::seconds max_time(5);

/// Bands have no colours, so they are averaged.
Raster as_display_bytes(const Raster& image, bool is_rgb, std::optional<double> nodata) {
  Raster shown(image.columns, image.rows, is_rgb ? 3 : 1, SampleType::uint8);
  const size_t averaged = image.channels / shown.channels;
  std::vector<double> values(shown.size_bytes());
  const NodataTest is_missing(nodata);
  ChannelStats range;
  with_sample_type(image.type, [&]<class T>(T) {
    const std::span<const T> samples = as_samples<T>(image.bytes());
    for (size_t i = 0; i < values.size(); ++i) {
      double count = 0;
      for (const T sample : samples.subspan(i * averaged, averaged)) {
        if (!is_missing(static_cast<double>(sample))) values[i] += (static_cast<double>(sample) - values[i]) / ++count;
      }
      if (count == 0) values[i] = NAN;
      if (count > 0) range.merge({.min = values[i], .max = values[i]});
    }
  });
  if (image.type == SampleType::uint8) range = {.min = 0, .max = 255};
  for (size_t i = 0; i < values.size(); ++i) {
    const double level = (values[i] - range.min) / (range.max - range.min) * 255;
    shown.buffer.data()[i] = level > 0 ? static_cast<uint8_t>(std::lround(std::min(level, 255.0))) : 0;
  }
  return shown;
}

class Painter final : public UnitSink {
 public:
  Painter(const Options& scan, std::stop_token stop) : scan_(scan), stop_(std::move(stop)) {}

  std::string paint(Unit& unit) {
    try {
      unit.decode(*this);
    } catch (const SliceIsWhole&) {
      return finish();
    }
    return finish();
  }

  void orient(const std::function<Orientation()>& read, bool /*always_turns*/) override { orientation_ = read(); }

  void begin(const ImageInfo& info) override {
    check_limits(info);
    const auto [width, height] = upright_size(info, orientation_);
    const size_t longer = std::max({width, height, longest_side});
    options_.preprocessing.resize = {std::max<size_t>(width * longest_side / longer, 1),
                                     std::max<size_t>(height * longest_side / longer, 1)};
    ImageInfo shown = info;
    if (scan_.nodata) shown.nodata = scan_.nodata;
    shown.alpha_is_doubtful = false;
    recolor_.emplace(shown, ColorMode::automatic, scan_.blend, scan_.nodata_high);
    buffer_.emplace(info, orientation_, *recolor_, std::nullopt, options_, [&](uint64_t bytes) { reserve(bytes); });
    slice_ = info.depth / 2;
    missing_pixels_ = info.depth == 1 ? UINT64_MAX : info.width * info.height;
  }
  void reserve(uint64_t bytes) override { memory_.add_for_decoding(bytes); }
  void consume(const PixelBlock& block) override {
    poll();
    if (block.z != slice_) return;
    buffer_->place(block, *recolor_);
    if ((missing_pixels_ -= block.width * block.height) == 0) throw SliceIsWhole();
  }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }
  void poll() override {
    if (stop_.stop_requested()) throw cancelled();
    if (Clock::now() > deadline_)
      throw BadImage(ProblemKind::too_large,
                     fmt::format("it takes more than {} s to reach and decode", max_time.count()));
    Working::poll();
  }
  bool takes_planes() const override { return false; }
  void note(Note /*note*/) override {}

 private:
  /// Ends the decoding of a volume early.
  struct SliceIsWhole : std::exception {};

  std::string finish() {
    if (!buffer_) throw BadImage(ProblemKind::corrupt, "it has no pixels");
    return encode_jpeg(
        as_display_bytes(buffer_->preprocessed(), recolor_->kind().family == Family::rgb, recolor_->nodata()));
  }

  const Options& scan_;
  std::stop_token stop_;
  Clock::time_point deadline_ = Clock::now() + max_time;
  MemoryClaim memory_;
  Orientation orientation_;
  /// Of a volume, the middle one is shown.
  size_t slice_ = 0;
  uint64_t missing_pixels_ = 0;
  CountOptions options_;
  std::optional<Recolor> recolor_;
  std::optional<ImageBuffer> buffer_;
};

/// The dataset's folder, if the source is a file that lists the images.
std::optional<std::string> folder_listed_by(const Source& source, const std::string& list, const Storage& storage) {
  // A scan that has only a list names that as its source. Its options have the list without its folder.
  const bool is_list =
      !list.empty() && name_in(source.label) == name_in(list) && storage.type_at(source) == FileType::file;
  if (!is_list && !is_yolo_name(source.label)) return std::nullopt;
  const std::string folder = (is_list ? dataset_folder_of(source, storage) : yolo_folder(source, storage)).label;
  return is_address(folder) ? normal_location(folder) : normal_path(folder);
}

/// The folder that a path of the document starts at, and the path from there.
std::pair<Source, std::string> locate_image(const std::vector<std::string>& sources, const std::string& path,
                                            const std::string& list, const LocateSource& locate,
                                            const Storage& storage) {
  // A server's `locate` also refuses "..", and restores the bytes of a name that JSON could not hold.
  const auto in_folder = [&](const std::string& label, const std::string& rest) {
    Source folder = locate(label);
    if (is_address(label)) return std::pair(std::move(folder), rest);
    std::string within = locate(join_path(label, rest)).location.substr(folder.location.size());
    return std::pair(std::move(folder), within.erase(0, within.find_first_not_of('/')));
  };
  if (is_address(path) && !list.empty()) return {Source{"", "."}, path};
  std::vector<std::string> names(sources.size());
  std::ranges::transform(sources, names.begin(), shown_address);
  names = distinct_names(names);
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string label = sources[i].substr(0, std::max<size_t>(sources[i].find_last_not_of('/') + 1, 1));
    if (label == memory_label) throw cannot_read_twice("a thumbnail");
    const Source source = locate(label);
    if (is_stream(source)) throw cannot_read_twice("a thumbnail");
    // The path starts with the source's name if there are several sources, or if the source is a file or a store.
    const bool is_named = is_within(path, names[i]);
    const std::string rest = is_named ? path.substr(std::min(names[i].size() + 1, path.size())) : path;
    if (sources.size() > 1 && !is_named) continue;
    const std::string& in_source = sources.size() > 1 ? rest : path;
    if (const auto folder = folder_listed_by(source, list, storage)) return in_folder(*folder, in_source);
    if (!Finder(source, {}, storage).is_container("")) return in_folder(label, in_source);
    if (is_named && is_address(label)) return {folder_holding(source), join_path(plain_name(source), rest)};
    if (is_named) return in_folder(std::string(folder_of(label)), join_path(name_in(label), rest));
  }
  throw Error(Failure::not_found, fmt::format("{} is not in any of these datasets", printable(path.substr(0, 200))));
}

std::optional<std::string> paint_item(const Item& item, const Selection& selection, Painter& painter) {
  if (const auto* const unit = std::get_if<std::unique_ptr<Unit>>(&item.content)) return painter.paint(**unit);
  const SharedBytes bytes = item.file() != nullptr ? item.file()->open([](uint64_t /*bytes*/) {}) : nullptr;
  if (!bytes) return std::nullopt;
  const Surroundings around = surroundings_of(item.id.path, *item.file(), item.folder.get(), &selection.reading);
  return painter.paint(*image_unit(bytes, item.id.path, &around));
}

/// A thumbnail is a selection of one.
std::optional<std::string> paint_unit(const Source& base, const std::string& path, const Storage& storage,
                                      const Selection& selection, Painter& painter) {
  const std::string holder = Finder(base, {""}, storage).container_in(path);
  const std::string& file = holder.empty() ? path : holder;
  if (storage.type_at(place_in(base, file)) == FileType::missing) return std::nullopt;
  Item item = item_at(base, file, {file}, storage, true);
  if (holder.empty() && item.claim != Claim::container) return paint_item(item, selection, painter);
  item.part.members = std::make_shared<Members>(Members{{path, nullptr}});
  Container container(item, selection, [&](uint64_t /*bytes*/) { painter.poll(); });
  const auto feed = container.read();
  try {
    std::optional<Item> member = feed->next();
    while (member && std::holds_alternative<Unread>(member->content)) member = feed->next();
    return member ? paint_item(*member, selection, painter) : std::nullopt;
  } catch (const BrokenContainer& damage) {
    throw container.broken(file, damage);
  }
}

}  // namespace

std::string make_thumbnail(const std::vector<std::string>& sources, const std::string& path, const LocateSource& locate,
                           const ScanRequest& request, const std::stop_token& stop) {
  const Storage storage(request, stop);
  const auto [base, within] = locate_image(sources, path, request.options.list, locate, storage);
  const Source image = place_in(base, within);
  storage.roots.check(image.location, image.label);
  try {
    const Working working({request.observer, within, &stop});
    Painter painter(request.options, stop);
    // The list is not read, so the columns that the options name may not be there.
    ReadOptions reading = selection_of(request.options).reading;
    reading.group_column.clear();
    if (!request.options.list.empty()) reading.where.clear();
    auto jpeg = paint_unit(base, is_address(within) ? within : normal_path(within), storage,
                           {.reading = std::move(reading), .storage = &storage}, painter);
    if (!jpeg) throw Error(Failure::not_found, fmt::format("there is no image {}", printable(image.label)));
    return std::move(*jpeg);
  } catch (const BadImage& error) {
    throw Error(Failure::data, fmt::format("no thumbnail of {}: {}", printable(image.label), error.what()));
  } catch (const std::system_error& error) {
    throw cannot_read(image.label, error.code());
  }
}

}  // namespace pixstat::inline web
