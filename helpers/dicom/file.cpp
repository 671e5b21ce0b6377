#include "helpers/dicom/file.hpp"

#include <gdcmReader.h>
#include <gdcmSequenceOfItems.h>
#include <gdcmUIDs.h>
#include <zlib.h>

#include <charconv>
#include <cmath>

#include "core/base/handle.hpp"
#include "core/base/limits.hpp"
#include "core/formats/no_image.hpp"
#include "core/formats/volumes/dicom.hpp"
#include "helpers/serve/memory_cap.hpp"

namespace pixstat::dicom {
namespace {

using Syntax = gdcm::TransferSyntax;

constexpr uint32_t pixel_data = 0x7FE0'0010;

/// A source from `start` on, as a stream. A read past the end throws, since GDCM would pad the value or abort.
class SourceStream final : private std::streambuf, public std::istream {
 public:
  SourceStream(const ByteSource& source, uint64_t start)
      : std::istream(this), source_(source), start_(start), window_at_(start) {
    exceptions(badbit);
  }

  uint64_t position() const { return window_at_ + static_cast<uint64_t>(gptr() - eback()); }
  /// Whether the last read went past the end.
  bool has_ended() const { return has_ended_; }
  /// Whether that read could have been for the tag of one more element.
  bool has_ended_between_elements() const { return has_ended_ && last_size_ == 4 && last_at_ == source_.size(); }

 private:
  std::streamsize xsgetn(char* into, std::streamsize size) override {
    last_at_ = position();
    last_size_ = static_cast<uint64_t>(size);
    has_ended_ = last_at_ + last_size_ > source_.size();
    // On this type of error, GDCM goes on to try the wrong encodings that some scanners use.
    if (has_ended_) throw gdcm::Exception("the file ends");
    return std::streambuf::xsgetn(into, size);
  }

  int underflow() override {
    window_at_ = position();
    char* const window = reinterpret_cast<char*>(window_.data());
    const size_t count = source_.read_at(window_at_, window_.writable());
    setg(window, window, window + count);
    return count > 0 ? *window_.data() : EOF;
  }

  std::streampos seekoff(std::streamoff offset, seekdir from, openmode /*mode*/) override {
    const uint64_t end_or_here = from == end ? source_.size() : position();
    const uint64_t target = (from == beg ? start_ : end_or_here) + static_cast<uint64_t>(offset);
    if (target >= window_at_ && target - window_at_ <= static_cast<uint64_t>(egptr() - eback())) {
      setg(eback(), eback() + (target - window_at_), egptr());
    } else {
      window_at_ = target;
      setg(nullptr, nullptr, nullptr);
    }
    return static_cast<std::streamoff>(target - start_);
  }

  std::streampos seekpos(std::streampos target, openmode mode) override { return seekoff(target, beg, mode); }

  const ByteSource& source_;
  uint64_t start_;
  Buffer window_{size_t{16} << 10};
  uint64_t window_at_;
  uint64_t last_at_ = 0;
  uint64_t last_size_ = 0;
  bool has_ended_ = false;
};

bool holds_at(const ByteSource& source, uint64_t offset, std::string_view text) {
  Buffer found(text.size());
  return source.read_at(offset, found.writable()) == text.size() && as_text(found.bytes()) == text;
}

/// What the elements of group 2 say, which are never deflated.
struct Meta {
  std::string sop_class;
  std::string syntax;
  uint64_t end = 0;
};

Meta read_meta(const ByteSource& source, uint64_t start) {
  if (!holds_at(source, start, {"\2\0", 2})) return {};
  SourceStream stream(source, start);
  const auto elements = std::make_shared<gdcm::FileMetaInformation>();
  try {
    elements->ReadCompat(stream);
  } catch (const std::exception&) {  // gdcm::Reader may still find a way.
    if (stream.has_ended()) throw cut_in("header");
    return {};
  }
  const Tags tags(elements);
  return {std::string(tags.text(0x0002'0002)), std::string(tags.text(0x0002'0010)), stream.position()};
}

/// GDCM's own inflating has no limit, and does not tell where the pixel data lies.
SharedBytes inflated(const ByteSource& source, uint64_t offset, PixelSink& sink) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  const Handle<z_stream, inflateEnd> owner(&stream);
  Buffer input(size_t{256} << 10);
  Buffer output;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    if (stream.avail_in == 0) {
      stream.next_in = input.data();
      stream.avail_in = static_cast<uInt>(source.read_at(offset + stream.total_in, input.writable()));
    }
    if (stream.avail_out == 0) {
      if (output.size() >= limits::decoder_bytes) throw too_many_bytes("a deflated DICOM file", limits::decoder_bytes);
      stream.avail_out = static_cast<uInt>(std::clamp<size_t>(output.size(), 1 << 20, 64 << 20));
      sink.reserve(stream.avail_out);
      output.resize(output.size() + stream.avail_out);
      stream.next_out = output.data() + stream.total_out;
    }
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) throw cut_in("deflated data");
    if (status != Z_OK && status != Z_STREAM_END) throw damaged("its deflated data is damaged");
  }
  output.resize(stream.total_out);
  return std::make_shared<MemorySource>(std::move(output));
}

