// pixstat-hdf5 describes the datasets of an HDF5 file, and says where their chunks are. It decodes none.
#include <fmt/format.h>
#include <zstd.h>

#include <array>

#include "core/base/limits.hpp"
#include "core/base/packing.hpp"
#include "core/base/path.hpp"
#include "core/formats/chunked/hdf5_description.hpp"
#include "helpers/hdf5/driver.hpp"
#include "helpers/hdf5/failures.hpp"
#include "helpers/serve/serve.hpp"

namespace pixstat {
namespace {

constexpr hssize_t max_attribute_values = 64;
constexpr size_t page_bytes = size_t{128} << 10;

/// For the library's results, which are negative after a failure.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw BadImage(ProblemKind::corrupt, "its HDF5 metadata is cut short or damaged");
  return result;
}

class Id {
 public:
  explicit Id(hid_t id) : id_(checked(id)) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() { H5Idec_ref(id_); }
  hid_t operator*() const { return id_; }

 private:
  hid_t id_;
};

std::string type_code(hid_t type) {
  const size_t size = H5Tget_size(type);
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_ENUM) {
    const bool is_boolean = size == 1 && H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "TRUE") >= 0;
    return is_boolean ? "|b1" : type_code(*Id(H5Tget_super(type)));
  }
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) return kind == H5T_STRING ? "text" : "compound";
  if (H5Tget_precision(type) != 8 * size) return "padded";
  const H5T_order_t order = H5Tget_order(type);
  if (kind == H5T_FLOAT) {
    const size_t ieee_bias = size == 2 ? 15 : size == 4 ? 127 : 1023;
    if (H5Tget_ebias(type) != ieee_bias || order == H5T_ORDER_VAX) return "non-IEEE float";
  }
  const char letter = kind == H5T_FLOAT ? 'f' : H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
  return fmt::format("{}{}{}", order == H5T_ORDER_BE ? '>' : '<', letter, size);
}

