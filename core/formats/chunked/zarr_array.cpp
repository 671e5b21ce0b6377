#include "core/formats/chunked/zarr_array.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <mutex>

#include "core/base/base64.hpp"
#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/arrays/numpy_header.hpp"
#include "core/fs/folder.hpp"

namespace pixstat::inline formats {
namespace {

void require_of_zarr(bool is_valid, const char* what) {
  if (!is_valid) throw std::invalid_argument(what);
}

Shape zarr_sizes(const Json& list) {
  require_of_zarr(list.is_array() && std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number_unsigned)),
                  "a shape is not a list of sizes");
  return list.get<Shape>();
}

Shape zarr_chunk_shape(const Json& list, const ChunkedArray& array) {
  Shape shape = zarr_sizes(list);
  require_of_zarr(shape.size() == array.shape.size() && product_of(shape) > 0, "the chunks do not fit the shape");
  return shape;
}

/// "<u2" for "uint16".
std::string zarr_type_code(const Json& type) {
  if (!type.is_string()) return "compound";
  auto name = type.get<std::string>();
  if (is_one_of(name, "uint8 uint16 uint32 uint64 int8 int16 int32 int64 float16 float32 float64"))
    return fmt::format("<{}{}", name[0], std::stoi(name.substr(name.find('t') + 1)) / 8);
  return name == "bool" ? "|b1" : name;
}

/// JSON has no NaN and no infinities, so they are strings.
std::optional<double> zarr_number(const Json& value) {
  if (value.is_number()) return value.get<double>();
  return value.is_string() ? parse_number<double>(value.get<std::string>()) : std::nullopt;
}

uint64_t half_bits(double value) {
  if (std::isnan(value)) return 0x7E00;
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::abs(value) >= 65520) return sign | 0x7C00;
  const int exponent = std::max(std::ilogb(value), -14);
  return sign | static_cast<uint64_t>((exponent + 14) * 1024L + std::lrint(std::ldexp(std::abs(value), 10 - exponent)));
}

std::string zarr_fill(const Json& value, const std::string& type, const StoredType& stored) {
  if (value.is_null()) return "";
  uint64_t bits = 0;
  if (value.is_boolean()) {
    bits = value.get<bool>() ? 1 : 0;
  } else if (value.is_string() && value.get<std::string>().starts_with("0x")) {
    bits = std::stoull(value.get<std::string>(), nullptr, 16);
  } else if (type[1] != 'f' && value.is_number_integer()) {
    bits = value.get<uint64_t>();
  } else {
    const std::optional<double> number = zarr_number(value);
    require_of_zarr(number && (type[1] == 'f' || std::abs(*number) < 0x1p63), "fill_value does not fit the type");
    bits = type[1] != 'f'        ? static_cast<uint64_t>(static_cast<int64_t>(*number))
           : stored.bytes() == 2 ? half_bits(*number)
           : stored.bytes() == 4 ? std::bit_cast<uint32_t>(static_cast<float>(*number))
                                 : std::bit_cast<uint64_t>(*number);
  }
  std::string bytes = packed(bits).substr(0, stored.bytes());
  if (stored.big_endian) std::ranges::reverse(bytes);
  return bytes;
}

void read_zarr_attributes(const Json& attributes, ChunkedArray& array) {
  constexpr size_t max_values = 64;
  for (const std::string name : cf_attributes) {
    if (!attributes.contains(name)) continue;
    require_of_zarr(attributes[name].size() <= max_values, "an attribute has too many values");
    for (const Json& value : attributes[name]) {  // A single value is its own list.
      const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      // xarray writes a float's _FillValue as the Base64 of a double.
      const auto bytes = name == "_FillValue" ? from_base64(text) : std::nullopt;
      if (value.is_number_float()) array.float_attributes.insert(name);
      if (const auto number = zarr_number(value)) {
        array.numbers[name].push_back(*number);
      } else if (bytes && bytes->size() == sizeof(double)) {
        array.numbers[name].push_back(std::bit_cast<double>(load_little_endian<uint64_t>(bytes->bytes().data())));
      } else {
        std::string& words = array.texts[name];
        words += (words.empty() ? "" : " ") + text;
      }
    }
  }
}

std::string unsupported_codec(const std::string& name) {
  return fmt::format("the Zarr codec '{}' is not supported, or not with these types; store it with blosc, zstd or gzip",
                     name.substr(0, 64));
}

