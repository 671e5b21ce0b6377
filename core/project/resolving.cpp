#include "core/project/resolving.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/dataset/source.hpp"
#include "core/dataset/unread_project.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/location.hpp"
#include "core/options/preprocessing.hpp"
#include "core/project/finding.hpp"
#include "core/project/project_file.hpp"
#include "core/project/yaml_tree.hpp"

namespace pixstat::inline project {
namespace {

using Origin = FoundProject::Origin;

/// A flag, and another option of the file that it puts out of force.
constexpr auto displaced_options = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"list", "list_column"},
    {"mask", "foreground"},
    {"foreground", "mask"},
    {"axes", "channels_first"},
    {"channels_first", "axes"},
    {"shard", "sample"},
    {"sample", "shard"},
    {"letterbox", "resize"},
    {"letterbox", "crop"},
    {"resize", "letterbox"},
    {"crop", "letterbox"},
});

constexpr std::array<std::string_view, 6> narrowing_options{"include", "exclude", "exclude_from",
                                                            "list",    "key",     "where"};

/// An option that names a file or a folder.
struct PathOption {
  std::string_view name;
  /// Null if the option's own value is the location.
  std::string ScanRequest::*location;
};

constexpr std::array path_options{
    PathOption{"list", &ScanRequest::list_location}, PathOption{"mask", &ScanRequest::mask_location},
    PathOption{"exclude_from", &ScanRequest::exclude_from_location}, PathOption{"cache", nullptr}};

class Resolver {
 public:
  /// Both must outlive it.
  Resolver(const ScanRequest& request, const FoundProject& found)
      : request_(request), found_(found), flags_(options_to_json(request.options, OptionScope::process)) {}

  ScanRequest resolved() const {
    ProjectFile file = parse_project_file(found_.text, found_.label, folder_of(found_.path));
    ScanRequest request = request_;
    request.options.project = found_.text;
    request.options.config = found_.path;
    for (const Setting& setting : file.settings) {
      check_scope(setting);
      const auto* const path = std::ranges::find(path_options, setting.spec->name, &PathOption::name);
      if (path == path_options.end()) {
        apply(setting, request.options);
      } else if (holds(setting)) {
        apply_path(setting, *path, request);
      }
    }
    if (request.options.layout == LayoutMode::files) {
      file.project.roles.clear();
      file.input_settings.clear();
    }
    for (const auto& [input, settings] : file.input_settings) {
      Options& own = file.project.input_options[input] = request.options;
      own.project.clear();  // A thousand inputs need no thousand copies.
      apply_own(settings, own);
    }
    drop_displaced_fill(request.options.preprocessing, file.project);
    const auto is_flag = [&](std::string_view name) { return flags_.contains(name); };
    file.project.is_narrowed = request.options.shard || std::ranges::any_of(narrowing_options, is_flag);
    request.project = std::make_shared<Project>(std::move(file.project));
    return request;
  }

 private:
  Error refusal(const Setting& setting, std::string_view fault, Failure failure) const {
    return fault_at(found_.label, setting.line, without_secrets(std::string(fault)), failure);
  }

  void check_scope(const Setting& setting) const {
    const OptionSpec& spec = *setting.spec;
    if (found_.origin == Origin::dataset && (spec.scope != OptionScope::document || spec.name == "shard")) {
      throw refusal(setting,
                    fmt::format("a file that comes with a dataset sets only options that select and count, not {}; "
                                "name the file with the option config if you trust it",
                                spec.name),
                    Failure::forbidden);
    }
    if (spec.scope == OptionScope::process && request_.roots.is_set())
      throw refusal(setting, fmt::format("{} is the server's to set", spec.name), Failure::forbidden);
  }

  /// Exclusions add up, since advice adds to them.
  bool holds(const Setting& setting) const {
    const std::string_view name = setting.spec->name;
    const auto displaces = [&](const auto& pair) { return pair.second == name && flags_.contains(pair.first); };
    return takes_option(request_.command, *setting.spec) && (name == "exclude" || !flags_.contains(name)) &&
           std::ranges::none_of(displaced_options, displaces);
  }

  void apply(const Setting& setting, Options& options) const {
    if (!holds(setting)) return;
    for (const std::string& value : setting.values) set_option(options, *setting.spec, value, setting.spec->name);
  }

  /// An input's own letterbox replaces the resize and the crop of all inputs, and the other way round.
  void apply_own(const std::vector<Setting>& settings, Options& own) const {
    for (const Setting& setting : settings) {
      if (!holds(setting)) continue;
      if (setting.spec->name == "letterbox") own.preprocessing.resize = own.preprocessing.crop = std::nullopt;
      if (is_among(setting.spec->name, "resize crop")) own.preprocessing.letterbox.reset();
    }
    for (const Setting& setting : settings) apply(setting, own);
  }

