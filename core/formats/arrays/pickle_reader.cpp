// The images in a pickle: CIFAR's batches, or any array or dict of arrays.
#include <fmt/format.h>

#include "core/base/failed_download.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/array_choice.hpp"
#include "core/formats/arrays/array_stack.hpp"
#include "core/formats/arrays/cifar.hpp"
#include "core/formats/arrays/pickle_values.hpp"
#include "core/formats/arrays/stream_part.hpp"
#include "core/formats/format.hpp"
#include "core/fs/random_access.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline formats {
namespace {

/// Turns UTF-8 into Latin-1.
class Latin1Stream final : public Stream {
 public:
  explicit Latin1Stream(Stream& text) : text_(text) {}

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override {
    for (;;) {
      const size_t count = text_.read(into);
      if (count == 0 && previous_ >= 0xC0) throw damaged_pickle();
      if (const size_t size = decode(into.first(count)); size > 0 || count == 0) return size;
    }
  }

  /// In place, and without branches: half of all pixels take two bytes, in no order.
  size_t decode(MutableBytes bytes) {
    size_t size = 0;
    unsigned previous = previous_;
    unsigned faults = 0;
    for (const unsigned byte : bytes) {
      const unsigned leads = (byte + 0x40) >> 8;
      const unsigned follows = (previous + 0x40) >> 8;
      faults |= (follows ^ (byte >> 7) ^ leads) | leads * ((byte & 0xFE) ^ 0xC2);
      bytes[size] = static_cast<uint8_t>(byte | (follows & previous) << 6);
      size += 1 - leads;
      previous = byte;
    }
    if (faults != 0) throw damaged_pickle();
    previous_ = previous;
    return size;
  }

  Stream& text_;
  unsigned previous_ = 0;
};

void put_in_stored_order(ArrayAxes& axes, const std::vector<size_t>& places) {
  const ArrayAxes shown = axes;
  for (size_t axis = 0; axis < places.size(); ++axis) {
    axes.shape.at(places[axis]) = shown.shape.at(axis);
    axes.letters.at(places[axis]) = shown.letters.at(axis);
  }
}

class PickleReader final : public Reader {
 public:
  PickleReader(Stream& stream, std::string_view path, const ReadOptions& options)
      : copy_(stream.seekable_size() ? nullptr : memory_file(random_access(stream))->open_stream(nullptr)),
        stream_(copy_ ? *copy_ : stream),
        pickle_(parse_pickle(stream_)),
        is_batch_(is_cifar_10_stem(lower_case(name_in(path)))) {
    ArrayChoice choice(options, "pickle without images", !options.keys.empty());
    for (const bool are_labels : {false, true}) {  // Labels are read like the images that came before them.
      for (const PickledArray& array : pickle_.arrays) {
        if (is_label_name(array.key) != are_labels) continue;
        const auto read = [&](const ReadOptions& given) { return reading_of(array, path, given); };
        auto chosen = choice.consider(array.key, array.header.shape, array.header.descr, read);
        if (chosen) chosen_.emplace_back(&array, std::move(*chosen));
      }
    }
    unread_ = choice.unread();
    if (std::holds_alternative<AmbiguousInput>(std::get<Unread>(unread_->content))) {
      chosen_.clear();
    } else if (pickle_.has_inner_arrays && options.keys.empty()) {
      unread_ = unsupported("only arrays that are a whole pickle, or values of its dict, are read");
    } else if (is_batch_ && chosen_.empty()) {
      unread_ = unsupported("the pickle has no array 'data' with an image in each row");
    }
  }

  std::optional<Entry> next() override {
    for (;;) {
      if (auto entry = images_ ? images_->next() : std::nullopt) return current_.of_file(std::move(*entry));
      images_.reset();
      if (chosen_.empty()) return std::exchange(unread_, std::nullopt);
      open(*chosen_.front().first, std::move(chosen_.front().second));
      chosen_.pop_front();
    }
  }

 private:
  static Entry unsupported(std::string_view why) {
    return {"", Failed{ProblemKind::unsupported, fmt::format("{}; save the images with numpy.save", why)}};
  }

  AxesOrUnread reading_of(const PickledArray& array, std::string_view path, const ReadOptions& options) const {
    const Shape& shape = array.header.shape;
    if (!array.header.stored_type()) return array.header.why_unread();
    // CIFAR's rows are three planes. So are those of the downsampled ImageNets, which have other sizes.
    const uint64_t plane_side = shape.size() == 2 && shape[1] % 3 == 0 ? side_of_square(shape[1] / 3) : 0;
    if (array.key != "data" || plane_side < 8 || !(is_batch_ || pickle_.has_labels) || !options.shape.empty())
      return decide_axes({shape, "", path, array.key}, options);
    return ArrayAxes{{shape[0], 3, plane_side, plane_side}, "NCHW", 3};
  }

  void open(const PickledArray& array, ArrayChoice::Chosen chosen) {
    stream_.seek(array.samples.offset);
    Stream* samples = &stored_.emplace(stream_, array.samples.size);
    if (array.samples.is_latin1) samples = &decoded_.emplace(*samples);
    current_ = chosen;
    if (auto* const axes = std::get_if<ArrayAxes>(&chosen.reading)) put_in_stored_order(*axes, array.axis_places);
    images_ = open_array_stack(*samples, std::move(chosen.reading), array.header.stored_type().value_or(StoredType()),
                               array.header.fortran_order);
  }

  /// An array's shape may come after its samples, so the stream has to seek.
  std::unique_ptr<Stream> copy_;
  Stream& stream_;
  Pickle pickle_;
  bool is_batch_;
  std::deque<std::pair<const PickledArray*, ArrayChoice::Chosen>> chosen_;
  std::optional<Entry> unread_;
  /// Of the array that is being read.
  ArrayChoice::Chosen current_;
  std::optional<StreamPart> stored_;
  std::optional<Latin1Stream> decoded_;
  std::unique_ptr<Reader> images_;
};

bool is_pickle(Bytes head, std::string_view name) {
  if (is_cifar_10_stem(name)) return !failed_download(head);
  // After the protocol comes a frame, a dict, a list, a tuple or a global.
  return head.size() > 2 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5 &&
         has_signature(head, {"\x95", "}", "]", "(", "c"}, 2);
}

std::unique_ptr<Reader> open_pickle(Stream& stream, std::string_view path, const ReadOptions& options) try {
  return std::make_unique<PickleReader>(stream, path, options);
} catch (const BadImage& error) {
  return only({"", Failed{error.kind(), error.what()}});
}

bool is_cifar_100_pickle_name(std::string_view name, const ReadOptions& /*options*/) {
  return name == "train" || name == "test";
}

}  // namespace

extern const Format pickle_format{.name = "pickle",
                                  .is_name = is_cifar_10_stem,
                                  .matches = is_pickle,
                                  .open = open_pickle,
                                  .shares_name = is_cifar_100_pickle_name};

}  // namespace pixstat::inline formats