/// The type that a codec of numcodecs names, in any of NumPy's spellings.
std::string codec_type(const Json& settings, const char* key, const std::string& usual) {
  std::string code = settings.value(key, Json()).is_null() ? usual : zarr_type_code(settings[key]);
  return code.size() == 2 ? '<' + code : code;
}

bool can_undo_delta(const std::string& type, const std::string& step_type) {
  const auto is_integer = [](std::string_view code) { return is_one_of(code.substr(1), "i1 i2 i4 i8 u1 u2 u4 u8"); };
  if (type.size() != 3 || step_type.size() != 3) return false;
  if (type[1] == 'f') return is_one_of(type.substr(1), "f4 f8") && type.substr(1) == step_type.substr(1);
  return is_integer(type) && is_integer(step_type) && step_type[2] <= type[2];
}

/// For the codecs that can be undone on bytes. False for any other.
bool add_zarr_codec(std::string name, const Json& settings, ChunkedArray& array) {
  using enum Codec::Kind;
  static const std::map<std::string, Codec::Kind> known{{"zlib", zlib},
                                                        {"gzip", gzip},
                                                        {"zstd", zstd},
                                                        {"blosc", blosc},
                                                        {"lz4", lz4},
                                                        {"delta", delta},
                                                        {"shuffle", shuffle},
                                                        {"crc32c", crc32c},
                                                        {"crc32", crc32},
                                                        {"adler32", adler32},
                                                        {"fletcher32", fletcher32}};
  require_of_zarr(array.codecs.size() < 32, "it has too many codecs");
  if (name.starts_with("numcodecs.")) name.erase(0, name.find('.') + 1);
  const std::string type = codec_type(settings, "dtype", array.type);
  const std::string step_type = codec_type(settings, "astype", type);
  // They only round before they store.
  if (name == "bitround" || name == "quantize") return type == array.type && step_type == type;
  if (!known.contains(name) || (name == "delta" && !can_undo_delta(type, step_type))) return false;
  const Json location = settings.value("location", Json());
  const bool is_first = location.is_null() ? name == "crc32" || name == "adler32" : location == "start";
  array.codecs.push_back({known.at(name), std::max(settings.value("elementsize", 4U), 1U), is_first, type, step_type});
  return true;
}

/// Names the files of an array's chunks or shards.
struct ZarrKeys {
  std::shared_ptr<const StoredFolder> store;
  std::string prefix;
  std::string separator;
  bool has_letter = false;

  SharedBytes open(const Shape& cell) const {
    // The only chunk of a single value is "0", or "c" where the others begin so.
    if (cell.empty()) return store->open(has_letter ? prefix + 'c' : prefix + '0');
    return store->open(fmt::format("{}{}{}", prefix, has_letter ? 'c' + separator : "", fmt::join(cell, separator)));
  }

  StoredChunk operator()(const Shape& cell) const {
    const SharedBytes file = open(cell);
    return {file, 0, file ? file->size() : 0};
  }
};

/// Finds chunks in shards, and keeps the latest shards open.
class ZarrShards {
 public:
  ZarrShards(ZarrKeys keys, Shape grid, std::vector<Codec> index_codecs, bool is_index_first)
      : keys_(std::move(keys)), grid_(std::move(grid)), codecs_(std::move(index_codecs)), is_first_(is_index_first) {}

  StoredChunk locate(Shape cell) {
    Shape inner = cell;
    for (size_t axis = 0; axis < cell.size(); ++axis) {
      inner[axis] %= grid_[axis];
      cell[axis] /= grid_[axis];
    }
    const auto shard = shard_at(cell);
    if (!shard->file) return {};
    const auto entry = as_samples<uint64_t>(shard->index.bytes()).subspan(2 * index_of_cell(inner, grid_));
    if (entry[0] == UINT64_MAX && entry[1] == UINT64_MAX) return {};
    return {shard->file, entry[0], entry[1]};
  }

 private:
  struct Shard {
    SharedBytes file;
    Buffer index;
  };