  /// Where flags have replaced the steps that the file's fill was for, it goes with them.
  void drop_displaced_fill(Preprocessing& shared, Project& project) const {
    if (flags_.contains("fill") || (!flags_.contains("resize") && !flags_.contains("crop"))) return;
    if (!may_pad(shared)) shared.fill.reset();
    for (auto& [input, own] : project.input_options) {
      if (!may_pad(own.preprocessing)) own.preprocessing.fill.reset();
    }
  }

  void apply_path(const Setting& setting, const PathOption& option, ScanRequest& request) const {
    const std::string& path = setting.values.front();
    const bool is_trusted = found_.origin == Origin::config;
    if (!found_.home) {
      throw refusal(
          setting,
          fmt::format("{} is not looked for in an archive, a stream or several sources; give it with the option {}",
                      path, option.name),
          Failure::data);
    }
    Source place = place_in(*found_.home, path);
    if (is_trusted ? is_absolute(path) && request.roots.is_set() : leaves_home(path, place)) {
      throw refusal(setting,
                    fmt::format("{} points outside the {}; give it with the option {} if you trust it", path,
                                is_trusted ? "file's folder" : "source", option.name),
                    Failure::forbidden);
    }
    place.location = normal_location(place.location);
    set_option(request.options, *setting.spec, option.location != nullptr ? place.label : place.location, option.name);
    if (option.location != nullptr) request.*option.location = place.location;
    if (option.name == "list") request.confines_list = !is_trusted;
  }

  bool leaves_home(const std::string& path, const Source& place) const try {
    if (may_leave_folder(path)) return true;
    if (!is_address(place.location))
      AllowedRoots({canonical_location(found_.home.value().location)}).check(place.location, place.label);
    return false;
  } catch (const Error&) {
    return true;
  }

  const ScanRequest& request_;
  const FoundProject& found_;
  Json flags_;
};

/// The request to try next, if the source is an archive and its project file was missed.
std::optional<ScanRequest> second_try(const ScanRequest& request, const Error& error, const std::stop_token& stop) {
  if (error.failure() != Failure::data && error.failure() != Failure::usage) return std::nullopt;
  if (!seeks_project(request) || request.sources.size() != 1 || is_stream(request.sources[0])) return std::nullopt;
  const bool was_met = is_unread_project(error);
  if (!was_met && !is_archive_name(request.sources[0].location)) return std::nullopt;
  // Another error may be one that the file would have avoided, but is not worth reading a huge archive for.
  const uint64_t max_bytes = was_met ? UINT64_MAX : limits::bytes_after_blocker;
  if (const auto found = find_project_in_archive(request, Storage(request, stop), max_bytes))
    return Resolver(request, *found).resolved();
  if (!was_met) return std::nullopt;
  ScanRequest settled = request;
  settled.project = std::make_shared<Project>();
  return settled;
}

}  // namespace

ScanRequest with_located_addresses(ScanRequest request) {
  AddressLabels labels;
  for (Source& source : request.sources) {
    if (source.label == source.location && !source.pipe)
      source = {labels.of(source.label), source_at(source.label).location};
  }
  const auto locate = [](std::string& path, std::string& location) {
    if (!location.empty() || !is_address(path)) return;
    Source place = source_at(path);
    path = std::move(place.label);
    location = std::move(place.location);
  };
  Options& options = request.options;
  locate(options.list, request.list_location);
  locate(options.mask, request.mask_location);
  locate(options.exclude_from, request.exclude_from_location);
  if (options.project.empty()) locate(options.config, request.config_location);
  return request;
}

void check_preprocessing(const ScanRequest& request) {
  const Preprocessing& shared = request.options.preprocessing;
  bool an_input_pads = false;
  if (request.project) {
    for (const auto& [input, own] : request.project->input_options) {
      check_steps(own.preprocessing, /*is_for_others=*/own.preprocessing.fill == shared.fill);
      an_input_pads = an_input_pads || may_pad(own.preprocessing);
    }
  }
  check_steps(shared, an_input_pads);
}

ScanRequest under_project(const ScanRequest& request, const std::stop_token& stop) {
  ScanRequest resolved = request;
  const bool names_file = !request.options.config.empty() && request.options.project.empty();
  blame_option(names_file ? "config" : "", [&] {
    const auto found = request.project ? std::nullopt : find_project(request, Storage(request, stop));
    if (found) resolved = Resolver(request, *found).resolved();
  });
  return resolved;
}

void with_project(const ScanRequest& request, const std::stop_token& stop,
                  const std::function<void(const ScanRequest&)>& work) {
  ScanRequest first = with_located_addresses(request);
  first.storage = std::make_shared<Storage>(request, stop);  // Or the look for its file would cost a second login.
  first = under_project(first, stop);
  try {
    work(first);
  } catch (const Error& error) {
    const std::optional<ScanRequest> second = second_try(first, error, stop);
    if (!second) throw;
    work(*second);
  }
}

}  // namespace pixstat::inline project
