#include "core/dataset/shelf.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "core/base/limits.hpp"
#include "core/base/shortage.hpp"
#include "core/base/temporary_file.hpp"
#include "core/base/text.hpp"
#include "core/formats/image_file.hpp"

namespace pixstat::inline dataset {
namespace {

/// A server may read several uploads at once, and a scan several archives.
constexpr uint64_t max_shelved_bytes_in_memory = uint64_t{32} << 20;

FileMaker maker_of(SharedBytes bytes) {
  return [bytes = std::move(bytes)] { return memory_file(bytes); };
}

FileMaker in_place(const MemberFile& member) {
  MemberLoader loader = member.defer ? member.defer() : nullptr;
  if (!loader) return nullptr;
  return [loader = std::move(loader)] { return deferred_file(loader); };
}

}  // namespace

FileMaker failing_file(const BadImage& error) {
  return [error] { return deferred_file([error]() -> SharedBytes { throw BadImage(error); }); };
}

FileMaker Shelf::take(const MemberFile& member, bool is_whole) try {
  FileMaker file = in_place(member);
  return file ? file : maker_of(read_member(member, is_whole));
} catch (const BadImage& error) {
  throw_if_allocation_failed();
  return failing_file(error);
} catch (const std::bad_alloc&) {
  throw_if_memory_is_short();
  return failing_file({ProblemKind::too_large, "there is not enough memory for it"});
}

void Shelf::keep(const std::string& name, const MemberFile& member) {
  if (FileMaker file = in_place(member)) return put(name, std::move(file));
  if (member.size.value_or(UINT64_MAX) <= max_shelved_bytes_in_memory - held_bytes_)
    return put(name, take({member.stream, member.size}, true), *member.size);
  if (!spool_) {
    spool_.emplace(temporary_file("a part of an archive that must wait for another"));
    spooled_ = std::make_shared<FileSource>(File(::fcntl(spool_->descriptor(), F_DUPFD_CLOEXEC, 0)), INT64_MAX);
  }
  const uint64_t start = spooled_bytes_;
  for (Bytes piece; !(piece = member.stream->next_piece()).empty();) {
    if ((spooled_bytes_ += piece.size()) > limits::waiting_bytes) {
      throw BrokenContainer(
          fmt::format("has more than {} GiB that must wait for its end, which a folder or a plain tar would not",
                      limits::waiting_bytes >> 30));
    }
    spool_->write(piece);
  }
  put(name, maker_of(std::make_shared<RangeSource>(spooled_, start, spooled_bytes_ - start)));
}

void Shelf::put(const std::string& name, FileMaker file, uint64_t held_bytes) {
  erase(name);
  if (files_.size() == limits::waiting_members)
    throw BrokenContainer(fmt::format("has more than {} that wait for others", count_of(files_.size(), "member")));
  files_.emplace(name, Kept{std::move(file), held_bytes});
  held_bytes_ += held_bytes;
}

FileMaker Shelf::find(const std::string& name) const {
  const auto found = files_.find(name);
  return found != files_.end() ? found->second.file : nullptr;
}

void Shelf::erase(const std::string& name) {
  if (const auto erased = files_.extract(name)) held_bytes_ -= erased.mapped().held_bytes;
}

std::vector<std::string> Shelf::names() const {
  std::vector<std::string> names;
  names.reserve(files_.size());
  for (const auto& [name, kept] : files_) names.push_back(name);
  return names;
}

}  // namespace pixstat::inline dataset
