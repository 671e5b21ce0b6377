#include "client/help.hpp"

#include <fmt/ranges.h>

#include <map>
#include <utility>

#include "core/base/text.hpp"
#include "core/options/scan_command.hpp"

namespace pixstat::inline client {
namespace {

constexpr size_t help_columns = 100;
/// A command with no more flags has them in one list.
constexpr size_t max_ungrouped_flags = 8;

constexpr std::string_view source_meaning =
    R"(  SOURCE   A dataset: a folder, or a file such as an image, a video, an archive or an array, as in
           data/train or train.tar. It may also be s3://BUCKET/PREFIX, a file at https://HOST/PATH,
           or hf://datasets/OWNER/NAME.)";
constexpr std::string_view document_meaning =
    R"(  DOC      A document: the JSON file with the result of a scan, such as the stats.json that
           "pixstat data -o stats.json" writes. It may also be the URL of a result that a pixstat
           server has saved, or - for standard input.)";
constexpr std::string_view release_meaning =
    R"(  RELEASE  A trained model as you publish it: a file such as model.onnx or model.safetensors, or a
           folder with the model and its config files, such as a Hugging Face model's.)";

std::string_view heading_of(OptionGroup group) {
  switch (group) {
    case OptionGroup::common:
      return "Common options";
    case OptionGroup::given_numbers:
      return "Numbers that you give yourself";
    case OptionGroup::actions:
      return "Actions";
    case OptionGroup::choice:
      return "Which part of the dataset to use";
    case OptionGroup::files:
      return "Which files to read";
    case OptionGroup::reading:
      return "How to read the files";
    case OptionGroup::values:
      return "Pixel values";
    case OptionGroup::preprocessing:
      return "More preprocessing";
    case OptionGroup::results:
      return "More results";
    case OptionGroup::checks:
      return "Checks that give exit code 1";
    case OptionGroup::speed:
      return "Large datasets and speed";
    case OptionGroup::server:
      return "Using a server";
    case OptionGroup::limits:
      return "Limits";
    case OptionGroup::other:
      break;
  }
  return "Other options";
}

struct FlagGroup {
  std::string_view heading;
  std::vector<Flag> flags;
};

std::vector<FlagGroup> in_groups(const std::vector<Flag>& flags) {
  if (flags.size() <= max_ungrouped_flags) return {{"Options", flags}};
  std::map<OptionGroup, std::vector<Flag>> by_group;
  for (const Flag& flag : flags) by_group[flag.group].push_back(flag);
  std::vector<FlagGroup> groups;
  groups.reserve(by_group.size());
  for (auto& [group, members] : by_group) groups.push_back({heading_of(group), std::move(members)});
  return groups;
}

std::string with_meanings(std::string_view own_help) {
  return fmt::format(fmt::runtime(own_help), fmt::arg("SOURCE", source_meaning), fmt::arg("DOC", document_meaning),
                     fmt::arg("RELEASE", release_meaning));
}

std::string flag_lines(const Flag& flag) {
  const std::string letter = flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "";
  std::string line = fmt::format("  {:<23} ", fmt::format("{}--{} {}", letter, flag.name, flag.value_name));
  const std::string indent(line.size(), ' ');
  const std::string help = with_flags(std::string(flag.help));
  std::string lines;
  for (const std::string_view word : split(help, ' ')) {
    if (line.size() + 1 + word.size() > help_columns) lines += std::exchange(line, indent) + '\n';
    line.append(" ").append(word);
  }
  return lines + line + '\n';
}

}  // namespace

std::string help_text(std::string_view own_help, const std::vector<Flag>& flags) {
  std::string text = with_meanings(own_help);
  for (const FlagGroup& group : in_groups(flags)) {
    text += fmt::format("\n{}:\n", group.heading);
    for (const Flag& flag : group.flags) text += flag_lines(flag);
  }
  return text;
}

std::string help_rows(std::string_view command, std::string_view own_help, const std::vector<Flag>& flags) {
  std::string rows;
  const std::string text = with_meanings(own_help);
  for (const std::string_view line : split(text, '\n')) rows += fmt::format("{}\t\t\t\t\t{}\n", command, line);
  for (const FlagGroup& group : in_groups(flags)) {
    rows += fmt::format("{}\t\t\t\t\t{}:\n", command, group.heading);
    for (const Flag& flag : group.flags) {
      rows += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\n", command, flag.name,
                          std::string(flag.letter != 0 ? 1 : 0, flag.letter), flag.value_name,
                          fmt::join(flag.choices, " "), with_flags(std::string(flag.help)));
    }
  }
  return rows;
}

}  // namespace pixstat::inline client
