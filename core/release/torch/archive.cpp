#include "core/release/torch/archive.hpp"

#include <fmt/format.h>

#include "core/base/limits.hpp"
#include "core/export/bad_file.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline release {

TorchArchive::TorchArchive(SharedBytes file) : file_(std::move(file)), members_(index_zip(*range_stream(file_))) {
  if (members_.empty()) throw BadFile("is truncated or damaged: its zip has no readable directory at its end");
  const std::string& any = members_.begin()->first;
  folder_ = any.substr(0, any.find('/') + 1);
  const auto is_inside = [&](const auto& member) { return member.first.starts_with(folder_); };
  if (!std::ranges::all_of(members_, is_inside)) folder_.clear();
}

void TorchArchive::require(const std::string& name, uint64_t bytes) const {
  const auto found = members_.find(folder_ + name);
  // The directory's own field stops at 4 GiB.
  if (found == members_.end() || found->second.size < std::min<uint64_t>(bytes, UINT32_MAX))
    throw BadFile(fmt::format("is damaged: its member {} is missing or too short", name.substr(0, 100)));
}

void TorchArchive::spend(uint64_t bytes) {
  if ((bytes_read_ += bytes) > limits::checkpoint_bytes)
    throw BadFile(
        fmt::format("has more than {} MiB of pickles, code and small tensors", limits::checkpoint_bytes >> 20));
}

SharedBytes TorchArchive::open(const std::string& name) try {
  constexpr uint64_t max_checked_bytes = uint64_t{16} << 20;
  require(name, 0);
  const ZipDirectory::Member& member = members_.at(folder_ + name);
  // torch.serialization.set_crc32_options(False) leaves the CRC at 0.
  if (member.is_deflated || (member.size <= max_checked_bytes && member.crc != 0)) {
    spend(member.size);
    return std::make_shared<MemorySource>(read_zipped(*file_, member));
  }
  const std::optional<uint64_t> start = data_offset_of(*file_, member);
  if (!start) throw BadImage(ProblemKind::corrupt, "its header is wrong");
  return std::make_shared<RangeSource>(file_, *start, member.size);
} catch (const BadImage& error) {
  throw BadFile(fmt::format("is damaged in its member {}: {}", name.substr(0, 100), error.what()));
}

std::string TorchArchive::text(const std::string& name) {
  const SharedBytes member = open(name);
  if (member->bytes().empty()) spend(member->size());
  return read_part(*member, 0, member->size());
}

}  // namespace pixstat::inline release
