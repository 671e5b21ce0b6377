#include "core/dataset/containers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/inflate.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/readers.hpp"
#include "core/formats/failed_download.hpp"

namespace pixstat {
namespace {

struct ContainerFormat {
  std::string_view name;
  /// ".a .b", for the name without its compression's ending.
  std::string_view extensions;
  /// For names that an extension does not cover.
  bool (*is_name)(std::string_view name);
  bool (*matches)(Stream& stream, std::string_view name);
  std::unique_ptr<Container> (*open)(Stream& stream, std::string_view name, const Reading& reading);
};

constexpr std::string_view archive_extensions = ".tar .tgz .tbz .tbz2 .txz .tzst .zip";

bool is_idx_name(std::string_view name) {
  return name.ends_with("-ubyte") || name.find("idx3-") != std::string_view::npos;
}

constexpr std::array formats{
    ContainerFormat{"CIFAR batch", "", is_cifar_name, is_cifar, open_cifar},
    ContainerFormat{"tar archive", ".tar .tgz .tbz .tbz2 .txz .tzst", nullptr, is_tar, open_tar},
    ContainerFormat{"NumPy archive", ".npz", nullptr, is_npz, open_npz},
    ContainerFormat{"zip archive", ".zip", nullptr, is_zip, open_zip},
    ContainerFormat{"NumPy array", ".npy", nullptr, is_npy, open_npy},
    ContainerFormat{"TFRecord file", ".tfrecord .tfrecords .tfrec .record .records", is_tfrecord_name, is_tfrecord,
                    open_tfrecord},
    ContainerFormat{"IDX file", "", is_idx_name, is_idx, open_idx},
};

std::string plain_name(std::string_view path) {
  return lower_case(without_compression(name_in(path)));
}

const ContainerFormat* format_named(std::string_view name) {
  const auto* const found = std::find_if(formats.begin(), formats.end(), [&](const ContainerFormat& format) {
    return has_extension(name, format.extensions) || (format.is_name != nullptr && format.is_name(name));
  });
  return found == formats.end() ? nullptr : found;
}

/// libarchive 3.6 does not verify gzip's checksum.
class GzipStream : public Stream {
 public:
  explicit GzipStream(Stream& compressed)
      : inflater_(Inflater::Wrapper::gzip, [&compressed] { return compressed.next_piece(); }) {}

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override try {
    return inflater_.read(into);
  } catch (const InflateError& error) {
    throw BrokenContainer(error.cut() ? "is cut short" : fmt::format("is damaged: {}", error.what()));
  }

  Inflater inflater_;
};

class OneMember : public Container {
 public:
  explicit OneMember(Member member) : member_(std::move(member)) {}
  std::optional<Member> next() override { return std::exchange(member_, std::nullopt); }

 private:
  std::optional<Member> member_;
};

/// Keeps a container together with the stream that it reads.
class Decompressed : public Container {
 public:
  Decompressed(std::unique_ptr<Stream> stream, std::unique_ptr<Container> container)
      : stream_(std::move(stream)), container_(std::move(container)) {}
  std::optional<Member> next() override { return container_->next(); }

 private:
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Container> container_;
};

std::unique_ptr<Stream> open_compressed(Stream& stream) {
  const Bytes head = stream.peek(10);
  if (has_at(head, 0, "\x1F\x8B\x08")) return std::make_unique<GzipStream>(stream);
  const bool bzip2 = has_at(head, 0, "BZh") && has_at(head, 4, "1AY&SY");
  const bool zstd = has_at(head, 0, "\x28\xB5\x2F\xFD") || has_at(head, 1, "\x2A\x4D\x18");  // Or a skippable frame.
  return bzip2 || zstd || has_at(head, 0, "\3757zXZ") ? open_libarchive_filter(stream) : nullptr;
}

std::unique_ptr<Container> open_plain(Stream& stream, const std::string& name, const Reading& reading) {
  for (const ContainerFormat& format : formats) {
    if (format.matches(stream, name)) return format.open(stream, name, reading);
  }
  const ContainerFormat* const claimed = format_named(name);
  const Bytes head = stream.peek(reading.head_bytes);
  if (claimed == nullptr || reading.is_decodable(head)) return only({"", MemberFile{&stream, stream.seekable_size()}});
  throw BrokenContainer(fmt::format("is no {}: {}", claimed->name,
                                    failed_download(head).value_or("its first bytes are not those of one")));
}

}  // namespace

std::string_view without_compression(std::string_view path) {
  return has_extension(path, ".gz .bz2 .xz .zst .zstd") ? without_extension(path) : path;
}

bool is_container_name(std::string_view path, const Reading& reading) {
  // Also "a.png.gz", which is read as a container of one.
  if (const std::string_view plain = without_compression(path); reading.is_image_name(plain)) return plain != path;
  return format_named(plain_name(path)) != nullptr;
}

bool is_archive_name(std::string_view path) {
  return has_extension(without_compression(path), archive_extensions);
}

bool is_numpy_name(std::string_view path) {
  return has_extension(without_compression(path), ".npy .npz");
}

bool is_wanted(const Item& file, const Reading& reading) {
  return is_archive_name(file.path) ? reading.filter.may_take_from(file.within()) : reading.filter.takes(file.within());
}

std::unique_ptr<Container> only(Member member) {
  return std::make_unique<OneMember>(std::move(member));
}

std::unique_ptr<Container> open_container(Stream& stream, std::string_view path, const Reading& reading) {
  // A TFRecord begins with a length, which may look like any signature.
  auto plain = is_tfrecord(stream, "") ? nullptr : open_compressed(stream);
  if (!plain) return open_plain(stream, plain_name(path), reading);
  auto container = open_plain(*plain, plain_name(path), reading);
  return std::make_unique<Decompressed>(std::move(plain), std::move(container));
}

}  // namespace pixstat
