#include "client/document_source.hpp"
#include "client/front_end.hpp"
#include "client/output_name.hpp"
#include "client/table.hpp"
#include "core/base/atomic_file.hpp"
#include "core/base/path.hpp"
#include "core/fs/location.hpp"
#include "pixstat/document.hpp"
#include "server/web/report.hpp"
#include "server/web/report_thumbnails.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view report_help =
    R"(Writes the result of a scan as one web page, which opens without a server or a network.

Usage:
  pixstat report DOC -o FILE.html
  pixstat report DOC --table

Arguments:
{DOC}
{SOURCE}

Example:
  pixstat data --histogram --audit --group-by 1 -o stats.json
  pixstat report stats.json -o report.html

If there are several inputs or splits, the page lets you choose between them. It holds none of the
dataset's images, unless you add --thumbnails.
)";

constexpr std::string_view page_extensions = ".html .htm";

void check_page_output(const std::string& output, const std::string& document) {
  check_output(output, {document});
  if (begins_as_document(output) && has_extension(document, page_extensions))
    throw swapped_operands(document, output, output, "the result of a scan", front_end().typed);
  check_output_name(output, "a web page", page_extensions);
}

}  // namespace

int report_command() {
  std::optional<std::string> output;
  bool as_table = false;
  bool with_thumbnails = false;
  bool no_thumbnails = false;
  std::optional<std::string> input;
  std::optional<std::string> split;
  ReportThumbnails thumbnails{source_at};
  std::vector<Flag> flags{
      {"output", "FILE", "write the page to FILE", store(output), 'o'},
      {"table", "", "print the table that the scan printed, instead of writing a page", store(as_table)},
      {"thumbnails", "", "add small copies of the outliers and duplicates that a scan with --audit found",
       store(with_thumbnails)}};
  add_flags(OptionGroup::choice,
            {{"input", "NAME", "show this input or series first", store(input)},
             {"split", "NAMES", "show this split first: train, val, test, several with commas, or all", store(split)}},
            flags);
  add_flags(
      OptionGroup::other,
      {{"source", "SOURCE", "with --thumbnails: where the dataset is now, if it has moved", store(thumbnails.source)},
       {"no-thumbnails", "", "add no images (default), even with --thumbnails", store(no_thumbnails)}},
      flags);
  const auto operands = front_end().parse(report_help, flags);
  if (!operands) return 0;
  if (operands->size() != 1 || output.has_value() == as_table)
    refuse_operands(
        "usage: pixstat report DOC -o FILE.html", *operands, 1,
        output || as_table || operands->empty() || !has_extension(operands->back(), page_extensions) ? "" : "-o");
  if (output && output != "-") check_page_output(*output, operands->front());
  front_end().expected = {{operands->front(), Operand::Takes::document}};
  const std::string label = document_label(operands->front());
  std::string document = document_text_at(operands->front());
  if (input || split)
    document = write_document(choose(read_document(document, label), input.value_or(""), split.value_or("")));
  if (!output) {
    front_end().print(render_table(read_document(document, label)));
    return 0;
  }
  const std::string page = write_report(document, label, with_thumbnails && !no_thumbnails ? &thumbnails : nullptr);
  if (!thumbnails.shortfall.empty()) front_end().warn({"thumbnails", thumbnails.shortfall + "; see --source"});
  output == "-" ? front_end().print(page) : write_output(*output, as_bytes(page));
  return 0;
}

}  // namespace pixstat::inline client
