#include "helpers/dicom/frames.hpp"

#include <cmath>
#include <cstring>

#include "helpers/dicom/codecs.hpp"

namespace pixstat::dicom {
namespace {

template <class T>
std::span<T> samples_in(Buffer& buffer) {
  return {reinterpret_cast<T*>(buffer.data()), buffer.size() / sizeof(T)};
}

/// The other bits may hold anything, such as an overlay. This also extends the sign.
void keep_bits(Buffer& samples, SampleType type, unsigned bits, unsigned low_bits) {
  if (bits == 8 * bytes_of(type)) return;
  with_sample_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      const auto mask = static_cast<T>((uint64_t{1} << bits) - 1);
      const auto sign = static_cast<T>(std::is_signed_v<T> ? uint64_t{1} << (bits - 1) : 0);
      const std::span<T> values = samples_in<T>(samples);
      if (low_bits > 0)
        std::ranges::transform(values, values.begin(), [&](T value) { return static_cast<T>(value >> low_bits); });
      for (T& value : values) value = static_cast<T>(((value & mask) ^ sign) - sign);
    }
  });
}

/// By the equations of DICOM's part 3, C.7.6.3.1.2, which are those of JPEG.
void ybr_to_rgb(Buffer& samples, SampleType type, unsigned bits) {
  with_sample_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && std::is_unsigned_v<T>) {
      const double middle = std::ldexp(0.5, static_cast<int>(bits));
      const auto rounded = [&](double value) { return static_cast<T>(std::clamp(value + 0.5, 0.0, 2 * middle - 1)); };
      const std::span<T> values = samples_in<T>(samples);
      for (size_t at = 0; at < values.size(); at += 3) {
        const auto luma = static_cast<double>(values[at]);
        const double blue = static_cast<double>(values[at + 1]) - middle;
        const double red = static_cast<double>(values[at + 2]) - middle;
        values[at] = rounded(luma + 1.402 * red);
        values[at + 1] = rounded(luma - 0.114 * 1.772 / 0.587 * blue - 0.299 * 1.402 / 0.587 * red);
        values[at + 2] = rounded(luma + 1.772 * blue);
      }
    } else {
      throw not_supported("signed YBR colours");
    }
  });
}

/// `source` gives the index in `from` of a pixel's sample.
template <class Source>
void interleave(Buffer& from, const FrameLayout& layout, Buffer& to, Source source) {
  to.resize(layout.frame_bytes());
  with_sample_type(layout.type, [&]<class T>(T) {
    const std::span<T> stored = samples_in<T>(from);
    const std::span<T> pixels = samples_in<T>(to);
    for (size_t pixel = 0; pixel < layout.pixels(); ++pixel) {
      for (size_t sample = 0; sample < 3; ++sample) pixels[3 * pixel + sample] = stored[source(pixel, sample)];
    }
  });
}

bool begins_frame(Encoding encoding, Bytes start) {
  if (encoding == Encoding::rle) return true;
  if (encoding != Encoding::jpeg2000) return has_at(start, 0, "\xFF\xD8\xFF");
  return has_at(start, 0, "\xFF\x4F\xFF\x51") || has_at(start, 4, "jP  ");
}

BadImage wrong_frame_count(bool has_fewer) {
  return damaged(has_fewer ? "it holds fewer pixels than its header says"
                           : "it holds more frames than its header says");
}

}  // namespace

Frames::Frames(const DicomFile& file, const FrameLayout& layout, PixelSink& sink)
    : file_(file), layout_(layout), sink_(sink) {
  file.encoding == Encoding::native ? check_length() : list_fragments();
}

uint64_t Frames::bits_a_frame() const {
  return layout_.pixels() * (layout_.color == Color::ybr_422 ? 2 : layout_.samples) * layout_.bits_allocated;
}

void Frames::check_length() {
  // Programs that decompress a JPEG often leave its colour's name.
  if (layout_.color == Color::ybr_422 && file_.length / layout_.frame_bytes() >= layout_.frames)
    layout_.color = Color::ybr;
  if (layout_.color == Color::ybr_422 && layout_.width % 2 != 0) throw damaged("YBR_FULL_422 needs an even width");
  if (8 * file_.length / bits_a_frame() < layout_.frames) throw wrong_frame_count(true);
  const uint64_t spare_bits = 8 * file_.length - layout_.frames * bits_a_frame();
  if (spare_bits >= std::max<uint64_t>(bits_a_frame(), 16)) throw wrong_frame_count(false);
}

void Frames::list_fragments() {
  std::array<uint8_t, 16> item{};
  for (uint64_t offset = file_.offset;;) {
    if (file_.source->read_at(offset, item) < 8) throw cut_in("pixel data");
    if (has_at(item, 0, "\xFE\xFF\xDD\xE0")) break;
    if (!has_at(item, 0, {"\xFE\xFF\x00\xE0", 4})) throw damaged("the fragments of its pixel data are damaged");
    const Fragment fragment{offset + 8, load_little_endian<uint32_t>(&item[4])};
    const bool is_offset_table = offset == file_.offset;
    offset = fragment.offset + fragment.size;
    if (offset > file_.source->size()) throw cut_in("pixel data");
    if (is_offset_table || fragment.size == 0) continue;
    if (begins_frame(file_.encoding, Bytes(item).subspan(8, std::min<size_t>(fragment.size, 8))))
      fragments_.emplace_back();
    if (fragments_.empty()) throw damaged("its pixel data is not compressed as its header says");
    fragments_.back().push_back(fragment);
  }
  if (fragments_.size() != layout_.frames) throw wrong_frame_count(fragments_.size() < layout_.frames);
}

