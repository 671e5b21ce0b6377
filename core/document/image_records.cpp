#include "core/document/image_records.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/document/packed_text.hpp"

namespace pixstat {
namespace {

/// Calls `visit` with the bytes of each record's fixed fields, a column at a time, since like values compress better.
template <class Records, class Visit>
void for_columns(Records& records, Visit visit) {
  for (auto& record : records) visit(&record.hash.value, sizeof record.hash.value);
  for (auto& record : records) visit(record.looks.data(), sizeof record.looks);
  for (auto& record : records) visit(&record.width, sizeof record.width);
  for (auto& record : records) visit(&record.height, sizeof record.height);
}

constexpr size_t fixed_bytes = sizeof(Uint128) + sizeof(ImageRecord::looks) + 2 * sizeof(uint32_t);

}  // namespace

ImageRecord record_of(const std::string& path, const KindTotals& image, uint32_t width, uint32_t height) {
  std::vector<double> means;
  double variance = 0;
  for (const ChannelStats& channel : image.channels) {
    if (channel.moments.count == 0) continue;
    means.push_back(static_cast<double>(channel.moments.mean()));
    variance += static_cast<double>(channel.moments.variance());
  }
  const auto average = [&](size_t first, size_t count) {
    double sum = 0;
    for (size_t i = first; i < first + count; ++i) sum += means[i];
    return sum / static_cast<double>(count);
  };
  ImageRecord record{image.fingerprint, path, width, height};
  record.looks.fill(std::numeric_limits<float>::quiet_NaN());
  if (means.empty()) return record;
  const double mean = average(0, means.size());
  const size_t third = (means.size() + 2) / 3;
  const std::array looks{mean, std::sqrt(variance / static_cast<double>(means.size())), average(0, third) - mean,
                         average(means.size() - third, third) - mean};
  const double limit = std::numeric_limits<float>::max();
  for (size_t i = 0; i < looks.size(); ++i)
    record.looks.at(i) = static_cast<float>(std::clamp(looks.at(i), -limit, limit));
  return record;
}

std::string encode_records(const std::vector<ImageRecord>& records) {
  std::string plain;
  for_columns(records, [&](const void* field, size_t size) { plain.append(static_cast<const char*>(field), size); });
  for (const ImageRecord& record : records) plain.append(record.path, 0, record.path.find('\0')).push_back('\0');
  return to_packed_text(plain);
}

std::optional<std::vector<ImageRecord>> decode_records(std::string_view text, uint64_t count) {
  const std::optional<Buffer> plain = from_packed_text(text);
  if (!plain || count > plain->size() / fixed_bytes) return std::nullopt;
  std::string_view paths = as_text(plain->bytes().subspan(count * fixed_bytes));
  if (static_cast<uint64_t>(std::count(paths.begin(), paths.end(), '\0')) != count) return std::nullopt;

  std::vector<ImageRecord> records(count);
  for (ImageRecord& record : records) {
    record.path = paths.substr(0, paths.find('\0'));
    paths.remove_prefix(record.path.size() + 1);
  }
  const uint8_t* next = plain->bytes().data();
  for_columns(records, [&](void* field, size_t size) { std::memcpy(field, std::exchange(next, next + size), size); });
  const auto has_pixels = [](const ImageRecord& record) { return record.width > 0 && record.height > 0; };
  return std::all_of(records.begin(), records.end(), has_pixels) ? std::optional(std::move(records)) : std::nullopt;
}

}  // namespace pixstat
