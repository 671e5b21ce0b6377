#include "core/document/originals.hpp"

#include <cmath>

#include "core/base/path.hpp"

namespace pixstat::inline document {
namespace {

/// With more pieces than differing bits, near copies have a whole piece in common.
constexpr size_t hash_pieces = max_differing_bits + 1;
/// Of the images that share a piece, so many of the next brighter and of the next darker ones are compared.
constexpr size_t compared_each_way = 128;

/// Each holds its own number, and below that every eleventh bit. None for an image that can have no near copy.
std::vector<uint32_t> pieces_of(const ScaledRecord& image) {
  const ImageHashes& hashes = image.record->hashes;
  if (!hashes.has_perceptual() || image.record->is_blank() || std::isnan(image.look(0))) return {};
  std::vector<uint32_t> pieces;
  for (uint32_t number = 0; number < hash_pieces; ++number) {
    uint32_t bits = 0;
    for (size_t bit = number; bit < 128; bit += hash_pieces)
      bits = bits << 1 | static_cast<uint32_t>(hashes.perceptual.at(bit / 64) >> bit % 64 & 1);
    pieces.push_back(number << 16 | bits);
  }
  return pieces;
}

}  // namespace

void Originals::add(const ScaledRecord& image) {
  const ImageRecord* const record = image.record;
  by_bytes_.emplace(record->hash.value, record);
  if (record->hashes.pixels == 0 || !by_pixels_.emplace(record->hashes.pixels, record).second) return;
  for (const uint32_t piece : pieces_of(image))
    by_piece_.emplace(piece, image.look(0), static_cast<uint32_t>(images_.size()));
  images_.push_back(image);
}

std::optional<Originals::Match> Originals::find(const ScaledRecord& image) const {
  if (const auto same = by_bytes_.find(image.record->hash.value); same != by_bytes_.end())
    return Match{same->second, true};
  if (const auto same = by_pixels_.find(image.record->hashes.pixels); same != by_pixels_.end())
    return Match{same->second, true};
  const ImageRecord* const near = find_near(image);
  return near != nullptr ? std::optional(Match{near, false}) : std::nullopt;
}

const ImageRecord* Originals::find_near(const ScaledRecord& image) const {
  for (const uint32_t piece : pieces_of(image)) {
    const auto first_near = [&](auto key, const auto& end) -> const ImageRecord* {
      for (size_t step = 0; step < compared_each_way && key != end && std::get<0>(*key) == piece; ++step, ++key) {
        const ScaledRecord& other = images_[std::get<2>(*key)];
        if (look_alike(image, other)) return other.record;
      }
      return nullptr;
    };
    const auto middle = by_piece_.lower_bound({piece, image.look(0), 0});
    if (const auto* const brighter = first_near(middle, by_piece_.end())) return brighter;
    if (const auto* const darker = first_near(std::reverse_iterator(middle), by_piece_.rend())) return darker;
  }
  return nullptr;
}

bool is_better_copy(const ImageRecord& a, const ImageRecord& b) {
  const auto rank = [](const ImageRecord& image) {
    return std::tuple(UINT64_MAX - uint64_t{image.width} * image.height, has_extension(image.path, ".jpg .jpeg"),
                      name_in(image.path).size(), std::string_view(image.path));
  };
  return rank(a) < rank(b);
}

}  // namespace pixstat::inline document