  std::shared_ptr<const Shard> shard_at(const Shape& cell) {
    constexpr size_t max_open_shards = 16;
    std::unique_lock lock(mutex_);
    if (const auto found = open_.find(cell); found != open_.end()) return found->second;
    lock.unlock();
    const auto shard = std::make_shared<Shard>(Shard{keys_.open(cell)});
    if (shard->file) {
      const uint64_t size = 16 * product_of(grid_);
      const uint64_t stored = size + 4 * codecs_.size();
      StoredChunk{shard->file, is_first_ ? 0 : shard->file->size() - stored, stored}.read(shard->index, size);
      Buffer scratch;
      decode_chunk(codecs_, 0, size, shard->index, scratch);
    }
    lock.lock();
    if (open_.size() == max_open_shards) open_.clear();
    return open_[cell] = shard;
  }

  ZarrKeys keys_;
  Shape grid_;
  std::vector<Codec> codecs_;
  bool is_first_;
  std::mutex mutex_;
  std::map<Shape, std::shared_ptr<const Shard>> open_;
};

/// In version 3, an extension is a name, or an object with a name and perhaps a configuration.
std::pair<std::string, Json> zarr_extension(const Json& extension) {
  if (extension.is_string()) return {extension.get<std::string>(), Json::object()};
  return {extension.at("name").get<std::string>(), extension.value("configuration", Json::object())};
}

void read_zarr_codecs(const Json& codecs, ChunkedArray& array) {
  for (const Json& codec : codecs) {
    const auto [name, settings] = zarr_extension(codec);
    if (name == "transpose") {
      Shape order = zarr_sizes(settings.at("order"));
      Shape sorted = order;
      std::ranges::sort(sorted);
      require_of_zarr(order.size() == array.shape.size() && std::ranges::adjacent_find(sorted) == sorted.end() &&
                          (order.empty() || sorted.back() < order.size()),
                      "the order of transpose does not fit the shape");
      for (uint64_t& axis : order) axis = array.order.empty() ? axis : array.order[axis];
      array.order = order;
      if (!array.codecs.empty()) array.unsupported = "a transpose after another codec is not supported";
    } else if (name == "bytes") {
      array.type[0] = settings.value("endian", "little") == "big" ? '>' : array.type[0];
      // The codecs before it work on numbers, whose byte order is settled only here.
      for (Codec& earlier : array.codecs) earlier.type[0] = earlier.step_type[0] = array.type[0];
    } else if (!add_zarr_codec(name, settings, array)) {
      array.unsupported = unsupported_codec(name);
    }
  }
}

void read_zarr_shards(const Json& settings, ZarrKeys keys, ChunkedArray& array) {
  constexpr uint64_t max_shard_chunks = 1 << 22;
  Shape grid = std::exchange(array.chunk_shape, zarr_chunk_shape(settings.at("chunk_shape"), array));
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    require_of_zarr(grid[axis] % array.chunk_shape[axis] == 0, "the chunks do not divide a shard");
    grid[axis] /= array.chunk_shape[axis];
  }
  if (product_of(grid) > max_shard_chunks)
    array.unsupported = "a shard has more than " + count_of(max_shard_chunks, "chunk");
  read_zarr_codecs(settings.at("codecs"), array);
  std::vector<Codec> checksums;
  for (const Json& codec : settings.at("index_codecs")) {
    const auto [name, index_settings] = zarr_extension(codec);
    if (name == "crc32c" && checksums.empty()) {
      checksums.push_back({Codec::Kind::crc32c});
    } else if (name != "bytes" || index_settings.value("endian", "little") != "little") {
      array.unsupported = "the index of its shards is not little-endian bytes with at most a crc32c";
    }
  }
  const auto shards = std::make_shared<ZarrShards>(std::move(keys), std::move(grid), std::move(checksums),
                                                   settings.value("index_location", "end") == "start");
  array.locate = [shards](const Shape& cell) { return shards->locate(cell); };
}

std::string zarr_separator(const Json& settings, const char* key, const char* usual) {
  std::string separator = settings.contains(key) && !settings[key].is_null() ? settings[key].get<std::string>() : usual;
  require_of_zarr(separator == "." || separator == "/", "the separator is neither . nor /");
  return separator;
}

void read_zarr_2(const Json& metadata, ZarrKeys keys, ChunkedArray& array) {
  array.chunk_shape = zarr_chunk_shape(metadata.at("chunks"), array);
  require_of_zarr(metadata.at("order") == "C" || metadata.at("order") == "F", "the order is neither C nor F");
  for (size_t axis = array.shape.size(); metadata.at("order") == "F" && axis-- > 0;) array.order.push_back(axis);
  Json codecs = metadata.value("filters", Json());
  if (!metadata.at("compressor").is_null()) codecs.push_back(metadata.at("compressor"));
  for (const Json& codec : codecs) {
    const auto name = codec.at("id").get<std::string>();
    if (!add_zarr_codec(name, codec, array)) array.unsupported = unsupported_codec(name);
  }
  keys.separator = zarr_separator(metadata, "dimension_separator", ".");
  array.locate = std::move(keys);
}