void Frames::read_stored(uint64_t offset, size_t size, Buffer& into) const {
  const size_t sample_bytes = bytes_of(layout_.type);
  const bool swaps_pairs = file_.is_big_endian && file_.is_words && sample_bytes == 1;
  const size_t before = swaps_pairs ? offset % 2 : 0;
  into.resize(swaps_pairs ? (before + size + 1) / 2 * 2 : size);
  if (file_.source->read_at(file_.offset + offset - before, into.writable()) < into.size()) throw cut_in("pixel data");
  if (file_.is_big_endian) swap_byte_order(into.writable(), swaps_pairs ? 2 : sample_bytes);
  if (before > 0) std::memmove(into.data(), into.data() + before, size);
  into.resize(size);
}

void Frames::read_native(size_t z) {
  const uint64_t first_bit = z * bits_a_frame();
  const bool is_ready = layout_.bits_allocated > 1 && layout_.color != Color::ybr_422 && !layout_.is_planar;
  read_stored(first_bit / 8, (first_bit % 8 + bits_a_frame() + 7) / 8, is_ready ? samples_ : stored_);
  if (layout_.bits_allocated == 1) {
    if (layout_.samples > 1) throw not_supported("colours of single bits");
    samples_.resize(layout_.frame_bytes());
    size_t bit = first_bit % 8;
    for (uint8_t& sample : samples_.writable()) {
      sample = stored_.data()[bit / 8] >> bit % 8 & 1;
      ++bit;
    }
  } else if (layout_.color == Color::ybr_422) {  // Two pixels are stored as Y, Y, Cb, Cr.
    interleave(stored_, layout_, samples_,
               [](size_t pixel, size_t sample) { return pixel / 2 * 4 + (sample == 0 ? pixel % 2 : sample + 1); });
  } else if (layout_.is_planar) {
    interleave(stored_, layout_, samples_,
               [&](size_t pixel, size_t sample) { return sample * layout_.pixels() + pixel; });
  }
}

Bytes Frames::join_fragments(size_t z) {
  stored_.resize(0);
  for (const Fragment& fragment : fragments_[z]) {
    stored_.resize(stored_.size() + fragment.size);
    if (file_.source->read_at(fragment.offset, stored_.writable().last(fragment.size)) < fragment.size) {
      throw cut_in("pixel data");
    }
  }
  return stored_.bytes();
}

void Frames::read_words(size_t z) {
  file_.encoding == Encoding::native ? read_native(z) : expand_rle(join_fragments(z), layout_, samples_);
}

// Today's standard puts the values in the low bits, and pydicom and ITK take them from there. Some writers do too, and
// still give the word's last bit as HighBit. Then the bits below the stated ones are in use, and those on top are not.
unsigned Frames::find_low_bits() {
  if (layout_.low_bits == 0) return 0;
  constexpr size_t convincing_values = 16;
  std::set<uint64_t> values;
  uint64_t used_bits = 0;
  for (size_t z = 0; z < layout_.frames; ++z) {
    read_words(z);
    const bool fits_low_bits = with_sample_type(layout_.type, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>) {
        for (const T word : samples_in<T>(samples_)) {
          const bool only_extends_sign = std::is_signed_v<T> && word >> (layout_.bits_stored - 1) == static_cast<T>(-1);
          if (word >> layout_.bits_stored != 0 && !only_extends_sign) return false;
          used_bits |= static_cast<std::make_unsigned_t<T>>(word);
          if (values.size() < convincing_values) values.insert(static_cast<std::make_unsigned_t<T>>(word));
        }
      }
      return true;
    });
    if (!fits_low_bits) return layout_.low_bits;
  }
  // A flat slice may leave the lowest bits empty by chance.
  const bool is_shifted = used_bits % (uint64_t{1} << layout_.low_bits) == 0 && values.size() == convincing_values;
  return is_shifted ? layout_.low_bits : 0;
}

Bytes Frames::read(size_t z) {
  Decompressed content{layout_.bits_stored, layout_.color == Color::ybr || layout_.color == Color::ybr_422};
  if (file_.encoding == Encoding::native || file_.encoding == Encoding::rle) {
    if (!low_bits_) low_bits_ = find_low_bits();
    read_words(z);
  } else {
    content = decompress(file_.encoding, join_fragments(z), layout_, samples_, sink_);
  }
  keep_bits(samples_, layout_.type, content.bits, low_bits_.value_or(0));
  if (content.is_ybr) ybr_to_rgb(samples_, layout_.type, content.bits);
  return samples_.bytes();
}

}  // namespace pixstat::dicom
