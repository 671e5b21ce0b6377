#include "core/document/results.hpp"

#include <fmt/format.h>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/conventions/splits.hpp"
#include "core/document/audit.hpp"
#include "core/document/choice.hpp"
#include "core/document/distribution.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/state.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline document {
namespace {

Json write_matrix(const Matrix& rows) {
  return column(rows, [](const auto& row) { return column(row, or_null); });
}

Json write_groups(const Document& document) {
  Json json = Json::object();
  for (const Group& group : groups_of(document)) {
    Json images{{"used", group.images}};
    if (group.frames > 0) images["frames"] = group.frames;
    append_key(json, group.name,
               {{"mean", column_of(group.channels, &Channel::mean)},
                {"std", column_of(group.channels, &Channel::std)},
                {"count", column(group.channels, &Channel::count)},
                {"images", std::move(images)}});
  }
  return json;
}

Json write_quantiles(const Document& document) {
  Json json{{"q", document.options.quantiles}, {"values", write_matrix(quantiles_of(document))}};
  std::vector<double> errors;
  for (size_t i = 0; i < document.channels.size(); ++i) errors.push_back(Distribution(document, i).error());
  if (std::ranges::max(errors) > 0) json["error"] = errors;
  return json;
}

Json write_histogram(const Document& document) {
  std::vector<Distribution::Bins> channels;
  for (size_t i = 0; i < document.channels.size(); ++i) channels.push_back(Distribution(document, i).bins());
  return {{"start", column(channels, &Distribution::Bins::start)},
          {"width", column(channels, &Distribution::Bins::width)},
          {"counts", column(channels, &Distribution::Bins::counts)}};
}

Json clipped_json(const Audit& audit) {
  return {{"low", column(audit.clipped_low, or_null)}, {"high", column(audit.clipped_high, or_null)}};
}

Json write_audit(const Audit& audit) {
  const auto named = [](const Audit::Named& image) { return Json{{"path", image.path}, {"value", image.value}}; };
  const auto size = [](const Audit::Size& of) {
    Json json{{"width", of.width}, {"height", of.height}};
    if (of.depth > 0) json["depth"] = of.depth;
    json["images"] = of.images;
    return json;
  };
  const auto copies = [](const Audit::Copies& set) {
    Json json{{"copies", set.count},
              {"kind", name_of(set.kind)},
              {"across_splits", set.across_splits},
              {"across_classes", set.across_classes},
              {"paths", set.paths}};
    if (set.across_splits) json["splits"] = column(set.splits, text_or_null);
    return json;
  };
  Json kinds;
  for (size_t i = 0; i < sameness_names.size(); ++i) kinds[sameness_names.at(i)] = audit.sets_by_kind.at(i);
  Json sizes{{"q", Audit::shares},
             {"width", column(audit.widths, json_number)},
             {"height", column(audit.heights, json_number)},
             {"aspect_ratio", audit.aspect_ratios},
             {"distinct", audit.distinct_sizes},
             {"common", column(audit.common_sizes, size)},
             {"cells", column(audit.size_cells, size)}};
  if (!audit.depths.empty()) sizes["depth"] = column(audit.depths, json_number);
  return {{"sizes", std::move(sizes)},
          {"darkest", column(audit.darkest, named)},
          {"brightest", column(audit.brightest, named)},
          {"flattest", column(audit.flattest, named)},
          {"unusual", column(audit.unusual, named)},
          {"blank", {{"count", audit.blank_images}, {"paths", audit.first_blank}}},
          {"duplicates",
           {{"sets", audit.duplicate_sets},
            {"surplus", audit.surplus_images},
            {"across_splits", audit.sets_across_splits},
            {"across_classes", audit.sets_across_classes},
            {"kinds", std::move(kinds)},
            {"list", column(audit.duplicates, copies)}}},
          {"clipped", clipped_json(audit)}};
}

}  // namespace

uint64_t frames_of(const Document& document) {
  if (!document.state) return 0;
  if (!document.input.empty()) return KindGroup(document).frames(document.state->counted.totals.kinds);
  uint64_t frames = 0;
  for (const Input& input : document.inputs) frames += input.images.frames;
  return frames;
}

bool has_groups(const Document& document) {
  const auto has_some = [](const auto& entry) {
    return entry.first.assignment.is_counted() && !entry.second.totals.groups.empty();
  };
  return document.options.makes_groups() || (document.state && std::ranges::any_of(*document.state->settled, has_some));
}

