#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>

#include "client/columns.hpp"
#include "client/front_end.hpp"
#include "client/local_scan.hpp"
#include "client/output_name.hpp"
#include "client/scan_request.hpp"
#include "client/terminal.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/manifest/cleaning.hpp"
#include "core/manifest/writing.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view clean_help = R"(Writes the list of the images to train on. It never changes the dataset.
It lists the training split if there is one, and keeps or drops the files of one sample together.

Usage:
  pixstat clean SOURCE -o FILE [OPTIONS]

Arguments:
{SOURCE}

Examples:
  pixstat clean data -o keep.txt --dropped dropped.csv
  pixstat clean data -o val.txt --split val --keep near --drop gray
  pixstat data --list keep.txt

Reasons to drop an image:
  damaged    the file fails in a scan
  blank      each of its channels has only one value
  small      a side is shorter than --min-side
  gray       it is gray and the other images are in colour; only with --drop gray
  leaked     it is a training image, and a validation or test image is the same or looks the same
  duplicate  a kept image of its split has the same bytes or pixels
  near       a kept image of its split looks the same
)";

/// In the order of Flaw.
constexpr std::array<std::string_view, flaw_names.size()> flaw_labels{
    "damaged", "blank", "too small", "gray", "leaked into another split", "duplicate", "near duplicate"};

template <class Enum>
Enum choice_named(std::string_view noun, std::string_view name, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Error(Failure::usage, no_such(noun, name, {names.begin(), names.end()}));
  return static_cast<Enum>(found - names.begin());
}

std::vector<Flag> flags_for(CleaningRules& rules) {
  const auto tolerate = [&rules](bool does) {
    return [&rules, does](const std::string& text) {
      for (const std::string_view name : split(text, ',')) {
        const Flaw flaw = choice_named<Flaw>("reason", trimmed(name), flaw_names);
        does ? void(rules.tolerated.insert(flaw)) : void(rules.tolerated.erase(flaw));
      }
    };
  };
  const auto set_min_side = [&rules](const std::string& text) {
    const auto side = parse_number<uint32_t>(text);
    if (!side)
      throw Error(Failure::usage, fmt::format("--min-side takes a number of pixels, not '{}'", printable(text)));
    rules.min_side = *side;
  };
  return {repeatable(with_choices(
              flaw_names,
              {"keep", "REASON", "keep the images that would be dropped for this reason; repeatable", tolerate(true)})),
          repeatable(with_choices(
              flaw_names,
              {"drop", "REASON", "also drop images for this reason, such as gray; repeatable", tolerate(false)})),
          {"min-side", "N", "drop the images with a side of fewer than N pixels (default: 8)", set_min_side}};
}

/// As --list reads it back.
std::string list_line(const std::string& path, bool is_csv) {
  if (is_csv) return path_field(path);
  if (path.find_first_of("\r\n") != std::string::npos)
    throw Error(Failure::data, printable(path) + " has a line break in its name; give -o a name that ends in .csv");
  if (trimmed(path).size() != path.size()) return path_field(path);
  return std::string_view("#\"[{").find(path.front()) != std::string_view::npos ? "./" + path : path;
}

void write_list(const std::vector<std::string>& paths, const std::string& file) {
  const bool is_csv = has_extension(file, ".csv");
  std::string text = is_csv ? "path\n" : "";
  for (const std::string& path : paths) text.append(list_line(path, is_csv)).push_back('\n');
  file == "-" ? front_end().print(text) : write_output(file, as_bytes(text));
}

void write_dropped(const Cleaning& cleaning, const std::string& file) {
  std::string text = "path,reason,copy_of,detail\n";
  for (const auto& images : cleaning.dropped) {
    for (const DroppedImage& image : images) {
      text += fmt::format("{},{},{},{}\n", path_field(image.path), flaw_names.at(static_cast<size_t>(image.flaw)),
                          image.copy_of.empty() ? "" : path_field(image.copy_of), text_field(image.detail));
    }
  }
  write_output(file, as_bytes(text));
}

/// The first few of each flaw, and more of the damaged ones, which may be worth fetching again.
std::string name_dropped(const Cleaning& cleaning) {
  std::string lines;
  size_t unnamed = 0;
  for (size_t i = 0; i < flaw_names.size(); ++i) {
    const auto& images = cleaning.dropped.at(i);
    const size_t named = std::min<size_t>(images.size(), static_cast<Flaw>(i) == Flaw::damaged ? 20 : 3);
    unnamed += images.size() - named;
    for (const DroppedImage& image : std::span(images).first(named)) {
      const std::string why = image.copy_of.empty() ? image.detail : "a copy of " + image.copy_of;
      lines += printable(fmt::format("{:<11}{}{}", flaw_names.at(i), image.path, why.empty() ? "" : " (" + why + ")"));
      lines += '\n';
    }
  }
  if (unnamed > 0) lines += fmt::format("and {} more; --dropped FILE.csv names them all\n", with_commas(unnamed));
  return lines.empty() ? lines : lines + '\n';
}

std::string render_cleaning(const Cleaning& cleaning, const CleaningRules& rules) {
  Rows rows{{"dropped as", "images"}};
  uint64_t all = cleaning.kept.size();
  for (size_t i = 0; i < flaw_labels.size(); ++i) {
    all += cleaning.dropped.at(i).size();
    if (!rules.tolerated.contains(static_cast<Flaw>(i)))
      rows.push_back({std::string(flaw_labels.at(i)), with_commas(cleaning.dropped.at(i).size())});
  }
  return fmt::format("{}{}\nKept {} of {}.\n", name_dropped(cleaning), in_columns(rows),
                     with_commas(cleaning.kept.size()), count_of(all, "image"));
}

