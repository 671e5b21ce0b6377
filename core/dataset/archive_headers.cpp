#include "core/dataset/archive_headers.hpp"

#include "core/base/path.hpp"
#include "core/formats/volumes/detached.hpp"

namespace pixstat::inline dataset {
namespace {

constexpr uint64_t max_waiting_header_bytes = uint64_t{256} << 20;

/// Its data counts toward the memory that waiting items may take.
class JoinedHeader final : public StoredFile {
 public:
  JoinedHeader(SharedBytes header, std::string_view data_name, SharedBytes data)
      : StoredFile(""), header_(std::move(header)), held_bytes_(header_->size() + data->size()) {
    set_sibling(data_name, memory_file(std::move(data)));
    set_namesakes({std::string(data_name)});
  }

  SharedBytes open(const OnRead& /*on_read*/) override { return header_; }
  size_t held_bytes() const override { return held_bytes_; }

 private:
  SharedBytes header_;
  size_t held_bytes_;
};

}  // namespace

std::unique_ptr<StoredFile> ArchiveHeaders::Header::joined(std::string_view data_path, SharedBytes data) const {
  const size_t folder = folder_of(path).size();
  return std::make_unique<JoinedHeader>(bytes, data_path.substr(folder == 0 ? 0 : folder + 1), std::move(data));
}

void ArchiveHeaders::add(Header header) {
  if (waiting_.contains(header.path)) return;
  if ((bytes_ += header.bytes->size()) > max_waiting_header_bytes) {
    throw BrokenContainer(
        "has more than 256 MiB of headers that lie apart from their data files, which tar --sort=name avoids");
  }
  for (const std::string& name : header.data_names)
    by_data_.emplace(join_path(folder_of(header.path), name), header.path);
  const std::string path = header.path;
  waiting_.emplace(path, std::move(header));
}

void ArchiveHeaders::offer(const std::string& path, uint64_t size) {
  if (waiting_.empty() || awaits(path)) return;
  for (const char* const ending : {".hdr", ".HDR"}) {
    const auto found = waiting_.find(std::string(without_extension(path)) + ending);
    if (found == waiting_.end() || found->second.data_bytes != size || !may_be_data_of(found->first, path)) continue;
    found->second.data_names.emplace_back(name_in(path));
    by_data_.emplace(join_path(folder_of(found->first), name_in(path)), found->first);
  }
}

std::vector<ArchiveHeaders::Header> ArchiveHeaders::take(const std::string& data_path) {
  std::vector<Header> headers;
  while (awaits(data_path)) {
    const Header& header = headers.emplace_back(std::move(waiting_.extract(by_data_.find(data_path)->second).mapped()));
    bytes_ -= header.bytes->size();
    for (const std::string& name : header.data_names) {
      const auto [first, end] = by_data_.equal_range(join_path(folder_of(header.path), name));
      by_data_.erase(std::find_if(first, end, [&](const auto& entry) { return entry.second == header.path; }));
    }
  }
  return headers;
}

std::vector<std::string> ArchiveHeaders::waiting() const {
  std::vector<std::string> paths;
  paths.reserve(waiting_.size());
  for (const auto& [path, header] : waiting_) paths.push_back(path);
  return paths;
}

void ArchiveHeaders::begin_second_reading() {
  for (const auto& [path, header] : waiting_) carried_.insert(path);
}

}  // namespace pixstat::inline dataset
