#include "core/document/totals_json.hpp"

#include <nlohmann/json.hpp>

#include "core/document/classes_json.hpp"
#include "core/document/image_records.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/packed_text.hpp"
#include "core/document/suspicions_json.hpp"

namespace pixstat::inline document {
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

void write_extras(const Tally& tally, const Options& options, Kind kind, Json& json) {
  const OptionalStats& extras = tally.totals.kinds.at(kind).extras;
  if (std::ranges::any_of(extras.histograms, [](const Histogram& histogram) { return !histogram.wide().empty(); })) {
    json["values"] =
        column(extras.histograms, [](const Histogram& histogram) { return to_packed_text(histogram.compressed()); });
  } else if (options.counts_values()) {
    json["histograms"] = column(extras.histograms, &Histogram::text);
  }
  if (options.covariance) {
    json["comoments"] = {{"count", extras.comoments.count},
                         {"sums", column(extras.comoments.sums, to_hex)},
                         {"products", column(extras.comoments.products, to_hex)}};
  }
  if (options.audit) {
    json["clipped_low"] = column(extras.clipped, &Clipped::low);
    json["clipped_high"] = column(extras.clipped, &Clipped::high);
    const std::vector<ImageRecord>& records = tally.totals.images.at(kind);
    json["records"] = encode_records(records);
    json["hashes"] = encode_hashes(records);
    if (std::ranges::any_of(records, &ImageRecord::slices)) json["depths"] = encode_depths(records);
  }
  if (extras.suspicions != Suspicions()) json["suspicions"] = write_suspicions(extras.suspicions);
  if (const auto paths = tally.paths.find(kind); paths != tally.paths.end() && !paths->second.values().empty())
    json["first_paths"] = paths->second.values();
  if (const auto names = tally.channel_names.find(kind);
      names != tally.channel_names.end() && !names->second.values().empty())
    json["channel_names"] = names->second.values();
}

/// A kind is in its key in full only where that is needed to tell kinds apart.
std::string key_of(Kind kind, const TotalsByKind& kinds) {
  const auto is_alike = [&](const auto& other) { return other.first.plain() == kind.plain(); };
  return (kind.alpha != Alpha::none || std::ranges::count_if(kinds, is_alike) > 1 ? kind : kind.plain()).text();
}

Kind kind_of(const std::string& key, const Json& totals) {
  Kind kind = read_kind(key);
  kind.white = totals.value("white", kind.white);
  kind.physical = totals.value("physical", kind.physical);
  return kind;
}

Json write_kinds(const TotalsByKind& kinds) {
  Json json = Json::object();
  for (const auto& [kind, totals] : kinds) {
    Json& written = json[key_of(kind, kinds)] = write_totals(totals);
    if (kind.white != 0) written["white"] = kind.white;
    if (kind.physical) written["physical"] = true;
    if (totals.frames > 0) written["frames"] = totals.frames;
    if (totals.clips > 0) written["clips"] = totals.clips;
    if (totals.volumes > 0) written.update({{"volumes", totals.volumes}, {"slices", totals.slices}});
    if (totals.chunked_samples > 0) written["chunked_samples"] = totals.chunked_samples;
    if (totals.filled_samples > 0) written["filled_samples"] = totals.filled_samples;
  }
  return json;
}

Real read_real(const Json& json) {
  return known(parse_real(json.get<std::string>()), "number in its state");
}

KindTotals read_totals(const Json& json, size_t channels) {
  KindTotals totals{read_count(json.at("images")), read_fingerprint(json), std::vector<ChannelStats>(channels)};
  for (const auto& [key, count] : {std::pair("frames", &totals.frames),
                                   {"clips", &totals.clips},
                                   {"volumes", &totals.volumes},
                                   {"slices", &totals.slices},
                                   {"chunked_samples", &totals.chunked_samples},
                                   {"filled_samples", &totals.filled_samples}}) {
    if (json.contains(key)) *count = read_count(json.at(key));
  }
  if (totals.filled_samples > totals.chunked_samples) throw std::invalid_argument("its state is impossible");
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
    const Kind kind = kind_of(name, totals);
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

Histogram read_histogram(const Json& json, Kind kind, size_t channel, uint64_t values) {
  const bool is_fine = json.contains("values");
  const std::string text = cell(json, is_fine ? "values" : "histograms", channel, kind.channels);
  Histogram histogram = is_fine
                            ? Histogram::from_compressed(as_text(known(from_packed_text(text), "histogram").bytes()))
                            : known(Histogram::parse(text, kind.type), "histogram");
  for (const auto& [key, count] : histogram.counts()) values -= count;
  if (values != 0) throw std::invalid_argument("it has a histogram that does not hold its channel's values");
  return histogram;
}

std::vector<ImageRecord> read_records(const Json& json, uint64_t count) {
  const auto text = [&](const char* key) -> const std::string& { return json.at(key).get_ref<const std::string&>(); };
  std::vector<ImageRecord> records = known(decode_records(text("records"), count), "list of images");
  if (!decode_hashes(text("hashes"), records)) throw std::invalid_argument("it has an invalid list of hashes");
  if (json.contains("depths") && !decode_depths(text("depths"), records))
    throw std::invalid_argument("it has an invalid list of depths");
  return records;
}

void read_extras(const Json& json, const Options& options, Kind kind, Tally& tally) {
  KindTotals& totals = tally.totals.kinds.at(kind);
  OptionalStats& extras = totals.extras;
  for (size_t i = 0; i < kind.channels; ++i) {
    const auto at = [&](const char* key) -> const Json& { return cell(json, key, i, kind.channels); };
    if (options.counts_values()) {
      extras.histograms.push_back(read_histogram(json, kind, i, totals.channels[i].moments.count));
    }
    if (options.audit) extras.clipped.push_back({read_count(at("clipped_low")), read_count(at("clipped_high"))});
  }
  if (options.covariance) extras.comoments = read_comoments(json.at("comoments"), kind.channels);
  if (options.audit) tally.totals.images[kind] = read_records(json, totals.images);
  if (json.contains("suspicions")) extras.suspicions = read_suspicions(json.at("suspicions"));
  for (const std::string& path : json.value("first_paths", std::vector<std::string>())) tally.paths[kind].offer(path);
  for (const Json& names : json.value("channel_names", Json::array())) tally.channel_names[kind].offer(names);
}

}  // namespace

Json write_sums(const Tally& tally, const Options& options) {
  Json json{{"kinds", write_kinds(tally.totals.kinds)}};
  for (const auto& [kind, totals] : tally.totals.kinds)
    write_extras(tally, options, kind, json["kinds"][key_of(kind, tally.totals.kinds)]);
  if (options.classes) json["classes"] = write_class_counts(tally.classes);
  if (options.makes_groups() || !tally.totals.groups.empty()) json["groups"] = Json::object();
  for (const auto& [name, kinds] : tally.totals.groups) append_key(json["groups"], name, write_kinds(kinds));
  return json;
}

void read_sums(const Json& json, const Options& options, Tally& tally) {
  tally.totals.kinds = read_kinds(json.at("kinds"));
  for (const auto& [name, totals] : json.at("kinds").items())
    read_extras(totals, options, kind_of(name, totals), tally);
  if (options.classes) tally.classes = read_class_counts(json.at("classes"));
  if (!options.makes_groups() && !json.contains("groups")) return;
  for (const auto& [name, kinds] : json.at("groups").items()) tally.totals.group(name) = read_kinds(kinds);
}

}  // namespace pixstat::inline document
