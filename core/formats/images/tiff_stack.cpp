#include "core/formats/images/tiff_stack.hpp"

#include <fmt/format.h>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/axes.hpp"

namespace pixstat::inline formats {
namespace {

using PageAxes = std::vector<PageAxis>;

/// Bounds the table of pages of a file that has no directory for each.
constexpr uint64_t max_stack_pages = uint64_t{1} << 24;

/// The value of --axes that takes only the first of the pages that nothing explains.
constexpr std::string_view first_page_axes = "HW";
/// More pages are likelier to be slices than stains or bands.
constexpr uint64_t max_likely_channel_pages = 8;

/// The count stops growing past the limit.
uint64_t page_count(const PageAxes& axes) {
  uint64_t count = 1;
  for (const PageAxis& axis : axes)
    count = std::min(count * std::min(axis.size, max_stack_pages + 1), max_stack_pages + 1);
  return count;
}

/// The ways to read --axes as axes of pages, the likeliest first.
std::vector<std::string> readings_of_axes(const std::string& axes, const ImageInfo& page) {
  const size_t rows = axes.find("HW");
  const std::string before = axes.substr(0, rows);
  const std::string after = rows != std::string::npos ? axes.substr(rows + 2) : "?";
  if (after == "C") return page.samples == 1 ? std::vector{before + 'H', before} : std::vector{before};
  if (!after.empty()) return {};
  if (page.samples > 1 && before.ends_with('C')) return {before.substr(0, before.size() - 1), before};
  return {before};
}

/// Gives the axes the letters of --axes. False if their numbers differ.
bool rename_axes(DescribedPages& described, const std::string& option, const ImageInfo& page) {
  PageAxes squeezed = described.axes;
  std::erase_if(squeezed, [](const PageAxis& axis) { return axis.size == 1; });
  std::vector<PageAxes> shapes{described.axes, squeezed};
  if (!described.is_named) shapes.push_back({{'?', page_count(squeezed)}});
  for (PageAxes& shape : shapes) {
    for (const std::string& letters : readings_of_axes(option, page)) {
      if (letters.size() != shape.size()) continue;
      for (size_t i = 0; i < shape.size(); ++i) shape[i].letter = letters[i];
      described.axes = shape;
      if (described.stack.samples == TiffStack::Samples::slices) described.stack.samples = TiffStack::Samples::channels;
      return true;
    }
  }
  return false;
}

BadImage axes_do_not_fit(const PageAxes& axes, const std::string& option, const ImageInfo& page) {
  std::string shape;
  for (const PageAxis& axis : axes) shape += fmt::format("{} x ", axis.size);
  return {ProblemKind::mismatch,
          fmt::format(
              "the axes {} do not fit its {}({} x {}) pages; set the option axes to CHW for bands or ZHW for slices",
              option, shape, page.height, page.width)};
}

/// For an array of gray pages, whose last two sizes are those of a page. Only tifffile stores rows as pages.
std::vector<std::string_view> readings_with_channels(const Shape& shape, bool is_tifffiles) {
  const size_t rank = shape.size();
  std::vector<std::string_view> readings;
  if (is_tifffiles && rank <= 4 && may_be_channels_last(shape[rank - 3], shape[rank - 2], shape[rank - 1]))
    readings.emplace_back(rank == 3 ? "HWC" : "ZHWC");
  if (rank == 3 && shape[0] <= limits::bands) readings.emplace_back("CHW");
  if (rank == 4) readings.insert(readings.end(), {"ZCHW", "CZHW"});
  if (rank == 5) readings.insert(readings.end(), {"TZCHW", "TCZHW"});
  return readings;
}

AmbiguousInput ask_about_pages(const PageAxes& axes, bool is_tifffiles, const ImageInfo& page,
                               const ReadOptions& options) {
  Shape shape;
  for (const PageAxis& axis : axes) {
    if (axis.size > 1) shape.push_back(axis.size);
  }
  shape.insert(shape.end(), {page.height, page.width});
  const uint64_t count = page_count(axes);
  AmbiguousInput question{.message = fmt::format("has {} of {} x {}, and nothing says what they are",
                                                 count_of(count, "page"), page.height, page.width),
                          .axes = "CHW"};
  const auto readings =
      page.samples == 1 ? readings_with_channels(shape, is_tifffiles) : std::vector<std::string_view>();
  if (!readings.empty()) question = ask_for_axes(question.message, shape, readings, options);

  const auto answer = [&](std::string_view letters, const std::string& note) {
    return with_axes(
        letters, fmt::format("{} of {} x {} with {}", note, page.height, page.width, count_of(page.samples, "channel")),
        options);
  };
  const bool are_likely_slices = question.axes == "CHW" && count > max_likely_channel_pages;
  question.answers.insert(are_likely_slices ? question.answers.begin() : question.answers.end(),
                          answer("ZHW", with_commas(count) + " slices or separate images"));
  question.answers.push_back(answer(first_page_axes, "only the first image"));
  return question;
}

/// Labels may lack the channels of their images.
bool follow_axes(DescribedPages& described, const ImageFile& file, const ImageInfo& page) {
  std::string letters = file.options().axes;
  if (rename_axes(described, letters, page)) return true;
  std::erase(letters, 'C');
  return file.may_be_labels() && rename_axes(described, letters, page);
}

/// Sorts the pages so that each slice's are together.
TiffStack arranged(DescribedPages described) {
  TiffStack& stack = described.stack;
  const auto is_within_slice = [](const PageAxis& axis) { return axis.letter == 'C' || axis.letter == 'H'; };
  for (const PageAxis& axis : described.axes) {
    if (is_within_slice(axis)) stack.channels *= axis.size;
    stack.pages_are_rows = stack.pages_are_rows || axis.letter == 'H';
  }
  std::vector<uint64_t> order(page_count(described.axes));
  for (uint64_t page = 0; page < order.size(); ++page) {
    uint64_t slice = 0;
    uint64_t channel = 0;
    uint64_t stride = order.size();
    for (const PageAxis& axis : described.axes) {
      stride /= axis.size;
      uint64_t& index = is_within_slice(axis) ? channel : slice;
      index = index * axis.size + page / stride % axis.size;
    }
    order[slice * stack.channels + channel] = stack.order.empty() ? page : stack.order[page];
  }
  stack.order = std::move(order);
  return std::move(stack);
}

/// How many pages the file has room for from the first one's pixels on, if they can lie back to back.
uint64_t room_for_pages(const ByteSource& file, const TiffReader& tiff, const TiffLayout& first) {
  const bool is_plain = tiff.field<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && !first.tiled &&
                        first.planes == 1 && !first.needs_rgba_interface && first.bits == 8 * bytes_of(first.info.type);
  const uint64_t start = TIFFGetStrileOffset(tiff.get(), 0);
  if (!is_plain || start > file.size()) return 0;
  return (file.size() - start) / (first.info.width * first.info.height * first.info.pixel_bytes());
}

/// Finds the described pages in the file. False for a description that was copied from another file.
bool locate_pages(DescribedPages& described, const TiffPages& pages, uint64_t room) {
  const uint64_t count = page_count(described.axes);
  TiffStack& stack = described.stack;
  if (count <= pages.full.size()) {
    const bool has_others = count < pages.full.size() || pages.has_unlike_pages || pages.is_cut_short;
    if (has_others && (count == 1 || !described.is_named)) return false;
    stack.directories = pages.full;
    if (has_others) stack.notes.push_back(Note::images_missing);
    return true;
  }
  if (pages.is_cut_short || (pages.all.size() == 1 && room > 1 && room < count))
    throw BadImage(ProblemKind::truncated, "the file ends before the last page of its stack");
  if (pages.all.size() > 1 || room < count) return false;
  if (count > max_stack_pages) throw BadImage(ProblemKind::too_large, "a stack may have at most 16,777,216 pages");
  return true;
}

}  // namespace

TiffStack find_stack(const ImageFile& file, const TiffReader& tiff, const TiffLayout& first, const TiffPages& pages) {
  const std::string_view description = text_field(tiff, TIFFTAG_IMAGEDESCRIPTION).value_or("");
  auto described = describe_ome(description, file.name(), first.info, pages);
  if (!described) {
    described = describe_imagej(description, tiff);
    if (!described) described = describe_tifffile(description, first.info);
    if (described && !locate_pages(*described, pages, room_for_pages(file, tiff, first))) {
      if (described->stack.is_microscopy && pages.all.size() == 1)
        return {.is_microscopy = true, .notes = {Note::images_missing}};
      described.reset();
    }
  }
  const bool is_described = described.has_value();
  if (!described)
    described = DescribedPages{{{'?', pages.full.size()}}, false, {.order = {}, .directories = pages.full}};

  const std::string& option = file.options().axes;
  const bool has_pages = page_count(described->axes) > 1;
  TiffStack first_page{.samples = described->stack.samples};
  if (!described->is_named && option == first_page_axes) return first_page;
  first_page.notes = {Note::more_pages};
  if (!described->is_named && (pages.has_unlike_pages || pages.is_cut_short)) return first_page;
  if (!described->is_named && has_pages && option.empty()) {
    AmbiguousInput question = ask_about_pages(described->axes, is_described, first.info, file.options());
    question.may_pass = !file.may_be_labels();
    file.doubt(std::move(question));
    if (!file.may_be_labels()) return first_page;
  }
  if (has_pages && !option.empty() && !follow_axes(*described, file, first.info) && !described->is_named)
    throw axes_do_not_fit(described->axes, option, first.info);
  return arranged(std::move(*described));
}

}  // namespace pixstat::inline formats
