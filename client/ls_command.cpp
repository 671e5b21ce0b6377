#include <fmt/format.h>

#include <algorithm>

#include "client/columns.hpp"
#include "client/front_end.hpp"
#include "client/remote.hpp"
#include "client/scan_request.hpp"
#include "core/base/text.hpp"
#include "core/scan/listing_json.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view ls_help = R"(Shows what a dataset holds, and which of its files a scan would count.

Usage:
  pixstat ls SOURCE... [OPTIONS]

Arguments:
{SOURCE}

Examples:
  pixstat ls cityscapes
  pixstat ls plates --channel-pattern '_(dapi|gfp)\.'
  pixstat ls data.zip --json
  pixstat ls --server http://127.0.0.1:8470 data/train

A series is a set of files with similar paths, such as all images or all masks. This command decodes
only a few files of each series, so only a scan finds every damaged file.
)";

std::vector<std::string> series_row(const Series& series, const std::string& whole_source) {
  std::string role(name_of(series.role));
  if (series.role == Role::channel) role += ' ' + printable(series.channel);
  if (!series.is_counted()) role += " (left out)";
  std::vector<std::string> kinds;
  for (const Kind& kind : series.kinds) kinds.push_back(kind.text());
  return {printable(series.name), series.place.empty() ? whole_source : printable(series.place), role,
          kinds.empty() ? "unknown" : list_of(kinds, 3), with_commas(series.images)};
}

/// "time: 10, lat: 12, lon: 20", or the sizes alone.
std::string axes_of(const Variable& variable) {
  std::vector<std::string> axes;
  for (size_t i = 0; i < variable.shape.size(); ++i)
    axes.push_back((i < variable.dimensions.size() ? variable.dimensions[i] + ": " : "") +
                   std::to_string(variable.shape[i]));
  return list_of(axes);
}

/// Empty if there are none.
std::string variable_table(const std::vector<Series>& all) {
  std::vector<Variable> variables;
  for (const Series& series : all) {
    if (!series.variable || series.variable->name.empty()) continue;
    auto own = std::ranges::find(variables, series.variable->name, &Variable::name);
    if (own == variables.end()) own = variables.insert(own, *series.variable);
    for (const std::string& level : series.variable->levels) {
      if (std::ranges::count(own->levels, level) == 0) own->levels.push_back(level);
    }
  }
  Rows rows{{"variable", "shape in one file", "units", "levels"}};
  for (const Variable& variable : variables)
    rows.push_back({printable(variable.name), printable(axes_of(variable)), printable(variable.units),
                    printable(list_of(variable.levels, 13))});
  while (!variables.empty() &&
         std::all_of(rows.begin() + 1, rows.end(), [](auto& row) { return row.back().empty(); })) {
    for (auto& row : rows) row.pop_back();
  }
  return variables.empty() ? "" : '\n' + in_columns(rows, 4);
}

std::string render_listing(const DatasetSummary& listing, const std::string& whole_source) {
  Rows rows{{"series", "files", "role", "kind", "count"}};
  for (const Series& series : listing.series) {
    // Levels are many, and the table of variables has them.
    if (series.role != Role::channel || !series.variable) rows.push_back(series_row(series, whole_source));
  }
  std::string text =
      listing.summary + '\n' + (rows.size() > 1 ? '\n' + in_columns(rows, 4) : "") + variable_table(listing.series);
  const auto is_unread = [](const Series& series) { return series.kinds.empty(); };
  if (std::ranges::any_of(listing.series, is_unread))
    text += "If the kind is unknown, pixstat could not decode the files that it tried. Scan them to see why.\n";
  if (!listing.splits.empty()) text += fmt::format("Splits: {}\n", printable(list_of(listing.splits)));
  return text;
}

}  // namespace

int ls_command() {
  Options options;
  bool json = false;
  std::optional<std::string> server;
  std::vector<Flag> flags{{"json", "", "print JSON instead of the table", store(json)}};
  add_scan_flags("ls", options, flags);
  add_flags(OptionGroup::server,
            {{"server", "URL", "list on this pixstat server; SOURCE is then a path there, such as ROOT/train",
              store(server)}},
            flags);
  const auto sources = front_end().parse(ls_help, flags);
  if (!sources) return 0;
  if (sources->empty() && options.list.empty())
    throw Error(Failure::usage, "name something to list, as in: pixstat ls data");

  if (!server) expect_sources(*sources);
  const ScanRequest request = request_for(*sources, options);
  const std::string response = server ? list_on_server(*server, request) : "";
  const DatasetSummary listing = server ? read_listing(response, "the server's response") : list_dataset(request);
  for (const Warning& warning : listing.warnings) front_end().warn(warning);
  if (const std::optional<Error> refusal = refusal_of_listing(listing, request)) throw Error(*refusal);
  json ? front_end().print_json(server ? response : write_listing(listing))
       : front_end().print(render_listing(listing, listed_place(request)));
  return 0;
}

}  // namespace pixstat::inline client