std::string write_cleaning(const Cleaning& cleaning, const std::vector<std::string>& warnings) {
  constexpr size_t max_named_of_each = 1000;
  const auto unless_empty = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json counts;
  Json named = Json::array();
  for (size_t i = 0; i < flaw_names.size(); ++i) {
    const auto& images = cleaning.dropped.at(i);
    counts[flaw_names.at(i)] = images.size();
    for (const DroppedImage& image : std::span(images).first(std::min(images.size(), max_named_of_each))) {
      named.push_back({{"path", image.path},
                       {"reason", flaw_names.at(i)},
                       {"copy_of", unless_empty(image.copy_of)},
                       {"detail", unless_empty(image.detail)}});
    }
  }
  return json_text({{"kept", cleaning.kept.size()},
                    {"dropped", std::move(counts)},
                    {"dropped_images", std::move(named)},
                    {"warnings", warnings}});
}

std::vector<std::string> cleaning_warnings(const Cleaning& cleaning, const Options& options) {
  std::vector<std::string> warnings;
  if (cleaning.held_out > 0 && options.split.empty()) {
    warnings.push_back(fmt::format(
        "the list also has {} of the validation and test splits; for the training images alone, add --split train",
        count_of(cleaning.held_out, "image")));
  }
  if (cleaning.sets_across_classes > 0) {
    warnings.push_back(fmt::format(
        "found {} of duplicates across classes, so a kept image may have the wrong label; --audit names them",
        count_of(cleaning.sets_across_classes, "set")));
  }
  return warnings;
}

/// The list has made the selection, and the other options still say how its files are read.
std::string next_step(const std::string& source, const Options& options, const std::string& list) {
  Options reading = select_options(options, [](const OptionSpec& spec) { return !spec.traits.names_files; });
  reading.config = options.config;
  reading.list = list;
  reading.list_column = reading.split = reading.input = "";
  if (options.list.empty()) reading.where = options.where;  // It may choose an array's levels.
  return fmt::format("For their numbers: {}\n", command_for({source}, reading).text());
}

/// A scan refuses a dataset that is mostly damaged, which can still be cleaned.
Cleaning clean_by_scan(ScanRequest request, const CleaningRules& rules, bool is_quiet) {
  std::optional<Manifest> found;
  request.command = "clean";
  request.options.manifest = true;
  request.on_manifest = [&](const Manifest& manifest) { found = manifest.with_duplicates(); };
  std::map<std::string, std::string> addresses;
  request.on_address = [&](const std::string& path, const std::string& address) { addresses[path] = address; };
  std::exception_ptr refusal;
  try {
    for (const Warning& warning : scan_locally(std::move(request), is_quiet).warnings) {
      if (!is_quiet && warning.kind != splits_kind && warning.kind != inputs_kind) front_end().warn(warning);
    }
  } catch (const Error& error) {
    if (!found || error.failure() == Failure::usage) throw;
    refusal = std::current_exception();
  }
  Cleaning cleaning = clean(found.value(), rules);
  if (refusal && cleaning.kept.empty()) std::rethrow_exception(refusal);
  // Without its query, an address could not be read back.
  for (std::string& path : cleaning.kept) {
    if (const auto whole = addresses.find(path); whole != addresses.end()) path = whole->second;
  }
  return cleaning;
}

}  // namespace

int clean_command() {
  CleaningRules rules;
  Options options;
  std::optional<std::string> output;
  std::optional<std::string> dropped;
  bool json = false;
  bool quiet = false;
  std::vector<Flag> flags = flags_for(rules);
  flags.insert(flags.begin(),
               {{"output", "FILE", "write the list to FILE, as plain text or as .csv", store(output), 'o'},
                {"dropped", "FILE", "write each dropped image and its reason to FILE, as CSV", store(dropped)}});
  flags.push_back({"json", "", "print the counts and the first dropped images as JSON", store(json)});
  flags.push_back({"quiet", "", "show no progress and no warnings", store(quiet), 'q'});
  add_scan_flags("clean", options, flags);
  const auto sources = front_end().parse(clean_help, flags);
  if (!sources) return 0;
  if (sources->size() > 1 || (sources->empty() && options.list.empty()) || !output || (json && output == "-"))
    refuse_operands("usage: pixstat clean SOURCE -o FILE; to scan a source named clean, write ./clean", *sources, 1,
                    output || sources->empty() || !has_extension(sources->back(), ".txt .csv") ? "" : "-o");
  expect_sources(*sources);
  const std::string source = sources->empty() ? "" : sources->front();
  if (output != "-") check_output(*output, {source, options.list, options.exclude_from});
  check_output_name(*output, "a list of paths", ".txt .csv");
  if (dropped) {
    if (dropped == "-" || std::filesystem::weakly_canonical(std::filesystem::absolute(*dropped)) ==
                              std::filesystem::weakly_canonical(std::filesystem::absolute(*output)))
      throw Error(Failure::usage, "--dropped needs a file of its own");
    check_output(*dropped, {source, options.list, options.exclude_from});
    check_output_name(*dropped, "CSV", ".csv .txt");
  }

  const Cleaning cleaning = clean_by_scan(request_for(*sources, options), rules, quiet);
  write_list(cleaning.kept, *output);
  if (dropped) write_dropped(cleaning, *dropped);
  const std::vector<std::string> warnings = cleaning_warnings(cleaning, options);
  if (!quiet) front_end().warn("cleaning", warnings);
  if (json) {
    front_end().print_json(write_cleaning(cleaning, warnings));
  } else if (output == "-") {
    print_remark(render_cleaning(cleaning, rules));
  } else {
    front_end().print(render_cleaning(cleaning, rules) + (source.empty() ? "" : next_step(source, options, *output)));
  }
  return 0;
}

}  // namespace pixstat::inline client
