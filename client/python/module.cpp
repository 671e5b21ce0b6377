// pixstat._core: the Accumulator for Python. pixstat/_accumulator.py wraps it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>

#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"
#include "core/manifest/writing.hpp"
#include "core/options/table.hpp"
#include "core/scan/accumulator.hpp"

namespace pixstat {
namespace {

namespace nb = nanobind;

using Array = nb::ndarray<nb::ro, nb::device::cpu>;
using Texts = std::map<std::string, std::string>;
/// An Item of _items.py.
using Given = std::tuple<std::string, nb::object, nb::object, bool, bool, bool, Texts>;

std::string numpy_code(nb::dlpack::dtype type) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(type.code);
  const char letter = code == UInt ? 'u' : code == Int ? 'i' : code == Float ? 'f' : code == Bool ? 'b' : '?';
  return std::string(type.bits == 8 ? "|" : "<") + letter + std::to_string(type.bits / 8);
}

/// `held` keeps the memory alive.
ArrayView view_of(const nb::object& given, const std::string& name, std::vector<Array>& held) {
  if (!nb::try_cast(given, held.emplace_back(), /*convert=*/false))
    throw Error(Failure::data, name + " is not an array of numbers in this machine's memory");
  const Array& array = held.back();
  ArrayView view{static_cast<const uint8_t*>(array.data()), {}, {}, numpy_code(array.dtype())};
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    if (array.stride(axis) < 0 && array.shape(axis) > 1)
      throw Error(Failure::data, name + " has a negative stride; copy it first");
    view.shape.push_back(array.shape(axis));
    view.strides.push_back(static_cast<uint64_t>(std::max<int64_t>(array.stride(axis), 0)) * array.itemsize());
  }
  return view;
}

/// For a Blocks of _blocks.py, which must outlive it.
BlockArray blocks_of(nb::handle blocks) {
  using Sizes = std::vector<uint64_t>;
  const auto read = [blocks](const Sizes& cell, MutableBytes into) {
    const nb::gil_scoped_acquire acquired;
    const auto block = nb::cast<nb::ndarray<const uint8_t, nb::c_contig, nb::device::cpu>>(blocks.attr("read")(cell));
    if (block.nbytes() != into.size()) throw Error(Failure::data, "a block of an array does not have its size");
    const nb::gil_scoped_release released;
    std::memcpy(into.data(), block.data(), into.size());
  };
  return {.name = nb::cast<std::string>(blocks.attr("name")),
          .shape = nb::cast<Sizes>(blocks.attr("shape")),
          .type = nb::cast<std::string>(blocks.attr("dtype").attr("str")),
          .sample_bytes = nb::cast<uint64_t>(blocks.attr("dtype").attr("itemsize")),
          .dimensions = nb::cast<std::vector<std::string>>(blocks.attr("dimensions")),
          .texts = nb::cast<Texts>(blocks.attr("texts")),
          .block_shape = nb::cast<Sizes>(blocks.attr("block_shape")),
          .read = read};
}

void add_items(Accumulator& accumulator, const std::vector<Given>& given) {
  std::vector<Array> held;
  std::vector<MemoryItem> items;
  for (const auto& [name, data, mask, is_picture, is_file, is_dataset, columns] : given) {
    MemoryItem& item = items.emplace_back(MemoryItem{
        .name = name, .is_picture = is_picture, .is_file = is_file, .is_dataset = is_dataset, .columns = columns});
    if (nb::isinstance<nb::bytes>(data)) {
      const auto encoded = nb::borrow<nb::bytes>(data);
      item.encoded = as_bytes({encoded.c_str(), encoded.size()});
    } else if (nb::isinstance<nb::list>(data)) {
      for (const nb::handle blocks : data) item.blocks.push_back(blocks_of(blocks));
    } else {
      item.array = view_of(data, name, held);
    }
    if (nb::isinstance<nb::list>(mask)) {
      item.mask_blocks = blocks_of(nb::borrow<nb::list>(mask)[0]);
    } else if (!mask.is_none()) {
      item.mask = view_of(mask, "the mask of " + name, held);
    }
  }
  const nb::gil_scoped_release released;
  accumulator.add(items, [] {
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) try {
  std::rethrow_exception(thrown);
} catch (const Error& error) {
  const nb::object make = nb::module_::import_("pixstat._errors").attr("error_of_core");
  const Warning remark{std::string(name_of(error.failure())), printable(error.what()), error.advice()};
  const nb::object raised = make(json_text(write_warning(remark)));
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

}  // namespace
}  // namespace pixstat

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the library's macro
  using namespace pixstat;
  // Each call takes the accumulator's lock, whose holder may be waiting for the GIL.
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  nb::register_exception_translator(translate);
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares the module so
  nb::class_<Accumulator>(module, "Accumulator")
      .def("__init__",
           [](Accumulator* self, const std::string& options) {
             new (self) Accumulator(
                 options_from_json(parse_json(options, "the options", Failure::usage), OptionScope::process));
           })
      .def("add", add_items)
      .def("merge", &Accumulator::merge, without_gil)
      .def("images", &Accumulator::images, without_gil)
      .def(
          "result", [](const Accumulator& self) { return write_document(self.result()); }, without_gil)
      .def(
          "save_manifest",
          [](const Accumulator& self, const std::string& path) { save_manifest(self.manifest(), path); }, without_gil)
      .def("save", &Accumulator::save, without_gil)
      .def("restore", &Accumulator::restore, without_gil);
}