void read_zarr_3(const Json& metadata, ZarrKeys keys, ChunkedArray& array) {
  const auto [grid, grid_settings] = zarr_extension(metadata.at("chunk_grid"));
  const auto [encoding, key_settings] = zarr_extension(metadata.at("chunk_key_encoding"));
  if (grid != "regular" || (encoding != "default" && encoding != "v2") ||
      !metadata.value("storage_transformers", Json()).empty()) {
    array.unsupported = "its chunk grid, chunk key encoding or storage transformer is not supported";
    return;
  }
  array.chunk_shape = zarr_chunk_shape(grid_settings.at("chunk_shape"), array);
  keys.separator = zarr_separator(key_settings, "separator", encoding == "v2" ? "." : "/");
  keys.has_letter = encoding == "default";

  const Json& codecs = metadata.at("codecs");
  if (const auto [name, settings] = zarr_extension(codecs.at(0)); name == "sharding_indexed" && codecs.size() == 1)
    return read_zarr_shards(settings, std::move(keys), array);
  read_zarr_codecs(codecs, array);
  array.locate = std::move(keys);
}

/// For an array with named axes. To Zarr, its fill value is data. But xarray keeps CF's _FillValue there in version 2,
/// and GDAL its nodata value in both. Version 3 must have a fill value, so there 0 says nothing.
void interpret_zarr_fill(double fill, bool is_2, const Json& attributes, ChunkedArray& array) {
  if (array.numbers.contains("_FillValue") || (!is_2 && fill == 0)) return;
  if (fill == 0) {
    array.default_fill = 0;
  } else if (is_2 || attributes.contains("_CRS") || attributes.contains("COLOR_INTERPRETATION")) {
    array.numbers["_FillValue"] = {fill};
  } else {
    array.disputed_fill = fill;
  }
}

/// NumPy's "<M8[ns]" counts from 1970.
void read_datetime_type(ChunkedArray& array) {
  if (array.type.find("M8[") != 1) return;
  const std::string unit = array.type.substr(4, array.type.size() - 5);
  array.texts["units"] = (unit == "m" ? "minutes" : unit) + " since 1970-01-01";
  array.texts["calendar"] = "proleptic_gregorian";
  array.type = array.type.substr(0, 1) + "i8";
}

}  // namespace

ChunkedArray zarr_array(std::shared_ptr<const StoredFolder> store, const std::string& path, const Json& metadata,
                        const Json& attributes, bool is_ome) {
  const bool is_2 = metadata.at("zarr_format") == 2;
  require_of_zarr(is_2 || metadata.at("zarr_format") == 3, "zarr_format is neither 2 nor 3");
  ChunkedArray array{
      {path, zarr_sizes(metadata.at("shape")), zarr_type_code(metadata.at(is_2 ? "dtype" : "data_type"))}};
  read_zarr_attributes(attributes, array);
  const Json names = is_2 ? attributes.value("_ARRAY_DIMENSIONS", Json()) : metadata.value("dimension_names", Json());
  for (const Json& name : names) array.dimensions.push_back(name.is_string() ? name.get<std::string>() : "");
  array.omits_filled_chunks = true;
  if (const auto fill = zarr_number(metadata.value("fill_value", Json())); fill && !array.dimensions.empty() && !is_ome)
    interpret_zarr_fill(*fill, is_2, attributes, array);
  if (array.shape.size() < 2) read_datetime_type(array);
  if (!NumpyHeader{array.type}.stored_type() && (array.shape.size() != 1 || coordinate_bytes(array.type) == 0))
    return array;

  ZarrKeys keys{std::move(store), path.empty() ? "" : path + '/'};
  is_2 ? read_zarr_2(metadata, std::move(keys), array) : read_zarr_3(metadata, std::move(keys), array);
  const auto stored = NumpyHeader{array.type}.stored_type();  // Only the codecs tell the byte order.
  array.fill = stored ? zarr_fill(metadata.value("fill_value", Json()), array.type, *stored)
                      : std::string(coordinate_bytes(array.type), '\0');
  return array;
}

}  // namespace pixstat::inline formats
