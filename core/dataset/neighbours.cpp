#include "core/dataset/neighbours.hpp"

#include "core/base/fingerprint.hpp"
#include "core/base/packing.hpp"
#include "core/dataset/companions.hpp"
#include "core/formats/archives/compression.hpp"

namespace pixstat::inline dataset {
namespace {

bool begins_with(const ByteSource& file, Bytes head) {
  return !head.empty() && std::ranges::equal(bytes_at(file, 0).bytes(), head);
}

uint32_t short_hash(std::string_view name) {
  return static_cast<uint32_t>(hash_of_path(name));
}

/// Whoever reads the file later reports what is wrong with it.
template <class Test>
bool passes_if_readable(Test test) try {
  return test();
} catch (const BadImage&) {
  return false;
} catch (const std::system_error& error) {
  if (!is_about_the_file(error.code())) throw;
  return false;
} catch (const Error& error) {
  if (error.failure() != Failure::forbidden) throw;
  return false;
}

}  // namespace

Skipped skipped_copy() {
  return {"packed file (the scan reads a copy of it)"};
}

Buffer bytes_at(const ByteSource& file, uint64_t offset) {
  Buffer bytes(std::min<uint64_t>(compared_bytes, file.size() - offset));
  bytes.resize(file.read_at(offset, bytes.writable()));
  return bytes;
}

Buffer unpacked_start(SharedBytes file) try {
  const auto packed = range_stream(std::move(file));
  const auto plain = open_compressed(*packed);
  return plain ? plain->read_up_to(compared_bytes) : Buffer();
} catch (const BrokenContainer&) {
  return {};
}

bool unpacks_to(StoredFile& file, const std::function<bool(uint64_t)>& is_size, const StoredFile::OnRead& on_read) try {
  return passes_if_readable([&] {
    const SharedBytes bytes = file.open(on_read);
    if (!bytes || bytes->size() < 4) return false;
    if (has_at(bytes_at(*bytes, 0).bytes(), 0, "\x1F\x8B")) {
      const Buffer stated = bytes_at(*bytes, bytes->size() - 4);
      if (stated.size() == 4 && is_size(load_little_endian<uint32_t>(stated.bytes().data()))) return true;
    }
    const auto packed = file.open_stream(on_read);
    const auto plain = open_compressed(*packed);
    if (plain) plain->drain();
    return plain && is_size(plain->position());
  });
} catch (const BrokenContainer&) {
  return false;
}

std::unique_ptr<Neighbours> Neighbours::of(const Item& packed) {
  if (!packed.part.reach || !packed.folder || packed.file() == nullptr) return nullptr;
  return packed.folder->listing || packed.part.reach->has_several_sources() ? std::make_unique<Neighbours>(packed)
                                                                            : nullptr;
}

Neighbours::Neighbours(const Item& packed)
    : reach_(*packed.part.reach),
      folder_(*packed.folder),
      folder_id_{std::string(folder_of(packed.id.path)), packed.id.within_at, packed.id.source},
      tree_(reach_.storage().tree_of(folder_.place)),
      real_folder_(reach_.has_several_sources() ? canonical_location(folder_.place.location) : "") {}

StoredFile::OnRead Neighbours::poll() const {
  return [stop = reach_.storage().stop](uint64_t /*bytes*/) {
    if (stop.stop_requested()) throw cancelled();
  };
}

bool Neighbours::has(std::string_view name) const {
  if (!is_walked()) return reach_.leads_to_source(join_path(real_folder_, name));
  const Listing& listing = *folder_.listing;
  const bool is_listed = listing.is_whole() || (listing.covers(name) && listing.covers(std::string(name) + '/'));
  if (!listing.find(name) && (is_listed || !is_there(std::string(name)))) return false;
  return !real_folder_.empty() || reach_.selection().filter.may_take_from(folder_id_.file_in(name).within());
}

/// Of those for which `has` may hold.
bool Neighbours::any_name(const std::function<bool(std::string_view)>& test) const {
  if (!is_walked() && !reach_.holds(real_folder_)) return reach_.any_way_from(real_folder_, test);
  if (!is_walked() || !folder_.listing->is_whole())
    return std::ranges::any_of(reach_.storage().names_in(folder_.place), test);
  for (size_t i = 0; i < folder_.listing->size(); ++i) {
    if (test(folder_.listing->name(i))) return true;
  }
  return false;
}

bool Neighbours::has_first_name(std::string_view name) {
  if (recent_[0].first != name) std::swap(recent_[0], recent_[1]);
  if (recent_[0].first != name) {
    recent_[0].first = name;
    recent_[0].second = has(name);
    if (!recent_[0].second) note_missing(name);
  }
  return recent_[0].second;
}

bool Neighbours::has_folder(const std::string& path) {
  if (path.empty()) return true;
  if (const auto known = has_folder_.find(path); known != has_folder_.end()) return known->second;
  if (!has_folder(std::string(folder_of(path)))) return false;
  const bool is_folder = reach_.storage().type_at(folder_.place_of(path)) == FileType::folder;
  if (!is_folder) note_missing(path);
  return has_folder_[path] = is_folder;
}

void Neighbours::note_missing(std::string_view path) {
  if (!basis_) return;
  basis_->missed.push_back(short_hash(path));
  if (!folder_of(path).empty()) basis_->folders.emplace(folder_of(path));
}

/// In S3, the first call lists the folder, which answers the second.
bool Neighbours::is_there(const std::string& path) const {
  const Source place = folder_.place_of(path);
  return passes_if_readable([&] { return tree_->find(place) || tree_->type_at(place) == FileType::folder; });
}

bool Neighbours::has_folder_of(const std::string& path) {
  const size_t slash = path.find('/');
  if (slash == std::string::npos) return true;
  const std::string_view first = std::string_view(path).substr(0, slash);
  return !first.empty() && first != ".." && has_first_name(first) && has_folder(std::string(folder_of(path)));
}

bool Neighbours::exists(const std::string& path) {
  const bool is_at_top = path.find('/') == std::string::npos;
  if (is_at_top ? path.empty() || path == ".." || !has_first_name(path) : !has_folder_of(path)) return false;
  if (!is_there(path)) {
    note_missing(path);
    return false;
  }
  if (basis_ && !basis_->found.contains(path) && (basis_->found[path] = state_of(path)).empty()) basis_.reset();
  return true;
}

bool Neighbours::is_read(const std::string& path) const {
  const Source place = folder_.place_of(path);
  return passes_if_readable([&] {
    return (is_walked() && reach_.walk_reads(folder_id_.file_in(path), place)) ||
           (!real_folder_.empty() && reach_.reader_of(join_path(real_folder_, path), place));
  });
}

bool Neighbours::reads(const std::string& path) {
  return exists(path) && is_read(path);
}

std::string Neighbours::state_of(const std::string& path) const {
  const Source place = folder_.place_of(path);
  if (reach_.storage().type_at(place) == FileType::folder) return packed(is_read(path));
  FileVersion version;
  const bool is_known = passes_if_readable([&] {
    const auto file = tree_->find(place);
    return file && !(version = version_of(*file)).identity.empty();
  });
  return is_known ? packed(is_read(path), version.identity, version.state) : "";
}

SharedBytes Neighbours::open(const std::string& path) {
  open_file_ = tree_->find(folder_.place_of(path));
  return open_file_ ? open_file_->open(poll()) : nullptr;
}

bool Neighbours::may_have_copy(const std::string& path) {
  const std::string plain(without_compression(path));
  return reads(path) || (plain != path && reads(plain));
}

bool Neighbours::has_same_file(const std::string& path, StoredFile& file) {
  const SharedBytes theirs = exists(path) ? open(path) : nullptr;
  const SharedBytes ours = theirs ? file.open(poll()) : nullptr;
  if (!ours || ours->size() != theirs->size()) return false;
  const auto agree_at = [&](uint64_t offset) {
    return std::ranges::equal(bytes_at(*ours, offset).bytes(), bytes_at(*theirs, offset).bytes());
  };
  // A file on disk may have its size before it is written. On a server it cannot, and each look is a request.
  return agree_at(0) && (ours->size() <= compared_bytes || open_file_->location() == nullptr ||
                         agree_at(ours->size() - compared_bytes));
}

bool Neighbours::has_same_files(const std::string& path, const Folder& store, const std::string& folder) {
  const Listing listing = store.tree->list(store.place_of(folder));
  for (size_t i = 0; i < listing.size(); ++i) {
    const std::string part = join_path(folder, listing.name(i));
    const bool is_same = listing.type(i) == FileType::folder
                             ? has_same_files(path, store, part)
                             : has_same_file(join_path(path, part), *store.tree->file(store.place_of(part)));
    if (!is_same) return false;
  }
  return true;
}

bool Neighbours::has_copy(const std::string& path, const Item& member) {
  const auto is_same = [&] {
    if (member.file() == nullptr) return has_same_files(path, *member.folder, "");
    if (!has_same_file(path, *member.file())) return false;
    const Surroundings around = surroundings_of(member.id.path, *member.file(), member.folder.get(), nullptr);
    return std::ranges::all_of(around.companions, [&](const Companion& companion) {
      return has_same_file(join_path(folder_of(path), companion.name), *companion.file);
    });
  };
  return (reads(path) && passes_if_readable(is_same)) ||
         (member.file() != nullptr && has_plain_copy(path, *member.file()));
}

bool Neighbours::has_copy(const std::string& path, uint64_t size, Stream& member) {
  return reads(path) && passes_if_readable([&] {
           const SharedBytes theirs = open(path);
           return theirs && theirs->size() == size && begins_with(*theirs, member.peek(compared_bytes));
         });
}

bool Neighbours::has_plain_copy(const std::string& path, StoredFile& compressed) {
  const std::string plain(without_compression(path));
  return plain != path && reads(plain) && passes_if_readable([&] {
           const SharedBytes theirs = open(plain);
           const SharedBytes ours = theirs ? compressed.open(poll()) : nullptr;
           const auto is_size = [&](uint64_t size) {
             return size == theirs->size() || size == static_cast<uint32_t>(theirs->size());
           };
           return ours && begins_with(*theirs, unpacked_start(ours).bytes()) && unpacks_to(compressed, is_size, poll());
         });
}

std::optional<Neighbours::Basis> Neighbours::take_basis() {
  if (basis_) {
    std::vector<uint32_t>& missed = basis_->missed;
    std::ranges::sort(missed);
    missed.erase(std::unique(missed.begin(), missed.end()), missed.end());
  }
  return std::exchange(basis_, std::nullopt);
}

bool Neighbours::is_unchanged(const Basis& basis) {
  const auto was_missed = [&](std::string_view path) {
    return std::ranges::binary_search(basis.missed, short_hash(path));
  };
  const auto has_gained = [&](const std::string& folder) {
    return std::ranges::any_of(reach_.storage().names_in(folder_.place_of(folder)),
                               [&](const std::string& name) { return was_missed(join_path(folder, name)); });
  };
  const auto is_as_found = [&](const auto& found) { return state_of(found.first) == found.second; };
  return passes_if_readable([&] {
    return (basis.missed.empty() || !any_name([&](std::string_view name) { return was_missed(name) && has(name); })) &&
           std::ranges::none_of(basis.folders, has_gained) && std::ranges::all_of(basis.found, is_as_found);
  });
}

}  // namespace pixstat::inline dataset
