#include "client/watch_table.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/columns.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline client {
namespace {

constexpr size_t max_shown_files = 3;

std::string text_or_dash(const Json& text) {
  return text.is_string() ? printable(text.get<std::string>()) : "-";
}

/// In the largest unit that gives a whole number.
std::string interval_text(int64_t seconds) {
  for (const auto& [size, unit] : {std::pair(86'400, 'd'), {3600, 'h'}, {60, 'm'}}) {
    if (seconds % size == 0) return fmt::format("{}{}", seconds / size, unit);
  }
  return fmt::format("{}s", seconds);
}

/// "2026-01-31 09:30:00 UTC".
std::string time_text(const Json& time) {
  const std::string text = text_or_dash(time);
  return text.size() < 19 ? text : fmt::format("{} {} UTC", text.substr(0, 10), text.substr(11, 8));
}

std::string sources_of(const Json& watch) {
  const std::vector<std::string> sources = watch.at("sources");
  return printable(sources.empty() ? watch.at("options").value("list", "") : list_of(sources, 3));
}

void add_verdict(const char* part, const Json& verdict, Rows& rows) {
  const auto number = [](const Json& value, const char* format) {
    return value.is_number() ? fmt::format(fmt::runtime(format), value.get<double>()) : "-";
  };
  for (size_t i = 0; i < verdict.at("channels").size(); ++i) {
    const std::string input = verdict.contains("inputs") ? " of " + text_or_dash(verdict["inputs"].at(i)) : "";
    const std::string images = count_of(verdict.at("images").at(1), "image");
    rows.push_back({i == 0 ? fmt::format("{} ({})", part, images) : "", text_or_dash(verdict["channels"][i]) + input,
                    number(verdict.at("shift").at(i), "{:+.4f}"), number(verdict.at("std_ratio").at(i), "{:.4f}")});
  }
}

std::string remark_on_new_files(const Json& verdict) {
  if (verdict.is_null()) return "";
  if (verdict.value("undecided", false))
    return "The new files exceed a limit, but they are too few to show a real change. They will be checked again.\n";
  if (verdict.at("ok") == true) return "";
  std::vector<std::string> files = verdict.at("files");
  const uint64_t earlier = verdict.value("failed_batches", 1U) - 1;
  files.resize(std::min(files.size(), max_shown_files));
  return printable(fmt::format("The new files include {}.", list_of(files))) +
         "\nRemove them, or add --accept if they belong to the dataset.\n" +
         (earlier > 0 ? fmt::format("The new files of {} before this one also exceed a limit, and are shown next.\n",
                                    count_of(earlier, "check"))
                      : "");
}

}  // namespace

std::string render_watch(const Json& watch) {
  const std::string name = text_or_dash(watch.at("name"));
  std::string text =
      fmt::format("{} watches {} every {}.\n", name, sources_of(watch), interval_text(watch.at("interval")));
  if (watch.at("checked").is_null()) return text + "Its first check has not ended yet.\n";
  text += fmt::format("Checked at {}: {}.\n", time_text(watch["checked"]), text_or_dash(watch.at("status")));
  if (watch.at("whole").is_null() || watch.contains("error")) return text;
  text += fmt::format("The dataset is saved as {}@{}, and the baseline is {}.\n\n", name,
                      text_or_dash(watch.at("version")), text_or_dash(watch.at("baseline")));
  Rows rows{{"part", "channel", "shift (stds)", "std ratio"}};
  add_verdict("whole", watch["whole"], rows);
  if (!watch.at("new").is_null()) add_verdict("new", watch["new"], rows);
  const std::string remark = remark_on_new_files(watch["new"]);
  return text + in_columns(rows, 2) + (remark.empty() ? "" : '\n' + remark);
}

std::string render_watches(const Json& list) {
  if (list.at("watches").empty()) return "The server has no watch.\n";
  Rows rows{{"name", "dataset", "status", "version", "checked", "every"}};
  for (const Json& watch : list["watches"]) {
    rows.push_back({text_or_dash(watch.at("name")), sources_of(watch), text_or_dash(watch.at("status")),
                    text_or_dash(watch.at("version")), time_text(watch.at("checked")),
                    interval_text(watch.at("interval"))});
  }
  return in_columns(rows, 5);
}

}  // namespace pixstat::inline client
