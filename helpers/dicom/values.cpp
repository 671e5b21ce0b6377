#include "helpers/dicom/values.hpp"

namespace pixstat::dicom {
namespace {

constexpr uint32_t modality_lut_sequence = 0x0028'3000;

BadImage damaged_table() {
  return damaged("its palette or lookup table is missing or damaged");
}

std::vector<uint16_t> words_of(Bytes bytes) {
  std::vector<uint16_t> words(bytes.size() / 2);
  for (size_t i = 0; i < words.size(); ++i) words[i] = load_little_endian<uint16_t>(&bytes[2 * i]);
  return words;
}

/// Expands a segmented palette, by DICOM's part 3, C.7.9.2.
std::vector<uint16_t> expand_palette(const std::vector<uint16_t>& segments, size_t count) {
  std::vector<uint16_t> entries;
  for (size_t at = 0; at + 2 < segments.size() && entries.size() < count;) {
    const uint16_t kind = segments[at++];
    const size_t length = segments[at++];
    if (kind == 0 && length <= segments.size() - at) {
      for (size_t i = 0; i < length; ++i) entries.push_back(segments[at++]);
    } else if (kind == 1 && !entries.empty()) {
      const size_t from = entries.back();
      const size_t to = segments[at++];
      for (size_t i = 1; i <= length; ++i) {
        entries.push_back(static_cast<uint16_t>((from * (length - i) + to * i + length / 2) / length));
      }
    } else {
      throw kind == 2 ? not_supported("indirect segments in its palette") : damaged_table();
    }
  }
  return entries;
}

/// A descriptor holds the number of entries, the first stored value, and an entry's bits.
LookupTable read_table(const Tags& tags, uint32_t descriptor, Bytes data, bool is_signed, Bytes segments = {}) {
  const uint16_t bits = tags.word(descriptor, 2).value_or(0);
  if (bits == 0 || bits > 16) throw damaged_table();
  const size_t count = static_cast<uint16_t>(*tags.word(descriptor) - 1) + size_t{1};  // 0 means 65,536.
  const uint16_t first = *tags.word(descriptor, 1);
  LookupTable table{is_signed ? int64_t{static_cast<int16_t>(first)} : int64_t{first}, words_of(data)};
  if (bits <= 8 && data.size() < 2 * count) table.entries.assign(data.begin(), data.end());
  if (data.empty() && !segments.empty()) {
    table.entries =
        expand_palette(bits <= 8 ? std::vector<uint16_t>(segments.begin(), segments.end()) : words_of(segments), count);
  }
  if (table.entries.size() < count) throw damaged_table();
  table.entries.resize(count);
  return table;
}

std::optional<Rescale> rescale_in(const Tags& tags) {
  const auto slope = tags.number(0x0028'1053, "RescaleSlope");
  const auto intercept = tags.number(0x0028'1052, "RescaleIntercept");
  if (!slope && !intercept) return std::nullopt;
  // GDCM too takes a slope of 0 as not set.
  return Rescale{slope.value_or(0) != 0 ? *slope : 1, intercept.value_or(0)};
}

/// The rescale in the functional groups of an enhanced file.
std::optional<Rescale> rescale_in_groups(const Tags& groups) {
  const std::vector<Tags> transformations = groups.items(0x0028'9145);
  if (transformations.empty()) return std::nullopt;
  if (!transformations[0].items(modality_lut_sequence).empty()) {
    throw BadImage(
        ProblemKind::unsupported,
        "a Modality LUT Sequence in functional groups is not supported; the option stored counts the stored values");
  }
  return rescale_in(transformations[0]);
}

template <class Out, class In>
void look_up(std::span<const In> samples, const std::vector<LookupTable>& tables, Out* into) {
  for (const In sample : samples) {
    for (const LookupTable& table : tables) {
      const int64_t index =
          std::clamp<int64_t>(static_cast<int64_t>(sample) - table.first, 0, std::ssize(table.entries) - 1);
      *into++ = static_cast<Out>(table.entries[static_cast<size_t>(index)]);
    }
  }
}

}  // namespace

Values::Values(const Tags& tags, const FrameLayout& layout, bool stored)
    : stored_type_(layout.type),
      info_{.width = layout.width, .height = layout.height, .type = layout.type, .depth = layout.frames} {
  if (layout.color == Color::monochrome1 || layout.color == Color::monochrome2) {
    info_.rescale = Rescale();
    if (!stored) read_modality(tags, layout);
    read_padding(tags, layout);
  } else {
    info_.model = ColorModel::rgb;
    info_.samples = 3;
    info_.white = layout.color == Color::palette ? 0 : white_of(layout.type, layout.bits_stored);
    if (layout.color == Color::palette) read_palette(tags, layout);
  }
  const bool is_float = layout.type == SampleType::float32 || layout.type == SampleType::float64;
  if (is_float && !tables_.empty()) throw damaged("it has a lookup table for floats");
}

void Values::read_palette(const Tags& tags, const FrameLayout& layout) {
  uint16_t largest = 0;
  for (uint32_t channel = 0; channel < 3; ++channel) {
    tables_.push_back(read_table(tags, 0x0028'1101 + channel, tags.bytes(0x0028'1201 + channel), layout.is_signed,
                                 tags.bytes(0x0028'1221 + channel)));
    largest = std::max(largest, std::ranges::max(tables_.back().entries));
  }
  // As in ITK, indices of 8 bits give colours of 8 bits.
  const bool has_deep_entries = tags.word(0x0028'1101, 2) > 8 || largest > 255;
  info_.type = has_deep_entries && layout.bits_allocated > 8 ? SampleType::uint16 : SampleType::uint8;
  if (!has_deep_entries || info_.type == SampleType::uint16) return;
  for (LookupTable& table : tables_) {
    for (uint16_t& entry : table.entries) entry >>= 8;
  }
}

void Values::read_modality(const Tags& tags, const FrameLayout& layout) {
  if (const std::vector<Tags> lookups = tags.items(modality_lut_sequence); !lookups.empty()) {
    tables_.push_back(read_table(lookups[0], 0x0028'3002, lookups[0].bytes(0x0028'3006), layout.is_signed));
    info_.type = SampleType::uint16;
    return;
  }
  Rescale common = rescale_in(tags).value_or(Rescale());
  if (const auto dose = tags.number(0x3004'000E, "DoseGridScaling"); dose.value_or(0) != 0) common = {*dose, 0};
  for (const Tags& groups : tags.items(0x5200'9229)) common = rescale_in_groups(groups).value_or(common);
  for (const Tags& groups : tags.items(0x5200'9230)) rescales_.push_back(rescale_in_groups(groups).value_or(common));

  const auto differ = [](const Rescale& a, const Rescale& b) {
    return a.slope != b.slope || a.intercept != b.intercept;
  };
  if (std::ranges::adjacent_find(rescales_, differ) == rescales_.end()) {
    info_.rescale = rescales_.empty() ? common : rescales_[0];
    rescales_.clear();
  } else if (rescales_.size() == layout.frames) {
    info_.type = SampleType::float64;
  } else {
    throw damaged("it does not have one rescale for each frame");
  }
}

void Values::read_padding(const Tags& tags, const FrameLayout& layout) {
  // --nodata sees these after they were mapped, when padding may have no values of its own.
  if (!tables_.empty() || !rescales_.empty()) return;
  const bool is_single = layout.type == SampleType::float32;
  const bool is_double = layout.type == SampleType::float64;
  const auto value_at = [&](uint32_t tag) -> std::optional<double> {
    const Bytes bytes = tags.bytes(tag);
    if (is_single) return bytes.size() == 4 ? std::optional<double>(as_samples<float>(bytes)[0]) : std::nullopt;
    if (is_double) return bytes.size() == 8 ? std::optional(as_samples<double>(bytes)[0]) : std::nullopt;
    const auto word = tags.word(tag);
    if (!word) return std::nullopt;
    return layout.is_signed ? static_cast<int16_t>(*word) : *word;  // Whichever type the element claims.
  };
  // PixelPaddingValue and PixelPaddingRangeLimit, or their kin for floats and doubles.
  const uint32_t tag = is_single || is_double ? 0x0028'0122 + (is_double ? 1 : 0) : 0x0028'0120;
  const auto value = value_at(tag);
  if (!value) return;
  const double limit = value_at(tag + (is_single || is_double ? 2 : 1)).value_or(*value);
  info_.padding = {std::min(*value, limit), std::max(*value, limit)};
}

Bytes Values::of(Bytes samples, size_t z, Buffer& mapped) const {
  if (tables_.empty() && rescales_.empty()) return samples;
  mapped.resize(info_.width * info_.height * info_.pixel_bytes());
  with_sample_type(stored_type_, [&]<class T>(T) {
    const std::span<const T> stored = as_samples<T>(samples);
    if constexpr (std::is_arithmetic_v<T>) {
      if (!rescales_.empty()) {
        std::ranges::transform(stored, reinterpret_cast<double*>(mapped.data()), [rescale = rescales_[z]](T sample) {
          return static_cast<double>(sample) * rescale.slope + rescale.intercept;
        });
      } else if (info_.type == SampleType::uint8) {
        look_up(stored, tables_, mapped.data());
      } else {
        look_up(stored, tables_, reinterpret_cast<uint16_t*>(mapped.data()));
      }
    }
  });
  return mapped.bytes();
}

}  // namespace pixstat::dicom
