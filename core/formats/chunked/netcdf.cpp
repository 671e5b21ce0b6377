// Classic NetCDF: CDF-1, CDF-2 and CDF-5.
#include "core/formats/chunked/netcdf.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "core/formats/chunked/chunked_array.hpp"
#include "core/formats/format.hpp"
#include "core/fs/random_access.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint64_t max_netcdf_header_bytes = uint64_t{64} << 20;

BrokenContainer damaged_netcdf() {
  return BrokenContainer{"is cut short or damaged in its NetCDF header"};
}

struct NetcdfVariable {
  ChunkedArray array;
  uint64_t offset = 0;
  bool has_records = false;

  uint64_t sample_bytes() const { return static_cast<uint64_t>(array.type[2] - '0'); }
  /// Of one record, or of all of it.
  uint64_t bytes() const {
    return product_of(std::array{product_of(std::span(array.shape).subspan(has_records ? 1 : 0)), sample_bytes()});
  }
};

class NetcdfHeader {
 public:
  explicit NetcdfHeader(const ByteSource& file) : file_(file), version_(take(4)[3]), records(count()) {
    for (uint64_t left = list_size(10); left > 0; --left) {
      std::string text = name();
      dimensions_.emplace_back(std::move(text), count());
    }
    ArrayHeader global;
    read_attributes(global);
    for (uint64_t left = list_size(11); left > 0; --left) variables.push_back(variable());
  }

  /// A writer to a pipe leaves the number of records open.
  bool is_open_ended() const { return records == (version_ == 5 ? UINT64_MAX : UINT32_MAX); }

 private:
  /// The next bytes, which are valid until the next call. It also passes their padding.
  Bytes take(uint64_t size) {
    if (size > max_netcdf_header_bytes || at_ + size > max_netcdf_header_bytes) throw damaged_netcdf();
    const size_t first = std::exchange(at_, at_ + (size + 3) / 4 * 4);
    if (at_ > file_.size()) throw damaged_netcdf();
    if (const size_t held = start_.size(); at_ > held) {
      start_.resize(2 * at_ + 8192);
      start_.resize(held + file_.read_at(held, start_.writable().subspan(held)));
      if (at_ > start_.size()) throw damaged_netcdf();
    }
    return start_.bytes().subspan(first, size);
  }

  uint64_t number(bool is_wide) {
    return is_wide ? load_big_endian<uint64_t>(take(8).data()) : load_big_endian<uint32_t>(take(4).data());
  }
  uint64_t count() { return number(version_ == 5); }
  std::string name() { return std::string(as_text(take(count()))); }

  uint64_t list_size(uint64_t tag) {
    const uint64_t found = number(false);
    const uint64_t size = count();
    if ((found != tag && (found != 0 || size != 0)) || size > max_arrays_in_file) throw damaged_netcdf();
    return size;
  }

  std::string_view type() {
    constexpr std::array<std::string_view, 11> codes{">i1", "|S1", ">i2", ">i4", ">f4", ">f8",
                                                     ">u1", ">u2", ">u4", ">i8", ">u8"};
    const uint64_t index = number(false) - 1;
    if (index >= codes.size()) throw damaged_netcdf();
    return codes.at(index);
  }

  void read_attributes(ArrayHeader& header) {
    constexpr size_t max_values = 64;
    for (uint64_t left = list_size(12); left > 0; --left) {
      const std::string key = name();
      const std::string_view code = type();
      const auto size = static_cast<uint64_t>(code[2] - '0');
      const Bytes values = take(product_of(std::array{count(), size}));
      if (code == "|S1") {
        header.texts[key] = as_text(values).substr(0, as_text(values).find('\0'));
      } else if (values.size() <= max_values * size) {
        for (size_t at = 0; at < values.size(); at += size)
          header.numbers[key].push_back(netcdf_number(code, as_text(values.subspan(at, size))));
        if (code[1] == 'f') header.float_attributes.insert(key);
      }
    }
  }

