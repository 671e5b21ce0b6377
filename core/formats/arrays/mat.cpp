// MATLAB's files. Most of them hold annotations, so only a clear stack of images counts, or what --key names.
#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/arrays/array_choice.hpp"
#include "core/formats/arrays/array_stack.hpp"
#include "core/formats/arrays/mat_variable.hpp"
#include "core/formats/format.hpp"

namespace pixstat::inline formats {

extern const Format hdf5_format;

namespace {

constexpr size_t mat_header_bytes = 128;
constexpr size_t max_mat_variables = 100'000;

bool is_svhn_name(std::string_view name) {
  return name == "train_32x32.mat" || name == "test_32x32.mat" || name == "extra_32x32.mat";
}

bool is_level_5(Bytes head) {
  using namespace std::string_view_literals;
  return has_at(head, 0, "MATLAB") && has_signature(head, {"\0\1IM"sv, "\1\0MI"sv}, mat_header_bytes - 4);
}

/// H x W x C x N, with the name of images or in 8-bit colour.
bool is_stack_of_images(const MatVariable& variable) {
  const Shape& shape = variable.header().shape;
  const std::string& name = variable.name();
  if (shape.size() != 4 || std::min(shape[0], shape[1]) < 16 || is_label_name(name)) return false;
  if (shape[2] == 3 && variable.header().descr.ends_with("u1")) return true;
  return (shape[2] == 1 || shape[2] == 3) && (has_image_word(name) || is_one_of(name, "x"));
}

class MatReader final : public Reader {
 public:
  MatReader(Stream& stream, std::string_view path, const ReadOptions& options)
      : stream_(stream),
        path_(path),
        options_(options),
        choice_(options, ".mat file without images", !options.keys.empty()),
        is_svhn_(is_svhn_name(lower_case(name_in(path)))),
        big_endian_(stream.read_up_to(mat_header_bytes).bytes().back() == 'I') {}

  std::optional<Entry> next() override try {
    while (!ended_) {
      if (auto entry = images_ ? images_->next() : std::nullopt) return chosen_->of_file(std::move(*entry));
      if (variable_) variable_->finish(images_ != nullptr);
      images_.reset();
      ended_ = stream_.peek(1).empty();
      if (ended_) return unread();
      if (++variables_ > max_mat_variables)
        throw BrokenContainer(fmt::format("has more than {}", count_of(max_mat_variables, "variable")));
      visit(variable_.emplace(stream_, big_endian_));
    }
    return std::nullopt;
  } catch (const BrokenContainer&) {
    if (is_svhn_ || has_images_) throw;
    ended_ = true;
    return Entry{"", Skipped{"damaged .mat file"}};
  }

 private:
  void visit(MatVariable& variable) {
    const NumpyHeader& header = variable.header();
    const bool is_named = options_.names(variable.name());
    const bool is_stack = is_stack_of_images(variable) || (is_svhn_ && variable.name() == "X");
    if (!is_named && !is_stack) return;
    has_images_ = true;
    const auto stored = header.stored_type();
    const auto read = [&](const ReadOptions& options) -> AxesOrUnread {
      if (!stored) return Failed{ProblemKind::unsupported, "it is not an array of real numbers"};
      // MATLAB drops a last axis of size 1.
      const std::string letters = is_stack && header.shape.size() > 2 ? "HWCN" : "";
      return decide_axes(
          {header.shape, header.shape.size() > 4 ? "" : letters.substr(0, header.shape.size()), path_, variable.name()},
          options);
    };
    chosen_ = choice_.consider(variable.name(), header.shape, header.descr, read);
    if (!chosen_) return;
    images_ = open_array_stack(stored ? variable.samples() : stream_, chosen_->reading, stored.value_or(StoredType()),
                               header.fortran_order);
  }

  std::optional<Entry> unread() const {
    if (has_images_) return choice_.unread();
    if (is_svhn_) throw BrokenContainer("is cut short, or lacks SVHN's variable X");
    return Entry{"", Skipped{".mat file (for one of its arrays, set the options key and axes)"}};
  }

  Stream& stream_;
  std::string path_;
  const ReadOptions& options_;
  ArrayChoice choice_;
  bool is_svhn_;
  bool big_endian_;
  bool has_images_ = false;
  bool ended_ = false;
  size_t variables_ = 0;
  std::optional<MatVariable> variable_;
  /// The variable that is being read.
  std::optional<ArrayChoice::Chosen> chosen_;
  std::unique_ptr<Reader> images_;
};

/// Version 7.3 is HDF5, which lists the axes in reverse.
class SvhnInHdf5 final : public Reader {
 public:
  SvhnInHdf5(Stream& stream, std::string_view path, ReadOptions options) : options_(std::move(options)) {
    if (options_.keys.empty()) options_.keys = {"X"};
    if (options_.axes.empty()) options_.axes = "NCWH";
    arrays_ = hdf5_format.open(stream, path, options_);
  }

  std::optional<Entry> next() override { return arrays_->next(); }

 private:
  ReadOptions options_;
  std::unique_ptr<Reader> arrays_;
};

bool is_mat(Bytes head, std::string_view name) {
  return is_level_5(head) || (is_svhn_name(name) && hdf5_format.matches(head, name));
}

std::unique_ptr<Reader> open_mat(Stream& stream, std::string_view path, const ReadOptions& options) {
  if (is_level_5(stream.peek(mat_header_bytes))) return std::make_unique<MatReader>(stream, path, options);
  return std::make_unique<SvhnInHdf5>(stream, path, options);
}

}  // namespace

extern const Format mat_format{
    .name = "MAT-file",
    .is_name = is_svhn_name,
    .matches = is_mat,
    .open = open_mat,
    .shares_name = [](std::string_view name, const ReadOptions&) { return has_extension(name, ".mat"); },
    .is_array = true};

}  // namespace pixstat::inline formats
