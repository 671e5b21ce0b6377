// tar, zip, bzip2, xz and zstd, through libarchive.
#include "core/formats/archives/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <algorithm>
#include <clocale>

#include "core/base/handle.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/archives/plain_zip.hpp"
#include "core/formats/archives/streamed_zip.hpp"
#include "core/formats/archives/tar_header.hpp"
#include "core/formats/archives/zip_directory.hpp"
#include "core/formats/format.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline formats {
namespace {

/// A tar ends with two blocks and is padded to a record of 20; the next one's headers may follow.
constexpr la_int64_t max_tar_gap_bytes = 16 << 10;
/// A smaller member of a tar has come with its header anyway.
constexpr uint64_t min_deferred_tar_bytes = 16 << 10;
/// Lending also has the disk read ahead of the headers.
constexpr uint64_t lent_at_once_bytes = 64 << 10;

/// In the C locale libarchive gives no name for a member whose name is not ASCII.
class Utf8Locale {
 public:
  Utf8Locale() {
    static auto* const utf8 = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = ::uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { ::uselocale(before_); }

 private:
  locale_t before_;
};

/// A libarchive reader on a Stream. It has only the formats and filters that `enable` names: some of the others start
/// outside programs.
class Libarchive {
 public:
  Libarchive(Stream& input, void (*enable)(archive*)) : input_(input) {
    const Utf8Locale locale;
    enable(get());
    archive_read_set_callback_data(get(), this);
    archive_read_set_read_callback(get(), read);
    if (input.seekable_size()) {
      archive_read_set_seek_callback(get(), seek);
      archive_read_set_skip_callback(get(), skip);
    }
    if (archive_read_open1(get()) != ARCHIVE_OK) fail();
  }

  archive* get() const { return archive_.get(); }

  /// Null at the end.
  archive_entry* next_entry() {
    const Utf8Locale locale;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(get(), &entry);
    // A warning is about names or owners. The request to retry is for a header that is damaged.
    if (input_error_ || (status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF)) fail();
    if (status == ARCHIVE_EOF) return nullptr;
    const char* const name = archive_entry_pathname(entry);
    name_ = name != nullptr ? normal_path(name) : "(a member with no readable name)";
    return entry;
  }

  const std::string& name() const { return name_; }

  size_t read_data(MutableBytes into) {
    const la_ssize_t count = archive_read_data(get(), into.data(), into.size());
    if (count < 0 || input_error_) fail();  // A wrong CRC in a zip is only a warning.
    return static_cast<size_t>(count);
  }

  [[noreturn]] void fail() const {
    if (input_error_) std::rethrow_exception(input_error_);
    const char* const words = archive_error_string(get());
    const std::string reason = words != nullptr ? fmt::format(" ({})", printable(trimmed(words))) : "";
    // Windows packs large zips with Deflate64, and zstd --long=31 needs a window of 2 GiB.
    if (reason.find("Unsupported ZIP") != std::string::npos || reason.find("too much memory") != std::string::npos) {
      throw BrokenContainer("is compressed in a way that is not supported" + reason);
    }
    const bool has_members = archive_format(get()) != ARCHIVE_FORMAT_RAW && !name_.empty();
    throw BrokenContainer(
        fmt::format("is cut short or damaged{}{}", has_members ? " at or after " + printable(name_) : "", reason));
  }