std::vector<Group> groups_of(const Document& document) {
  const State& state = *document.state;
  std::vector<Group> groups;
  for (const std::string& input :
       document.input.empty() ? input_names(*state.settled, all_splits) : std::vector{document.input}) {
    const Options options = options_of_input(state, document.options, input);
    const Tally tally = joined(*state.settled, input, all_splits, options);
    const KindGroup kinds(tally.totals.kinds, options);
    for (const auto& [name, totals] : tally.totals.groups) {
      if (kinds.images(totals) > 0)
        groups.push_back({name, kinds.images(totals), kinds.channels(totals), kinds.frames(totals)});
    }
  }
  return groups;
}

bool is_in_one_split(std::string_view group) {
  return split_of_path(std::string(group) + '/').has_value();
}

Document group_document(const Document& document, std::string_view given, std::string_view what) {
  if (!has_groups(document) || !document.state)
    throw Error(Failure::data,
                fmt::format("{} has no groups; scan with the option group_by, for example set to 1", what));
  require_one_input(document);
  const bool is_folder = document.options.group_column.empty();
  std::string name = is_folder ? normal_path(given) : std::string(given);
  if (is_folder && name.ends_with('/')) name.pop_back();
  const Tally all = document::joined(*document.state->settled, document.input, all_splits, document.options);
  const KindGroup kinds(all.totals.kinds, document.options);
  TotalsByKind joined;
  std::vector<std::string> names;
  for (const auto& [own_name, totals] : all.totals.groups) {
    names.push_back(printable(own_name));
    if (name.empty() || !(is_folder ? is_within(own_name, name) : own_name == name)) continue;
    for (const auto& [kind, sums] : totals) {
      if (kinds.has(kind)) joined[kind].merge(sums);
    }
  }
  if (joined.empty()) throw Error(Failure::data, no_such("group", given, names));

  Document group{
      .channels = kinds.channels(joined),
      .scale = kinds.scale(),
      .dtype = kinds.kind().type,
      .used = kinds.images(joined),
      .options = select_options(
          document.options, [](auto& spec) { return spec.effect != Effect::extras && spec.effect != Effect::choice; }),
      .sources = document.sources};
  for (size_t i = 0; i < group.channels.size() && group.channels.size() == document.channels.size(); ++i)
    group.channels[i].name = document.channels.at(i).name;
  for (const auto& [kind, sums] : joined) group.fingerprint += sums.fingerprint;
  for (const Warning& warning : document.warnings) {
    if (warning.kind != splits_kind || !is_in_one_split(name)) group.warnings.push_back(warning);
  }
  return group;
}

Matrix quantiles_of(const Document& document) {
  const std::vector<double>& shares = document.options.quantiles;
  Matrix rows(shares.size());
  for (size_t channel = 0; channel < document.channels.size(); ++channel) {
    const Distribution values(document, channel);
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[i].push_back(values.empty() ? std::nullopt : std::optional(values.quantile(shares[i])));
    }
  }
  return rows;
}

Matrix covariance_of(const Document& document) {
  const KindGroup kinds(document);
  const size_t channels = kinds.kind().channels;
  Comoments joined;
  for (const Kind member : kinds.members()) {
    joined.merge(
        document.state->counted.totals.kinds.at(member).extras.comoments.spread(channels, kinds.factor(member)));
  }
  Matrix rows(channels, Matrix::value_type(channels));
  for (size_t a = 0; a < channels && joined.count > 0; ++a) {
    for (size_t b = 0; b < channels; ++b) {
      rows[a][b] = static_cast<double>(joined.products[Comoments::place(a, b)] / joined.count / kinds.divisor() /
                                       kinds.divisor());
    }
  }
  return rows;
}

Json write_clipped(const Document& document) {
  Audit audit;
  add_clipped(document, audit);
  return clipped_json(audit);
}

void write_results(const Document& document, Json& json) {
  const Options& options = document.options;
  if (options.audit && document.channels.empty()) json["audit"] = write_audit(audit_of(document));
  if (document.channels.empty()) return;
  const double filled = document.state ? KindGroup(document).filled_share(document.state->counted.totals.kinds) : 0;
  if (filled > 0) json["filled_share"] = filled;
  if (has_groups(document)) json["groups"] = write_groups(document);
  if (!options.quantiles.empty()) json["quantiles"] = write_quantiles(document);
  if (options.histogram) json["histogram"] = write_histogram(document);
  if (options.covariance) json["covariance"] = write_matrix(covariance_of(document));
  if (options.audit) json["audit"] = write_audit(audit_of(document));
}

}  // namespace pixstat::inline document
