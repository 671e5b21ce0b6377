#include "core/formats/arrays/array_unit.hpp"

#include "core/image/unpack.hpp"

namespace pixstat {
namespace {

class ArrayUnit final : public Unit {
 public:
  ArrayUnit(const ImageInfo& info, Buffer samples, SampleOrder order)
      : info_(info), samples_(std::move(samples)), order_(order) {}

  size_t held_bytes() const override { return samples_.size(); }

  Fingerprint decode(UnitSink& sink) override {
    if (order_.big_endian && bytes_of(info_.type) > 1) swap_byte_order(samples_.writable(), bytes_of(info_.type));
    if (order_.channels_first && info_.samples > 1) interleave();
    sink.begin(info_);
    consume_whole(sink, info_, samples_.data());
    return Fingerprint::of(samples_.bytes());
  }

 private:
  void interleave() {
    Buffer interleaved(samples_.size());
    const size_t plane_bytes = samples_.size() / info_.samples;
    for (size_t plane = 0; plane < info_.samples; ++plane) {
      interleave_plane(samples_.data() + plane * plane_bytes, info_.width * info_.height, plane, info_,
                       interleaved.data());
    }
    samples_ = std::move(interleaved);
  }

  ImageInfo info_;
  Buffer samples_;
  SampleOrder order_;
};

}  // namespace

std::unique_ptr<Unit> array_unit(const ImageInfo& info, Buffer samples, SampleOrder order) {
  return std::make_unique<ArrayUnit>(info, std::move(samples), order);
}

}  // namespace pixstat