  NetcdfVariable variable() {
    constexpr uint64_t max_dimensions = 32;
    NetcdfVariable found;
    ChunkedArray& array = found.array;
    array.name = name();
    const uint64_t rank = count();
    if (rank > max_dimensions || array.name.empty()) throw damaged_netcdf();
    for (uint64_t axis = 0; axis < rank; ++axis) {
      const uint64_t id = count();
      if (id >= dimensions_.size() || (dimensions_[id].second == 0 && axis > 0)) throw damaged_netcdf();
      array.dimensions.push_back(dimensions_[id].first.substr(0, 256));
      array.shape.push_back(dimensions_[id].second);
    }
    found.has_records = rank > 0 && array.shape[0] == 0;
    read_attributes(array);
    array.type = type();
    array.is_measurement = true;
    array.default_fill = netcdf_default_fill(array.type);
    count();  // Its size, which is wrong from 4 GiB on.
    found.offset = number(version_ != 1);
    return found;
  }

  const ByteSource& file_;
  Buffer start_;
  size_t at_ = 0;
  uint8_t version_;
  std::vector<std::pair<std::string, uint64_t>> dimensions_;

 public:
  uint64_t records;
  std::vector<NetcdfVariable> variables;
};

/// A record holds a piece of each record variable, padded unless there is only one.
uint64_t netcdf_record_bytes(const std::vector<NetcdfVariable>& variables) {
  const bool pads = std::ranges::count(variables, true, &NetcdfVariable::has_records) > 1;
  Uint128 bytes = 0;
  for (const NetcdfVariable& variable : variables) {
    if (variable.has_records) bytes += pads ? (Uint128{variable.bytes()} + 3) / 4 * 4 : variable.bytes();
  }
  if (bytes > INT64_MAX) throw damaged_netcdf();
  return static_cast<uint64_t>(bytes);
}

std::unique_ptr<Reader> open_netcdf(Stream& stream, std::string_view path, const ReadOptions& options) {
  const SharedBytes file = random_access(stream);
  NetcdfHeader header(*file);
  const uint64_t record_bytes = netcdf_record_bytes(header.variables);
  uint64_t records = header.records;
  const auto first = std::ranges::find(header.variables, true, &NetcdfVariable::has_records);
  if (header.is_open_ended() && first != header.variables.end())
    records = (file->size() - std::min(file->size(), first->offset) + record_bytes - 1) / record_bytes;

  bool is_cut = false;
  std::vector<ChunkedArray> arrays;
  for (NetcdfVariable& variable : header.variables) {
    Uint128 end = Uint128{variable.offset} + variable.bytes();
    if (variable.has_records) {
      variable.array.shape[0] = records;
      end = records == 0 ? 0 : end + Uint128{records - 1} * record_bytes;
    }
    is_cut = is_cut || end > file->size();
    variable.array.set_contiguous(file, variable.offset, variable.sample_bytes(),
                                  variable.has_records ? record_bytes : 0);
    arrays.push_back(std::move(variable.array));
  }
  return open_chunked_arrays(ArrayList::of(std::move(arrays)), path, options, is_cut);
}

bool is_classic_netcdf(Bytes head, std::string_view /*name*/) {
  return has_signature(head, {"CDF\x01", "CDF\x02", "CDF\x05"});
}

}  // namespace

std::optional<double> netcdf_default_fill(std::string_view type) {
  static const std::map<std::string_view, double> fills{{"i2", -32767},     {"u2", 65535},    {"i4", -2147483647},
                                                        {"u4", 4294967295}, {"i8", -0x1p63},  {"u8", 0x1p64},
                                                        {"f4", 0x1.Ep122},  {"f8", 0x1.Ep122}};
  const auto found = fills.find(type.substr(1));
  return found != fills.end() ? std::optional(found->second) : std::nullopt;
}

double netcdf_number(std::string_view type, std::string_view bytes) {
  const size_t size = bytes.size();
  uint64_t bits = 0;
  for (size_t i = 0; i < size; ++i) bits = bits << 8 | as_bytes(bytes)[type[0] == '>' ? i : size - 1 - i];
  if (type[1] == 'f')
    return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
  const size_t unused = (64 - 8 * size) % 64;
  return type[1] == 'u' ? static_cast<double>(bits)
                        : static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

extern const Format netcdf_format{.name = "NetCDF file",
                                  .extensions = ".nc .nc4",
                                  .matches = is_classic_netcdf,
                                  .open = open_netcdf,
                                  .is_array = true,
                                  .takes_conditions = true};

}  // namespace pixstat::inline formats