/// `read` fills its argument with all values.
std::vector<std::string> texts_of(hid_t type, size_t count, const std::function<herr_t(void*)>& read) {
  std::vector<std::string> texts;
  if (checked(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(count);
    checked(read(pointers.data()));
    for (char* const text : pointers) {
      texts.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return texts;
  }
  const size_t size = H5Tget_size(type);
  std::string all(count * size, '\0');
  checked(read(all.data()));
  for (size_t i = 0; i < count; ++i)
    texts.push_back(all.substr(i * size, std::min(size, all.find('\0', i * size) - i * size)));
  return texts;
}

std::vector<std::string> texts_of(hid_t attribute, hid_t type, size_t count) {
  return texts_of(type, count, [&](void* into) { return H5Aread(attribute, type, into); });
}

/// The paths of the file's objects, by their addresses.
using Paths = std::map<haddr_t, std::string>;

/// NetCDF names an axis by a reference to its dimension scale.
std::vector<std::string> scale_names(hid_t attribute, size_t count, const Paths& paths) {
  std::vector<hvl_t> lists(count);
  checked(H5Aread(attribute, *Id(H5Tvlen_create(H5T_STD_REF_OBJ)), lists.data()));
  std::vector<std::string> names;
  for (const hvl_t& list : lists) {
    const auto found = list.len > 0 ? paths.find(*static_cast<const hobj_ref_t*>(list.p)) : paths.end();
    names.emplace_back(found != paths.end() ? name_in(found->second) : "");
    H5free_memory(list.p);
  }
  return names;
}

void read_attributes(hid_t dataset, const Paths& paths, ArrayHeader& header) {
  std::vector<std::string> names{cf_attributes.begin(), cf_attributes.end()};
  names.insert(names.end(), {"DIMENSION_LIST", "DIMENSION_LABELS"});
  for (const std::string& name : names) {
    if (checked(H5Aexists(dataset, name.c_str())) == 0) continue;
    const Id attribute(H5Aopen(dataset, name.c_str(), H5P_DEFAULT));
    const Id type(H5Aget_type(*attribute));
    const hssize_t values = checked(H5Sget_simple_extent_npoints(*Id(H5Aget_space(*attribute))));
    if (values > max_attribute_values) header.unsupported = fmt::format("its attribute {} has too many values", name);
    if (values == 0 || values > max_attribute_values) continue;
    const auto count = static_cast<size_t>(values);
    const H5T_class_t kind = H5Tget_class(*type);
    if (kind == H5T_INTEGER || kind == H5T_FLOAT) {
      header.numbers[name].resize(count);
      checked(H5Aread(*attribute, H5T_NATIVE_DOUBLE, header.numbers[name].data()));
      if (kind == H5T_FLOAT) header.float_attributes.insert(name);
    } else if (kind == H5T_VLEN && name == "DIMENSION_LIST") {
      header.dimensions = scale_names(*attribute, count, paths);
      header.texts[name] = "";
    } else if (kind == H5T_STRING && name == "DIMENSION_LABELS") {
      header.dimensions = texts_of(*attribute, *type, count);
    } else if (kind == H5T_STRING) {
      header.texts[name] = texts_of(*attribute, *type, count).at(0);
    }
  }
}

/// H5Dget_chunk_info and its sibling walk the whole index for each chunk. H5Dread_chunk searches it, so the driver is
/// told to note where that would read.
void locate_chunks(hid_t id, hid_t properties, Hdf5Driver& driver, Hdf5Dataset& dataset) {
  const std::vector<uint64_t>& shape = dataset.header.shape;
  const std::vector<uint64_t>& chunk = dataset.chunk_shape;
  double cells = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    checked(chunk[axis] == 0 ? -1 : 0);
    cells *= std::ceil(static_cast<double>(shape[axis]) / static_cast<double>(chunk[axis]));
  }
  if (cells == 0 || cells > max_array_chunks) return;  // pixstat refuses it, if it is chosen.
  hsize_t stored = 0;
  checked(H5Dget_num_chunks(id, *Id(H5Dget_space(id)), &stored));
  unsigned options = 0;
  checked(H5Pget_chunk_opts(properties, &options));

  std::vector<hsize_t> corner(shape.size());
  for (uint64_t index = 0; index < static_cast<uint64_t>(cells) && dataset.chunks.size() < stored; ++index) {
    uint32_t skipped = 0;
    char unused = 0;
    driver.located.emplace();
    const bool is_stored = H5Dread_chunk(id, H5P_DEFAULT, corner.data(), &skipped, &unused) >= 0;
    const auto [offset, size] = *std::exchange(driver.located, std::nullopt);
    for (size_t axis = 0; axis < shape.size() && (options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS) != 0; ++axis) {
      if (shape[axis] - corner[axis] < chunk[axis]) skipped = UINT32_MAX;
    }
    if (is_stored) dataset.chunks.push_back({index, offset, static_cast<uint32_t>(size), skipped});
    for (size_t axis = shape.size(); axis-- > 0 && (corner[axis] += chunk[axis]) >= shape[axis];) corner[axis] = 0;
  }
  checked(dataset.chunks.size() == stored ? 0 : -1);  // Or a damaged index would pass for missing chunks.
}

void read_filters(hid_t properties, Hdf5Dataset& dataset) {
  for (int i = 0; i < checked(H5Pget_nfilters(properties)); ++i) {
    unsigned flags = 0;
    unsigned parameter = 0;
    size_t count = 1;
    const H5Z_filter_t id =
        checked(H5Pget_filter2(properties, static_cast<unsigned>(i), &flags, &count, &parameter, 0, nullptr, nullptr));
    dataset.filters.push_back({static_cast<uint32_t>(id), parameter});
  }
}

void read_storage(hid_t id, hid_t type, Hdf5Driver& driver, Hdf5Dataset& dataset) {
  const Id properties(H5Dget_create_plist(id));
  const H5D_layout_t layout = H5Pget_layout(*properties);
  if (layout == H5D_VIRTUAL || checked(H5Pget_external_count(*properties)) > 0) {
    dataset.header.unsupported =
        fmt::format("{}, and pixstat does not follow it to other files; scan those instead",
                    layout == H5D_VIRTUAL ? "it is a virtual dataset" : "it has external storage");
    return;
  }
  dataset.header.fill.resize(H5Tget_size(type));
  if (H5Pget_fill_value(*properties, type, dataset.header.fill.data()) < 0) dataset.header.fill.clear();

  if (layout == H5D_CHUNKED) {
    std::vector<hsize_t> sizes(dataset.header.shape.size());
    checked(H5Pget_chunk(*properties, static_cast<int>(sizes.size()), sizes.data()));
    dataset.chunk_shape.assign(sizes.begin(), sizes.end());
    read_filters(*properties, dataset);
    locate_chunks(id, *properties, driver, dataset);
  } else if (layout == H5D_COMPACT) {
    const auto values = static_cast<size_t>(checked(H5Sget_simple_extent_npoints(*Id(H5Dget_space(id)))));
    checked(values <= UINT16_MAX && values * H5Tget_size(type) == H5Dget_storage_size(id) ? 0 : -1);
    dataset.samples.resize(values * H5Tget_size(type));
    checked(H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, dataset.samples.data()));
  } else if (H5Dget_storage_size(id) > 0) {
    dataset.chunks.push_back({.offset = H5Dget_offset(id)});
  }
}

/// Nothing outside the file is read.
bool is_small_and_inside(hid_t dataset, size_t values) {
  return values <= limits::bands && H5Dget_offset(dataset) != HADDR_UNDEF;
}

