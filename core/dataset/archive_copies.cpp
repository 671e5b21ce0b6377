#include "core/dataset/archive_copies.hpp"

#include "core/base/fingerprint.hpp"
#include "core/dataset/lists/excluded_paths.hpp"
#include "core/formats/image_file.hpp"

namespace pixstat::inline dataset {
namespace {

constexpr size_t max_known_files = size_t{1} << 20;
/// Only these bits of a key depend on the content, so the keys of a path lie together.
constexpr uint64_t content_bits = (uint64_t{1} << 24) - 1;
/// That of what a compressed file holds.
constexpr uint64_t unknown_size = UINT64_MAX;
/// bzip2 gives nothing before the end of its first block.
constexpr size_t compressed_start_bytes = size_t{1} << 20;

uint64_t key_of(std::string_view path, uint64_t content) {
  return (hash_of_path(path) & ~content_bits) | (hash_of_path(path, ~content) & content_bits);
}

/// Tools unpack an archive into its own folder, or into a new one of its name.
void add_homes(const std::string& archive, std::vector<std::string>& homes) {
  homes.emplace_back(folder_of(archive));
  homes.emplace_back(without_extension(without_compression(archive)));
}

}  // namespace

void FileSet::add(std::string_view path, uint64_t content) {
  if (keys_.size() < max_known_files) keys_.push_back(key_of(path, content));
}

bool FileSet::has(std::string_view path, uint64_t content) {
  if (keys_.empty()) return false;
  const uint64_t key = key_of(path, content);
  return any_between(key, key);
}

bool FileSet::may_have(std::string_view path) {
  return any_between(hash_of_path(path) & ~content_bits, hash_of_path(path) | content_bits);
}

bool FileSet::any_between(uint64_t low, uint64_t high) {
  const auto at = [&](size_t index) { return keys_.begin() + static_cast<ptrdiff_t>(index); };
  if (size_t start = run_ends_.empty() ? 0 : run_ends_.back(); start < keys_.size()) {
    std::sort(at(start), keys_.end());
    while (!run_ends_.empty()) {
      const size_t before = run_ends_.size() > 1 ? run_ends_[run_ends_.size() - 2] : 0;
      if (start - before > 2 * (keys_.size() - start)) break;
      std::inplace_merge(at(before), at(start), keys_.end());
      run_ends_.pop_back();
      start = before;
    }
    run_ends_.push_back(keys_.size());
  }
  size_t start = 0;
  for (const size_t end : run_ends_) {
    const auto found = std::lower_bound(at(std::exchange(start, end)), at(end), low);
    if (found != at(end) && *found <= high) return true;
  }
  return false;
}

ArchiveCopies::ArchiveCopies(const UnitId& archive, const ArchiveCopies* outer, const Selection& selection,
                             KnownFiles& known)
    : archive_(archive), selection_(selection), known_(known), is_on_(!selection.part.members) {
  if (outer == nullptr) {
    if (known.neighbours) add_homes(std::string(name_in(archive.path)), homes_beside_);
    return;
  }
  const std::string_view name = outer->name_of(archive);
  for (const std::string& home : outer->homes_beside_) add_homes(join_path(home, name), homes_beside_);
  for (const std::string& home : outer->homes_within_) add_homes(join_path(home, name), homes_within_);
  add_homes(archive.path, homes_within_);
}

std::string_view ArchiveCopies::name_of(const UnitId& id) const {
  const size_t start = archive_.path.empty() ? 0 : archive_.path.size() + 1;
  return std::string_view(id.path).substr(std::min(start, id.path.size()));
}

template <class Test>
bool ArchiveCopies::any_place_beside(std::string_view name, Test test) const {
  return is_on_ && !name.starts_with('/') && !name.starts_with("../") &&
         std::ranges::any_of(homes_beside_, [&](const std::string& home) { return test(join_path(home, name)); });
}

bool ArchiveCopies::has_namesake_beside(const std::string& name) {
  return any_place_beside(name, [&](const std::string& path) { return known_.neighbours->may_have_copy(path); });
}

bool ArchiveCopies::needs_image(const std::string& name, const UnitId& id) {
  return is_on_ && (known_.compares_content || (selection_.owns(id) && has_namesake_beside(name)));
}

bool ArchiveCopies::needs_whole(const std::string& name, const MemberFile& container) {
  const std::string_view plain = without_compression(name);
  const bool follows_plain =
      known_.compares_content && plain != name && known_.members.may_have(join_path(archive_.path, plain));
  return follows_plain || (!container.size && has_namesake_beside(name));
}

/// All is 0 where only names are compared.
struct ArchiveCopies::Content {
  uint64_t size = 0;
  /// The hashes of its first bytes, and if it is compressed, of those that it holds.
  uint64_t start = 0;
  uint64_t unpacked_start = 0;
  /// Null for a member that is yet to be read.
  StoredFile* file = nullptr;
};

/// Throws BadImage.
ArchiveCopies::Content ArchiveCopies::content_of(const Item& member) const {
  if (!known_.compares_content) return {};
  const SharedBytes bytes = member.file()->open(nullptr);
  const bool is_compressed = without_compression(member.id.path) != member.id.path;
  return {bytes->size(), hash_of(bytes_at(*bytes, 0).bytes(), 0),
          is_compressed ? hash_of(unpacked_start(bytes).bytes(), 0) : 0, member.file()};
}

ArchiveCopies::Content ArchiveCopies::content_of(std::string_view name, const MemberFile& container) const {
  if (!known_.compares_content) return {};
  Content content{container.size.value_or(unknown_size), hash_of(container.stream->peek(compared_bytes), 0)};
  if (without_compression(name) != name) {
    const auto start = std::make_shared<MemorySource>(container.stream->peek(compressed_start_bytes));
    content.unpacked_start = hash_of(unpacked_start(start).bytes(), 0);
  }
  return content;
}

/// If no copy of it has, it is remembered.
bool ArchiveCopies::has_passed(const UnitId& id, const Content& content) {
  if (selection_.excluded != nullptr && selection_.excluded->has(id)) return false;
  const std::string_view name = name_of(id);
  const std::string_view plain = without_compression(id.path);
  const uint64_t whole = content.start + content.size;
  const auto is_at = [&](const std::string& home) { return known_.members.has(join_path(home, name), whole); };
  const auto is_size = [&](uint64_t size) { return known_.members.has(plain, content.unpacked_start + size); };
  const auto follows_plain = [&] {
    return plain != id.path && known_.members.may_have(plain) &&
           (!known_.compares_content || (content.file != nullptr && unpacks_to(*content.file, is_size, nullptr)));
  };
  if (known_.unpacked.has(id.path, whole) || known_.unpacked.has(id.path, content.start + unknown_size) ||
      std::ranges::any_of(homes_within_, is_at) || follows_plain()) {
    known_.has_namesakes = true;
    return known_.compares_content;
  }
  known_.members.add(id.path, whole);
  if (plain != id.path) known_.unpacked.add(plain, content.unpacked_start + unknown_size);
  for (const std::string& home : homes_within_) known_.unpacked.add(join_path(home, name), whole);
  return false;
}

bool ArchiveCopies::add_if_original(std::string_view name) {
  if (known_.compares_content || !known_.unpacked.empty() || !homes_within_.empty()) return false;
  if (!homes_beside_.empty() && folder_without_copies_ != folder_of(name)) {
    const auto may_be_there = [&](const std::string& path) { return known_.neighbours->has_folder_of(path); };
    if (any_place_beside(name, may_be_there)) return false;
    folder_without_copies_ = folder_of(name);
  }
  known_.members.add(join_path(archive_.path, name), 0);
  return true;
}

bool ArchiveCopies::is_copy(const Item& member) try {
  if (!is_on_ || std::holds_alternative<Unread>(member.content)) return false;
  if (member.claim == Claim::nothing && !holds_image(*member.file()->open(nullptr))) return false;
  if (member.file() != nullptr && has_passed(member.id, content_of(member))) return true;
  if (member.claim == Claim::image && !selection_.owns(member.id)) return false;  // It may not have been read.
  const auto is_at = [&](const std::string& path) { return known_.neighbours->has_copy(path, member); };
  return any_place_beside(name_of(member.id), is_at);
} catch (const BadImage&) {
  return false;  // Its worker will report it.
}

bool ArchiveCopies::is_copy(const std::string& name, const MemberFile& container) {
  const auto is_at = [&](const std::string& path) {
    return container.size && known_.neighbours->has_copy(path, *container.size, *container.stream);
  };
  return is_on_ && (has_passed(archive_.file_in(name), content_of(name, container)) || any_place_beside(name, is_at));
}

}  // namespace pixstat::inline dataset
