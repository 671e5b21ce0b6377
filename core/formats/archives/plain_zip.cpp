#include "core/formats/archives/plain_zip.hpp"

#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/archives/zip_index.hpp"

namespace pixstat::inline formats {
namespace {

/// The files, in the order of their data.
class ZippedFiles {
 public:
  /// Returns false for a member that is not plain.
  bool add(const ZipDirectory::Member& member, std::string_view name) {
    const auto is_odd = [](char c) { return static_cast<uint8_t>(c - ' ') > '~' - ' ' || c == '\\'; };
    // Members that overlap are a way to make a small zip hold terabytes.
    if (member.header_offset < end_ || name.empty() || std::ranges::count_if(name, is_odd) > 0) return false;
    end_ = member.header_offset + member.packed_size + 1;
    if (name.ends_with('/')) return true;
    names_ += normal_path(name);
    files_.emplace_back(member, names_.size());
    return member.is_ordinary_file && (member.is_plain || member.size == 0) &&
           std::max<uint64_t>(member.size, member.packed_size) <= max_deferred_zip_bytes;
  }

  size_t size() const { return files_.size(); }
  const ZipDirectory::Member& operator[](size_t index) const { return files_[index].first; }
  std::string_view name(size_t index) const {
    const size_t start = index == 0 ? 0 : files_[index - 1].second;
    return std::string_view(names_).substr(start, files_[index].second - start);
  }

 private:
  /// Each with where its name ends.
  std::vector<std::pair<ZipDirectory::Member, size_t>> files_;
  std::string names_;
  uint64_t end_ = 0;
};

/// Unpacks a member only if it is read.
class UnpackedOnDemand final : public Stream {
 public:
  void reset(MemberLoader load) {
    load_ = std::move(load);
    bytes_.reset();
    seek(0);
  }

 private:
  size_t fetch(uint64_t position, MutableBytes into) override {
    if (!bytes_) bytes_ = load_();
    return bytes_->read_at(position, into);
  }

  MemberLoader load_;
  SharedBytes bytes_;
};

class PlainZip final : public Reader {
 public:
  PlainZip(Stream& stream, ZippedFiles files)
      : stream_(stream), files_(std::make_shared<ZippedFiles>(std::move(files))) {}

  std::optional<Entry> next() override {
    if (next_ == files_->size()) return std::nullopt;
    const size_t index = next_++;
    MemberLoader loader = loader_of(lend_from(index), files_, index);
    member_.reset(loader);
    return Entry{std::string(files_->name(index)),
                 MemberFile{&member_, (*files_)[index].size, [loader = std::move(loader)] { return loader; }}};
  }

  std::optional<Run<Entry>> next_run(size_t wanted, const TakesMember& takes) override {
    const size_t first = next_;
    while (next_ < std::min(first + wanted, files_->size()) && takes(files_->name(next_))) ++next_;
    if (next_ == first) return std::nullopt;
    return run_of(next_ - first, [zip = lend_from(first), files = files_, first](size_t i) {
      return deferred_member(std::string(files->name(first + i)), loader_of(zip, files, first + i));
    });
  }

 private:
  /// Up to the next member.
  SharedBytes lend_from(size_t first) {
    const uint64_t begin = (*files_)[first].header_offset;
    const ZipDirectory::Member& last = (*files_)[next_ - 1];
    return stream_.lend(begin, last.header_offset + last.packed_size - begin);
  }

  static MemberLoader loader_of(const SharedBytes& zip, const std::shared_ptr<const ZippedFiles>& files, size_t index) {
    return [zip, files, index]() -> SharedBytes {
      try {
        return std::make_shared<MemorySource>(read_zipped(*zip, (*files)[index]));
      } catch (const BadImage&) {
        throw damaged_member(files->name(index), "its data or its CRC is wrong");
      }
    };
  }

  Stream& stream_;
  std::shared_ptr<const ZippedFiles> files_;
  size_t next_ = 0;
  UnpackedOnDemand member_;
};

}  // namespace

std::unique_ptr<Reader> open_plain_zip(Stream& zip) {
  ZippedFiles files;
  bool is_plain = true;
  const bool is_whole = list_zip(zip, [&](const ZipDirectory::Member& member, std::string_view name, bool /*is_utf8*/) {
    is_plain = is_plain && files.add(member, name);
  });
  zip.seek(0);
  return is_whole && is_plain && files.size() > 0 ? std::make_unique<PlainZip>(zip, std::move(files)) : nullptr;
}

}  // namespace pixstat::inline formats