Hdf5Dataset describe_dataset(hid_t id, const std::string& path, const Paths& paths, Hdf5Driver& driver) {
  const Id type(H5Dget_type(id));
  const Id space(H5Dget_space(id));
  std::vector<hsize_t> sizes(static_cast<size_t>(checked(H5Sget_simple_extent_ndims(*space))));
  checked(H5Sget_simple_extent_dims(*space, sizes.data(), nullptr));
  if (H5Sget_simple_extent_type(*space) == H5S_NULL) sizes = {0};
  Hdf5Dataset dataset{{path, {sizes.begin(), sizes.end()}, type_code(*type)}};
  read_attributes(id, paths, dataset.header);
  const bool is_coordinate =
      sizes.empty() ||
      (sizes.size() == 1 && (!dataset.header.dimensions.empty() || checked(H5Aexists(id, "CLASS")) > 0));
  if ((sizes.size() > 1 || is_coordinate) && dataset.header.type.size() == 3) {
    read_storage(id, *type, driver, dataset);
  } else if (is_coordinate && dataset.header.type == "text" && !sizes.empty() && is_small_and_inside(id, sizes[0])) {
    dataset.header.words =
        texts_of(*type, sizes[0], [&](void* into) { return H5Dread(id, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, into); });
  } else {
    dataset.header.unsupported = "its type or its shape is not that of an image";
  }
  return dataset;
}

struct Links {
  /// An object with several names has only its first.
  Paths paths;
  std::vector<haddr_t> in_order;
  std::vector<std::string> external;
};

herr_t note_link(hid_t /*group*/, const char* path, const H5L_info_t* link, void* found) try {
  auto& links = *static_cast<Links*>(found);
  if (link->type == H5L_TYPE_EXTERNAL) links.external.emplace_back(path);
  if (link->type == H5L_TYPE_HARD && links.paths.emplace(link->u.address, path).second)
    links.in_order.push_back(link->u.address);
  return links.paths.size() + links.external.size() > max_arrays_in_file ? 1 : 0;
} catch (const std::bad_alloc&) {
  errno = ENOMEM;  // No exception may pass through the library.
  return -1;
}

herr_t note_attribute(hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* names) try {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
} catch (const std::bad_alloc&) {
  errno = ENOMEM;
  return -1;
}

std::vector<double> read_numbers(hid_t file, const std::string& path) {
  const Id dataset(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
  const auto count = static_cast<size_t>(checked(H5Sget_simple_extent_npoints(*Id(H5Dget_space(*dataset)))));
  if (!is_small_and_inside(*dataset, count)) return {};
  std::vector<double> numbers(count);
  checked(H5Dread(*dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, numbers.data()));
  return numbers;
}

std::string zstd_frame_of(const std::string& bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();  // Nothing else can go wrong.
  return frame.substr(0, size);
}

Hdf5Description describe_file(hid_t file, Hdf5Driver& driver) {
  Links links;
  if (checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note_link, &links)) > 0)
    throw BadImage(ProblemKind::too_large, fmt::format("it has more than {} groups and datasets", max_arrays_in_file));
  Hdf5Description description{.size = driver.stated_size, .external_links = std::move(links.external)};
  checked(H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note_attribute, &description.attributes));
  uint64_t datasets = 0;
  std::string page;
  const auto end_page = [&] { description.pages.push_back({datasets, zstd_frame_of(std::exchange(page, {}))}); };
  for (const haddr_t address : links.in_order) {
    const Id object(H5Oopen_by_addr(file, address));
    if (H5Iget_type(*object) != H5I_DATASET) continue;
    pack(describe_dataset(*object, links.paths.at(address), links.paths, driver), page);
    ++datasets;
    if (page.size() >= page_bytes) end_page();
  }
  if (!page.empty()) end_page();
  return description;
}

std::string answer_about_hdf5(const std::string& request, const ByteSource& source) {
  const bool wants_numbers = request.starts_with(hdf5_numbers_request);
  if (request != hdf5_request && !wants_numbers)
    throw BadImage(ProblemKind::unreadable, "pixstat-hdf5 is of another version");
  Hdf5Failures failures;
  Hdf5Driver driver(source);
  H5F_info2_t info{};
  try {
    const Id file(Hdf5Driver::open());
    checked(H5Fget_info2(*file, &info));
    std::string answer = wants_numbers ? packed(read_numbers(*file, request.substr(hdf5_numbers_request.size())))
                                       : packed(describe_file(*file, driver));
    failures.throw_if_short_of_memory();
    return answer;
  } catch (const BadImage&) {
    failures.throw_if_short_of_memory();
    failures.throw_if_too_new(info.super.version >= 2);
    throw;
  }
}

}  // namespace
}  // namespace pixstat

int main() {
  H5PLset_loading_state(0);
  pixstat::serve(pixstat::answer_about_hdf5);
}