BadImage unknown_compression() {
  return {ProblemKind::unsupported,
          "its transfer syntax is not supported; only uncompressed, deflated, RLE, JPEG, JPEG-LS and JPEG 2000 "
          "DICOM files are, so decompress it first"};
}

Encoding compression_of(const Syntax& syntax) {
  switch (syntax) {
    case Syntax::RLELossless:
      return Encoding::rle;
    case Syntax::JPEGBaselineProcess1:
    case Syntax::JPEGExtendedProcess2_4:
    case Syntax::JPEGExtendedProcess3_5:
    case Syntax::JPEGSpectralSelectionProcess6_8:
    case Syntax::JPEGFullProgressionProcess10_12:
    case Syntax::JPEGLosslessProcess14:
    case Syntax::JPEGLosslessProcess14_1:
      return Encoding::jpeg;
    case Syntax::JPEGLSLossless:
    case Syntax::JPEGLSNearLossless:
      return Encoding::jpeg_ls;
    case Syntax::JPEG2000Lossless:
    case Syntax::JPEG2000:
    case Syntax::JPEG2000Part2Lossless:
    case Syntax::JPEG2000Part2:
      return Encoding::jpeg2000;
    default:
      throw syntax.IsEncapsulated() ? unknown_compression() : damaged("its pixel data has no length");
  }
}

/// GDCM stops behind the tag, type and length of the pixel data, and keeps none of them.
bool find_pixel_data(DicomFile& file, const Syntax& syntax) {
  std::array<uint8_t, 12> before{};
  if (file.offset < before.size()) return false;
  file.source->read_at(file.offset - before.size(), before);
  const bool is_big_endian = syntax == Syntax::ExplicitVRBigEndian;
  const std::string_view tag(is_big_endian ? "\x7F\xE0\x00\x10" : "\xE0\x7F\x10\x00", 4);
  if (!has_at(before, 0, tag) && !has_at(before, 4, tag)) return false;

  file.length = is_big_endian ? load_big_endian<uint32_t>(&before[8]) : load_little_endian<uint32_t>(&before[8]);
  file.is_big_endian = is_big_endian || syntax == Syntax::ImplicitVRBigEndianPrivateGE;
  file.is_words = has_at(before, 4, "OW");
  if (file.length == UINT32_MAX) {
    file.encoding = compression_of(syntax);
  } else if (syntax.IsEncapsulated()) {
    throw damaged("its header says that it is compressed, but its pixel data is not in fragments");
  } else if (file.offset + file.length > file.source->size()) {
    throw cut_in("pixel data");
  }
  return true;
}

bool find_float_data(DicomFile& file) {
  for (const uint32_t tag : {0x7FE0'0008U, 0x7FE0'0009U}) {
    const Bytes values = file.tags.bytes(tag);
    if (values.empty()) continue;
    file = {
        .tags = file.tags, .source = std::make_shared<MemorySource>(values), .length = values.size(), .is_float = true};
    return true;
  }
  return false;
}