 private:
  static la_ssize_t read(archive* /*archive*/, void* handle, const void** piece) {
    auto& self = *static_cast<Libarchive*>(handle);
    try {
      const Bytes bytes = self.input_.next_piece();
      *piece = bytes.data();
      return static_cast<la_ssize_t>(bytes.size());
    } catch (...) {
      self.input_error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  static la_int64_t seek(archive* /*archive*/, void* handle, la_int64_t offset, int whence) {
    Stream& input = static_cast<Libarchive*>(handle)->input_;
    if (whence == SEEK_CUR) offset += static_cast<la_int64_t>(input.position());
    if (whence == SEEK_END) offset += static_cast<la_int64_t>(input.seekable_size().value_or(0));
    if (offset < 0) return ARCHIVE_FATAL;
    input.seek(static_cast<uint64_t>(offset));
    return offset;
  }

  /// Never past the end, so that libarchive notices a cut.
  static la_int64_t skip(archive* /*archive*/, void* handle, la_int64_t wanted) {
    Stream& input = static_cast<Libarchive*>(handle)->input_;
    const uint64_t from = input.position();
    const uint64_t end = std::max(from, input.seekable_size().value_or(0));
    input.seek(from + std::min(static_cast<uint64_t>(wanted), end - from));
    return static_cast<la_int64_t>(input.position() - from);
  }

  Stream& input_;
  std::exception_ptr input_error_;
  std::string name_;
  Handle<archive, archive_read_free> archive_{allocated(archive_read_new())};
};

class MemberStream : public Stream {
 public:
  explicit MemberStream(Libarchive& reader) : reader_(reader) {}

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override { return reader_.read_data(into); }

  Libarchive& reader_;
};

class FilterStream : public Stream {
 public:
  explicit FilterStream(Stream& compressed) : reader_(compressed, enable) {
    if (reader_.next_entry() == nullptr) reader_.fail();
  }

 private:
  static void enable(archive* reader) {
    archive_read_support_filter_bzip2(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_format_raw(reader);
  }

  size_t fetch(uint64_t /*position*/, MutableBytes into) override { return reader_.read_data(into); }

  Libarchive reader_;
};

class Archive : public Reader {
 public:
  Archive(Stream& stream, void (*enable)(archive*), ZipDirectory directory = {})
      : stream_(stream), start_(stream.position()), reader_(stream, enable), directory_(std::move(directory)) {}

  /// So far, folders too.
  uint64_t entries() const { return entries_; }
  /// Where in the stream the data of the last member begins, until that is read.
  uint64_t data_offset() const { return start_ + static_cast<uint64_t>(archive_filter_bytes(reader_.get(), 0)); }
  /// Goes on where another reader of the same tar has stopped.
  void take_over(const Archive& earlier) { has_long_gap_ = earlier.has_long_gap_; }

  std::optional<Entry> next() override {
    if (ended_) return std::nullopt;
    while (archive_entry* const entry = reader_.next_entry()) {
      ++entries_;
      has_long_gap_ = has_long_gap_ || tar_gap_bytes() > max_tar_gap_bytes;
      const Utf8Locale locale;
      const std::string& name = reader_.name();
      if (const char* const target = archive_entry_hardlink(entry)) return Entry{name, MemberLink{normal_path(target)}};
      if (const char* const target = archive_entry_symlink(entry)) {
        return Entry{name, MemberLink{*target == '/' ? target : normal_path(join_path(folder_of(name), target))}};
      }
      if (archive_entry_filetype(entry) != AE_IFREG) continue;
      if (archive_entry_is_encrypted(entry) != 0) throw BrokenContainer("is encrypted");
      member_.seek(0);
      MemberFile file{&member_};
      if (archive_entry_size_is_set(entry) != 0) file.size = static_cast<uint64_t>(archive_entry_size(entry));
      if (file.size && archive_entry_sparse_count(entry) == 0)
        file.defer = [this, size = *file.size] { return loader_of_current(size); };
      return Entry{name, std::move(file)};
    }
    ended_ = true;
    // A tar that is cut between two members ends without complaint, but also without its blocks of zeros.
    if (tar_gap_bytes() < la_int64_t{tar_block_bytes} && is_a_tar()) {
      throw BrokenContainer(fmt::format("is cut short after {}", printable(reader_.name())));
    }
    if (!stream_.seekable_size()) stream_.drain();
    if (has_long_gap_ || tar_gap_bytes() > max_tar_gap_bytes) return Entry{"", Skipped{"", Note::zeros_in_tar}};
    return std::nullopt;
  }

 private:
  bool is_a_tar() const { return (archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR; }

  MemberLoader loader_of_current(uint64_t size) {
    const uint64_t offset = data_offset();
    const ZipDirectory::Member* const found = directory_.find(offset, size);
    const auto zipped = found != nullptr ? std::optional(*found) : std::nullopt;
    const uint64_t packed_size = zipped ? zipped->packed_size : size;
    const bool pays =
        zipped ? std::max(size, packed_size) <= max_deferred_zip_bytes : is_a_tar() && size >= min_deferred_tar_bytes;
    SharedBytes file = pays ? stream_.lend(offset, packed_size) : nullptr;
    if (!file) return nullptr;
    return [file = std::move(file), offset, packed_size, zipped, name = reader_.name()]() -> SharedBytes {
      if (offset + packed_size > file->size()) throw damaged_member(name, "the file ends inside it");
      if (!zipped) return std::make_shared<RangeSource>(file, offset, packed_size);
      Buffer packed(packed_size);
      packed.resize(file->read_at(offset, packed.writable()));
      std::optional<Buffer> bytes = unpack(*zipped, std::move(packed));
      if (!bytes) throw damaged_member(name, "its data or its CRC is wrong");
      return std::make_shared<MemorySource>(std::move(*bytes));
    };
  }

  /// The headers and zeros since the last member's data.
  la_int64_t tar_gap_bytes() const {
    return is_a_tar() ? archive_filter_bytes(reader_.get(), 0) - archive_read_header_position(reader_.get()) : 0;
  }

  Stream& stream_;
  uint64_t start_;
  Libarchive reader_;
  ZipDirectory directory_;
  MemberStream member_{reader_};
  uint64_t entries_ = 0;
  bool has_long_gap_ = false;
  bool ended_ = false;
};

/// On disk, runs of plain members are listed without libarchive, which then begins anew at the last of them.
class Tar final : public Reader {
 public:
  explicit Tar(Stream& stream) : stream_(stream), archive_(open()) {}

  std::optional<Entry> next() override {
    if (last_of_run_) {
      stream_.seek(*std::exchange(last_of_run_, std::nullopt));
      const std::unique_ptr<Archive> earlier = std::exchange(archive_, open());
      archive_->take_over(*earlier);
      archive_->next();
    }
    std::optional<Entry> entry = archive_->next();
    const auto* const file = entry ? std::get_if<MemberFile>(&entry->content) : nullptr;
    // Only a member whose bytes lie in the tar as they are can be deferred.
    next_header_ = file != nullptr && file->defer ? archive_->data_offset() + tar_bytes_of(*file->size) : 0;
    return entry;
  }

  std::optional<Run<Entry>> next_run(size_t wanted, const TakesMember& takes) override {
    if (!file_ || next_header_ == 0) return std::nullopt;
    uint64_t lent = next_header_;
    const auto lend = [&] {
      stream_.lend(lent, next_header_ - lent);
      lent = next_header_;
    };
    std::vector<TarMember> members;
    members.reserve(wanted);
    while (members.size() < wanted) {
      std::optional<TarMember> member = headers_.plain_member(next_header_);
      if (!member || !takes(member->name)) break;
      last_of_run_ = std::exchange(next_header_, member->offset + tar_bytes_of(member->size));
      members.push_back(std::move(*member));
      if (next_header_ - lent >= lent_at_once_bytes) lend();
    }
    if (members.empty()) return std::nullopt;
    lend();
    const size_t count = members.size();
    return run_of(count, [tar = file_, members = std::move(members)](size_t i) {
      const auto& [name, offset, size] = members[i];
      return deferred_member(name, [bytes = std::make_shared<RangeSource>(tar, offset, size)] { return bytes; });
    });
  }

 private:
  std::unique_ptr<Archive> open() {
    return std::make_unique<Archive>(stream_, [](archive* reader) {
      archive_read_support_format_tar(reader);
      archive_read_set_options(reader, "tar:read_concatenated_archives");
    });
  }

  Stream& stream_;
  /// Null unless the tar can be read by range.
  SharedBytes file_ = stream_.lend(0, 0);
  TarHeaders headers_{file_};
  std::unique_ptr<Archive> archive_;
  /// 0 if it is not known.
  uint64_t next_header_ = 0;
  /// Where that member's headers begin, if libarchive has not seen it.
  std::optional<uint64_t> last_of_run_;
};

class ZipInStream : public Reader {
 public:
  explicit ZipInStream(Stream& stream)
      : stream_(stream), zip_(stream_, [](archive* reader) { archive_read_support_format_zip_streamable(reader); }) {}

  std::optional<Entry> next() override {
    std::optional<Entry> member = zip_.next();
    if (!member) stream_.check_end(zip_.entries());
    return member;
  }

 private:
  StreamedZip stream_;
  Archive zip_;
};

bool is_tar(Bytes head, std::string_view name) {
  const Bytes header = head.first(std::min(head.size(), tar_block_bytes));
  if (has_at(header, 257, "ustar")) return true;
  if (header.size() < tar_block_bytes) return false;
  // The oldest tars have no signature, only a checksum.
  return std::ranges::count(header, 0) == tar_block_bytes ? is_archive_name(name) : has_tar_checksum(header);
}

std::unique_ptr<Reader> open_tar(Stream& stream, std::string_view /*name*/, const ReadOptions& /*options*/) {
  // An empty tar is at most one record of zeros; a download that never began is more.
  constexpr size_t record_bytes = 20 * tar_block_bytes;
  const bool is_zeros = std::ranges::count(stream.peek(tar_block_bytes), 0) == tar_block_bytes;
  if (is_zeros && stream.peek(record_bytes + 1).size() > record_bytes)
    throw BrokenContainer("is not a valid archive: it begins with only zeros");
  return std::make_unique<Tar>(stream);
}

bool is_zip(Bytes head, std::string_view /*name*/) {
  return has_at(head, 0, "PK\3\4") || has_at(head, 0, "PK\5\6");
}

std::unique_ptr<Reader> open_zip(Stream& stream, std::string_view /*name*/, const ReadOptions& /*options*/) {
  // Only the directory at its end knows which members a zip still has, and a zip without one is cut.
  const bool is_empty = has_at(stream.peek(4), 0, "PK\5\6");  // libarchive would not find its directory.
  if (is_empty || !stream.seekable_size()) return std::make_unique<ZipInStream>(stream);
  // Lending nothing asks whether members could be left to the workers.
  const bool is_on_disk = stream.lend(0, 0) != nullptr;
  if (auto plain = is_on_disk ? open_plain_zip(stream) : nullptr) return plain;
  ZipDirectory directory = is_on_disk ? ZipDirectory(stream) : ZipDirectory();
  return std::make_unique<Archive>(
      stream, [](archive* reader) { archive_read_support_format_zip_seekable(reader); }, std::move(directory));
}

}  // namespace

std::unique_ptr<Stream> open_libarchive_filter(Stream& stream) {
  return std::make_unique<FilterStream>(stream);
}

extern const Format tar_format{.name = "tar archive",
                               .extensions = ".tar .tgz .tbz .tbz2 .txz .tzst",
                               .matches = is_tar,
                               .open = open_tar,
                               .is_archive = true};
const Format zip_format{
    .name = "zip archive", .extensions = ".zip", .matches = is_zip, .open = open_zip, .is_archive = true};

}  // namespace pixstat::inline formats
