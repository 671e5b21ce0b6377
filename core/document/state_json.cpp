#include "core/document/state_json.hpp"

#include "core/document/image_records.hpp"
#include "core/document/json_fields.hpp"

namespace pixstat {
namespace {

Json write_totals(const KindTotals& totals) {
  const auto of = [&](auto get) { return column(totals.channels, get); };
  using Stats = const ChannelStats&;
  // The infinite min and max of a channel without values are written as null.
  return {{"images", totals.images},
          {"fingerprint", totals.fingerprint.text()},
          {"count", of([](Stats stats) { return stats.moments.count; })},
          {"sum", of([](Stats stats) { return to_hex(stats.moments.sum); })},
          {"m2", of([](Stats stats) { return to_hex(stats.moments.m2); })},
          {"min", of(&ChannelStats::min)},
          {"max", of(&ChannelStats::max)},
          {"image_std_sum", of([](Stats stats) { return to_hex(stats.image_std_sum); })},
          {"image_std_count", of(&ChannelStats::image_std_count)}};
}

void write_details(const Document& document, Kind kind, Json& json) {
  const Options& options = document.options;
  const OptionalStats& details = document.state.kinds.at(kind).details;
  if (options.counts_values()) json["histograms"] = column(details.histograms, &Histogram::text);
  if (options.covariance) {
    json["comoments"] = {{"count", details.comoments.count},
                         {"sums", column(details.comoments.sums, to_hex)},
                         {"products", column(details.comoments.products, to_hex)}};
  }
  if (options.audit) {
    json["clipped_low"] = column(details.clipped, &Clipped::low);
    json["clipped_high"] = column(details.clipped, &Clipped::high);
    json["records"] = encode_records(document.state.images.at(kind));
  }
  if (const auto paths = document.first_paths.find(kind); paths != document.first_paths.end())
    json["first_paths"] = paths->second;
}

Json write_kinds(const TotalsByKind& kinds) {
  Json json = Json::object();
  for (const auto& [kind, totals] : kinds) json[kind.text()] = write_totals(totals);
  return json;
}

Json write_part_set(const PartSet& set) {
  return {{"sources", set.sources},
          {"picks", Json::parse(set.picks)},
          {"shard_count", set.shard_count},
          {"shards", column(set.shards, [](const auto& shard) { return shard.first; })},
          {"fingerprints", column(set.shards, [](const auto& shard) { return shard.second.text(); })}};
}

Real read_real(const Json& json) {
  return known(parse_real(json.get<std::string>()), "number in its state");
}

KindTotals read_totals(const Json& json, size_t channels) {
  KindTotals totals{read_count(json.at("images")), read_fingerprint(json), std::vector<ChannelStats>(channels)};
  for (size_t i = 0; i < channels; ++i) {
    const auto at = [&](const char* key) -> const Json& { return cell(json, key, i, channels); };
    ChannelStats& stats = totals.channels[i];
    stats = {{read_count(at("count")), read_real(at("sum")), read_real(at("m2"))},
             read_value(at("min")).value_or(stats.min),
             read_value(at("max")).value_or(stats.max),
             read_real(at("image_std_sum")),
             read_count(at("image_std_count"))};
    if (stats.moments.m2 < 0 || (stats.moments.count > 0 && stats.min > stats.max)) {
      throw std::invalid_argument("its state is impossible");
    }
  }
  return totals;
}

TotalsByKind read_kinds(const Json& json) {
  TotalsByKind kinds;
  for (const auto& [name, totals] : json.items()) {
    const Kind kind = known(Kind::parse(name), "kind");
    kinds[kind] = read_totals(totals, kind.channels);
  }
  return kinds;
}

Comoments read_comoments(const Json& json, size_t channels) {
  Comoments comoments{read_count(json.at("count"))};
  if (comoments.count == 0) return comoments;
  const size_t pairs = Comoments::place(channels, 0);
  for (size_t i = 0; i < channels; ++i) comoments.sums.push_back(read_real(cell(json, "sums", i, channels)));
  for (size_t i = 0; i < pairs; ++i) comoments.products.push_back(read_real(cell(json, "products", i, pairs)));
  return comoments;
}

Histogram read_histogram(const Json& json, uint64_t values) {
  Histogram histogram = known(Histogram::parse(json.get<std::string>()), "histogram");
  for (const auto& [key, count] : histogram.counts()) values -= count;
  if (values != 0) throw std::invalid_argument("it has a histogram that does not hold its channel's values");
  return histogram;
}

void read_details(const Json& json, Kind kind, Document& document) {
  const Options& options = document.options;
  KindTotals& totals = document.state.kinds.at(kind);
  OptionalStats& details = totals.details;
  for (size_t i = 0; i < kind.channels; ++i) {
    const auto at = [&](const char* key) -> const Json& { return cell(json, key, i, kind.channels); };
    if (options.counts_values()) {
      details.histograms.push_back(read_histogram(at("histograms"), totals.channels[i].moments.count));
    }
    if (options.audit) details.clipped.push_back({read_count(at("clipped_low")), read_count(at("clipped_high"))});
  }
  if (options.covariance) details.comoments = read_comoments(json.at("comoments"), kind.channels);
  if (options.audit) {
    document.state.images[kind] =
        known(decode_records(json.at("records").get_ref<const std::string&>(), totals.images), "list of images");
  }
  if (json.contains("first_paths")) document.first_paths[kind] = json.at("first_paths");
}

PartSet read_part_set(const Json& json) {
  PartSet set{json.at("sources"), json.at("picks").dump(), read_count(json.at("shard_count"))};
  if (set.shard_count == 0 || set.shard_count > limits::shards)
    throw std::invalid_argument("it has a bad number of shards");
  const size_t count = json.at("shards").size();
  for (size_t i = 0; i < count; ++i) {
    const uint64_t index = read_count(cell(json, "shards", i, count));
    if (index >= set.shard_count) throw std::invalid_argument("it has a bad shard");
    set.shards[index] =
        known(Fingerprint::parse(cell(json, "fingerprints", i, count).get<std::string>()), "fingerprint");
  }
  return set;
}

}  // namespace

Json write_state(const Document& document) {
  Json json{{"kinds", write_kinds(document.state.kinds)}};
  for (const auto& [kind, totals] : document.state.kinds) write_details(document, kind, json["kinds"][kind.text()]);
  if (document.options.group_by > 0) json["groups"] = Json::object();
  for (const auto& [name, kinds] : document.state.groups) append_key(json["groups"], name, write_kinds(kinds));
  if (document.listed) json["listed"] = {{"fingerprint", document.listed->text()}};
  if (!document.parts.empty()) json["parts"] = column(document.parts, write_part_set);
  return json;
}

void read_state(const Json& json, Document& document) {
  State& state = document.state;
  state.kinds = read_kinds(json.at("kinds"));
  for (const auto& [kind, totals] : state.kinds) read_details(json.at("kinds").at(kind.text()), kind, document);
  if (document.options.group_by > 0) {
    for (const auto& [name, kinds] : json.at("groups").items()) state.group(name) = read_kinds(kinds);
  }
  if (json.contains("listed")) document.listed = read_fingerprint(json.at("listed"));
  for (const Json& set : json.value("parts", Json::array())) document.parts.push_back(read_part_set(set));
}

}  // namespace pixstat
