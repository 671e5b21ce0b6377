#include "client/document_source.hpp"
#include "client/front_end.hpp"
#include "client/table.hpp"
#include "core/base/atomic_file.hpp"
#include "pixstat/document.hpp"
#include "server/web/report.hpp"
#include "server/web/report_thumbnails.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view report_help =
    R"(Writes a document as one web page, which opens with no server and no network.

Usage:
  pixstat report DOC -o FILE.html
  pixstat report DOC --table

Example:
  pixstat data --histogram --audit --group-by 1 -o stats.json
  pixstat report stats.json -o report.html

The page has a chooser for the input and the split, where there are several.
It holds none of the dataset's images. After --audit, --thumbnails adds those of the outliers and the duplicates.
)";

}  // namespace

int report_command() {
  std::optional<std::string> output;
  bool as_table = false;
  bool with_thumbnails = false;
  bool no_thumbnails = false;
  std::optional<std::string> input;
  std::optional<std::string> split;
  ReportThumbnails thumbnails{[](const std::string& name) { return Source{name, name}; }};
  const auto operands = front_end().parse(
      report_help, {{"output", "FILE", "write the page to FILE", store(output), 'o'},
                    {"input", "NAME", "open with this input or series", store(input)},
                    {"split", "NAMES", "open with this split, several with commas, or all", store(split)},
                    {"thumbnails", "", "embed small copies of the images that the audit names", store(with_thumbnails)},
                    {"no-thumbnails", "", "embed no images (default), even with --thumbnails", store(no_thumbnails)},
                    {"source", "SOURCE", "where the dataset is now, for --thumbnails", store(thumbnails.source)},
                    {"table", "", "print the table that the scan printed instead", store(as_table)}});
  if (!operands) return 0;
  if (operands->size() != 1 || output.has_value() == as_table)
    throw Error(Failure::usage, "usage: pixstat report DOC -o FILE.html");
  if (output && output != "-") check_output(*output, *operands);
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
