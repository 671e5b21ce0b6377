#include "core/document/image_records.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>

#include "core/base/packing.hpp"
#include "core/document/packed_text.hpp"

namespace pixstat::inline document {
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

template <class Member>
std::string encode_member(const std::vector<ImageRecord>& records, Member ImageRecord::*member) {
  std::string plain;
  plain.reserve(records.size() * sizeof(Member));
  for (const ImageRecord& record : records) pack(record.*member, plain);
  return to_packed_text(plain);
}

template <class Member>
bool decode_member(std::string_view text, std::vector<ImageRecord>& records, Member ImageRecord::*member) {
  const std::optional<Buffer> plain = from_packed_text(text);
  if (!plain || plain->size() != records.size() * sizeof(Member)) return false;
  std::string_view unread = as_text(plain->bytes());
  for (ImageRecord& record : records) unpack(record.*member, unread);
  return true;
}

}  // namespace

std::array<float, 4> looks_of(std::vector<double> means, std::vector<double> variances) {
  for (auto* const values : {&means, &variances})
    std::erase_if(*values, [](double value) { return std::isnan(value); });
  const double variance = std::accumulate(variances.begin(), variances.end(), 0.0);
  const auto average = [&](size_t first, size_t count) {
    double sum = 0;
    for (size_t i = first; i < first + count; ++i) sum += means[i];
    return sum / static_cast<double>(count);
  };
  std::array<float, 4> rounded{};
  rounded.fill(std::numeric_limits<float>::quiet_NaN());
  if (means.empty()) return rounded;
  const double mean = average(0, means.size());
  const size_t third = (means.size() + 2) / 3;
  const std::array looks{mean, std::sqrt(variance / static_cast<double>(means.size())), average(0, third) - mean,
                         average(means.size() - third, third) - mean};
  const double limit = std::numeric_limits<float>::max();
  for (size_t i = 0; i < looks.size(); ++i) rounded.at(i) = static_cast<float>(std::clamp(looks.at(i), -limit, limit));
  return rounded;
}

ImageRecord record_of(const std::string& path, const UnitStats& image) {
  std::vector<double> means;
  std::vector<double> variances;
  for (const ChannelStats& channel : std::span(image.totals.channels).first(image.kind.plain().channels)) {
    if (channel.moments.count == 0) continue;
    means.push_back(static_cast<double>(channel.moments.mean()));
    variances.push_back(static_cast<double>(channel.moments.variance()));
  }
  return {image.totals.fingerprint,
          path,
          image.width,
          image.height,
          looks_of(std::move(means), std::move(variances)),
          image.hashes,
          static_cast<uint32_t>(image.totals.slices)};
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

std::string encode_hashes(const std::vector<ImageRecord>& records) {
  return encode_member(records, &ImageRecord::hashes);
}

bool decode_hashes(std::string_view text, std::vector<ImageRecord>& records) {
  return decode_member(text, records, &ImageRecord::hashes);
}

std::string encode_depths(const std::vector<ImageRecord>& records) {
  return encode_member(records, &ImageRecord::slices);
}

bool decode_depths(std::string_view text, std::vector<ImageRecord>& records) {
  return decode_member(text, records, &ImageRecord::slices);
}

}  // namespace pixstat::inline document
