#include "core/formats/volumes/sample_stream.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/base/inflate.hpp"
#include "core/base/text.hpp"
#include "core/formats/archives/compression.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint64_t sample_step_bytes = uint64_t{1} << 20;

class FileTail final : public Stream {
 public:
  FileTail(const ByteSource& file, uint64_t start) : file_(file), start_(start) {}

 private:
  size_t fetch(uint64_t position, MutableBytes into) override { return file_.read_at(start_ + position, into); }

  const ByteSource& file_;
  uint64_t start_;
};

class InflatedSamples final : public Stream {
 public:
  InflatedSamples(Stream& input, Inflater::Wrapper wrapper)
      : inflater_(wrapper, [&input] { return input.next_piece(); }) {}

 private:
  size_t fetch(uint64_t /*position*/, MutableBytes into) override try {
    return inflater_.read(into);
  } catch (const InflateError& error) {
    throw BadImage(error.cut() ? ProblemKind::truncated : ProblemKind::corrupt, error.what());
  }

  Inflater inflater_;
};

/// Decimal numbers between spaces or commas, as the bytes that a binary file would hold.
class TextSamples final : public Stream {
 public:
  TextSamples(Stream& input, StoredType type) : input_(input), type_(type) {}

 private:
  static constexpr size_t max_word_bytes = 400;

  size_t fetch(uint64_t /*position*/, MutableBytes into) override {
    size_t done = 0;
    for (; done + type_.bytes() <= into.size() && next_word(); done += type_.bytes()) {
      if (type_.is_wide) {
        store<int64_t>(&into[done]);
      } else {
        with_sample_type(type_.type, [&]<class T>(T) {
          if constexpr (std::is_arithmetic_v<T>) store<T>(&into[done]);
        });
      }
      if (type_.big_endian) swap_byte_order(into.subspan(done, type_.bytes()), type_.bytes());
    }
    return done;
  }

  template <class T>
  void store(uint8_t* into) const {
    // A float may be written with more range than its type has.
    using Parsed = std::conditional_t<std::is_floating_point_v<T>, double, T>;
    const auto parsed = parse_number<Parsed>(std::string_view(word_).substr(word_.starts_with('+') ? 1 : 0));
    if (!parsed)
      throw BadImage(ProblemKind::corrupt, fmt::format("'{}' is not a number of its type", word_.substr(0, 40)));
    const auto value = static_cast<T>(*parsed);
    std::memcpy(into, &value, sizeof value);
  }

  bool next_word() {
    for (word_.clear(); !rest_.empty() || !(rest_ = input_.next_piece()).empty(); rest_ = rest_.subspan(1)) {
      if (rest_[0] > ' ' && rest_[0] != ',') {
        word_ += static_cast<char>(rest_[0]);
        if (word_.size() > max_word_bytes) throw BadImage(ProblemKind::corrupt, "its samples are not numbers");
      } else if (!word_.empty()) {
        break;
      }
    }
    return !word_.empty();
  }

  Stream& input_;
  StoredType type_;
  Bytes rest_;
  std::string word_;
};

/// The most bytes that one encoded byte can give.
uint64_t max_expansion(SampleEncoding encoding) {
  if (encoding == SampleEncoding::raw) return 1;
  if (encoding == SampleEncoding::text) return sizeof(double);
  return encoding == SampleEncoding::bzip2 ? 2'000'000 : 1032;
}

BadImage damaged_bzip2() {
  return {ProblemKind::corrupt, "its bzip2 data is cut short or damaged"};
}

}  // namespace

Buffer gunzipped(const ByteSource& file, uint64_t most, PixelSink& sink) try {
  constexpr size_t step = size_t{256} << 10;
  Buffer input(step);
  uint64_t offset = 0;
  Inflater inflater(Inflater::Wrapper::gzip, [&] {
    const size_t count = file.read_at(offset, input.writable());
    offset += count;
    return input.bytes().first(count);
  });
  Buffer all;
  for (size_t count = step; count == step;) {
    sink.reserve(step);
    all.resize(all.size() + step);
    count = inflater.read(all.writable().last(step));
    all.resize(all.size() - step + count);
    if (all.size() > most)
      throw BadImage(ProblemKind::too_large, "it decompresses to more than " + count_of(most, "byte"));
  }
  return all;
} catch (const InflateError& error) {
  throw BadImage(error.cut() ? ProblemKind::truncated : ProblemKind::corrupt, error.what());
}

BadImage samples_cut_short() {
  return {ProblemKind::truncated, "the file ends inside its pixel data"};
}

SampleStorage locate_samples(const ByteSource& file, SampleStorage storage, uint64_t bytes, PixelSink& sink) {
  const uint64_t encoded = file.size() - std::min(storage.start, file.size());
  const uint64_t room = product_of(Shape{encoded, max_expansion(storage.encoding)});
  if (bytes > room || bytes == UINT64_MAX) {
    throw BadImage(
        ProblemKind::truncated,
        fmt::format("its header declares {}{} of samples, which its {} of data cannot hold",
                    bytes == UINT64_MAX ? "more than " : "", count_of(bytes, "byte"), count_of(encoded, "byte")));
  }
  if (std::exchange(storage.is_at_end, false)) {
    const uint64_t all = storage.encoding == SampleEncoding::raw ? encoded : SampleStream(file, storage, sink).finish();
    storage.skip = all - std::min(all, bytes);
  }
  if (storage.skip > room - bytes) throw samples_cut_short();
  return storage;
}

SampleStream::SampleStream(const ByteSource& file, const SampleStorage& storage, PixelSink& sink) try
    : sink_(sink), skip_(storage.skip), encoded_(std::make_unique<FileTail>(file, storage.start)) {
  using enum SampleEncoding;
  if (storage.encoding == gzip || storage.encoding == zlib) {
    // Writers mix the two up, and their libraries take both.
    decoded_ = std::make_unique<InflatedSamples>(
        *encoded_, is_gzip(encoded_->peek(3)) ? Inflater::Wrapper::gzip : Inflater::Wrapper::zlib);
  } else if (storage.encoding == text) {
    decoded_ = std::make_unique<TextSamples>(*encoded_, storage.type);
  } else if (storage.encoding == bzip2) {
    decoded_ = open_compressed(*encoded_);
    if (!decoded_) throw damaged_bzip2();
  }
} catch (const BrokenContainer&) {
  throw damaged_bzip2();
}

size_t SampleStream::read_some(MutableBytes into) try {
  sink_.poll();
  return stream().read(into);
} catch (const BrokenContainer&) {
  throw damaged_bzip2();
}

void SampleStream::advance_to(uint64_t position) {
  Buffer passed;
  while (stream().position() < position) {
    passed.resize(std::min(position - stream().position(), sample_step_bytes));
    if (read_some(passed.writable()) < passed.size()) return;
  }
}

void SampleStream::read(uint64_t offset, uint64_t size, Buffer& into) {
  advance_to(skip_ + offset);
  for (uint64_t done = 0; done < size; done = into.size()) {
    into.resize(std::min(size, std::max(2 * done, sample_step_bytes)));
    if (read_some(into.writable().subspan(done)) < into.size() - done) throw samples_cut_short();
  }
}

uint64_t SampleStream::finish() {
  advance_to(UINT64_MAX);
  return stream().position();
}

}  // namespace pixstat::inline formats