/// A file that is cut between two elements looks whole, so this tells it from a report.
bool promises_image(const Tags& tags, const Meta& meta) {
  const std::string uid = meta.sop_class.empty() ? std::string(tags.text(0x0008'0016)) : meta.sop_class;
  if (uid.empty() || tags.word(0x0028'0100).has_value()) return true;
  constexpr std::string_view storage = "1.2.840.10008.5.1.4.1.1.";
  const std::string_view kind = uid.starts_with(storage) ? std::string_view(uid).substr(storage.size()) : "";
  if (kind == "481.2") return tags.text(0x3004'0002).empty();  // An RT dose may hold only histograms, behind its units.
  if (kind == "6.2" || kind == "30" || kind == "66.4") return true;  // Ultrasound volumes, maps and segmentations.
  gdcm::UIDs known;
  return known.SetFromUID(uid.c_str()) && std::string_view(known.GetName()).find("Image Storage") != std::string::npos;
}

/// GDCM allocates and clears whatever length an element claims. Under this cap, a giant one fails at once.
bool parse_header(gdcm::Reader& reader, uint64_t file_bytes) {
  const MemoryCap cap((uint64_t{128} << 20) + 16 * file_bytes);
  return reader.ReadUpToTag(gdcm::Tag(pixel_data), {gdcm::Tag(pixel_data)});
}

/// Some writers get this wrong in the transfer syntax, or leave that out.
bool is_encoded_as_stated(const ByteSource& source, const Meta& meta, const Syntax& syntax) {
  std::array<uint8_t, 2> type{};
  source.read_at(meta.end + 4, type);
  const bool has_type = std::ranges::all_of(type, [](uint8_t letter) { return letter >= 'A' && letter <= 'Z'; });
  return syntax.IsValid() && has_type == syntax.IsExplicit();
}

DicomFile read_header(SharedBytes source, uint64_t start, const Meta& meta) {
  SourceStream stream(*source, start);
  const auto reader = std::make_shared<gdcm::Reader>();
  reader->SetStream(stream);
  const bool is_parsed = parse_header(*reader, source->size());
  DicomFile file{Tags({reader, &reader->GetFile().GetDataSet()}), std::move(source), stream.position()};
  const Syntax syntax = meta.syntax.empty() ? reader->GetFile().GetHeader().GetDataSetTransferSyntax()
                                            : Syntax(Syntax::GetTSType(meta.syntax.c_str()));
  if (is_parsed && find_pixel_data(file, syntax)) return file;
  if (find_float_data(file)) return file;

  const bool may_be_whole = stream.has_ended() ? stream.has_ended_between_elements() : is_parsed;
  if (may_be_whole && !promises_image(file.tags, meta)) throw NoImage(dicom_without_image);
  if (stream.has_ended()) throw BadImage(ProblemKind::truncated, "the file ends before its pixel data");
  throw damaged("its DICOM header is damaged");
}

}  // namespace

Bytes Tags::bytes(uint32_t tag) const {
  const gdcm::ByteValue* const value = elements_->GetDataElement(gdcm::Tag(tag)).GetByteValue();
  return value != nullptr ? as_bytes({value->GetPointer(), value->GetLength()}) : Bytes();
}

std::string_view Tags::text(uint32_t tag) const {
  constexpr std::string_view padding(" \0", 2);
  std::string_view text = as_text(bytes(tag));
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::optional<uint16_t> Tags::word(uint32_t tag, size_t index) const {
  const Bytes words = bytes(tag);
  return index < words.size() / 2 ? std::optional(load_little_endian<uint16_t>(&words[2 * index])) : std::nullopt;
}

std::optional<double> Tags::number(uint32_t tag, const char* name) const {
  std::string_view digits = text(tag);
  if (digits.empty()) return std::nullopt;
  if (digits.starts_with('+')) digits.remove_prefix(1);
  double value = 0;
  const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || !std::isfinite(value) || (rest != digits.end() && *rest != '\\' && *rest != ' ')) {
    throw damaged(std::string("its ") + name + " is not a number");
  }
  return value;
}

std::vector<Tags> Tags::items(uint32_t tag) const try {
  const gdcm::DataElement& element = elements_->GetDataElement(gdcm::Tag(tag));
  if (element.IsEmpty()) return {};
  const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = element.GetValueAsSQ();
  if (sequence.GetPointer() == nullptr) throw gdcm::Exception();
  std::vector<Tags> items;
  for (const gdcm::Item& item : sequence->Items) {
    items.emplace_back(std::make_shared<gdcm::DataSet>(item.GetNestedDataSet()));
  }
  return items;
} catch (const gdcm::Exception&) {
  throw damaged("a sequence in its DICOM header is damaged");
}

DicomFile open_file(const ByteSource& source, PixelSink& sink) {
  const bool has_preamble = holds_at(source, 128, "DICM");
  const uint64_t start = !has_preamble && holds_at(source, 0, "DICM") ? 4 : 0;
  const Meta meta = read_meta(source, has_preamble ? 132 : start);
  const Syntax::TSType syntax = Syntax::GetTSType(meta.syntax.c_str());
  if (!meta.syntax.empty() && syntax == Syntax::TS_END) throw unknown_compression();
  if (syntax == Syntax::DeflatedExplicitVRLittleEndian) return read_header(inflated(source, meta.end, sink), 0, meta);
  // Without group 2, GDCM goes by the first element.
  const bool skips_meta = meta.end > 0 && !is_encoded_as_stated(source, meta, syntax);
  return read_header(SharedBytes(SharedBytes(), &source), skips_meta ? meta.end : start, meta);
}

void silence_gdcm() {
  gdcm::Trace::DebugOff();
  gdcm::Trace::WarningOff();
  gdcm::Trace::ErrorOff();
}

}  // namespace pixstat::dicom
