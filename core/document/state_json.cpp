#include "core/document/state_json.hpp"

#include <nlohmann/json.hpp>

#include "core/document/json_fields.hpp"
#include "core/document/migrations.hpp"
#include "core/document/totals_json.hpp"
#include "core/options/advice_json.hpp"

namespace pixstat::inline document {
namespace {

/// For a state, or one of its parts.
void write_origin(const std::vector<std::string>& sources, const auto& scan, uint64_t shard_count, Json& json) {
  if (std::ranges::count(sources, upload_label) > 0) json["upload"] = scan.is_upload;
  if (shard_count > 1) json["sharing"] = scan.sharing;
}

void read_origin(const Json& json, uint64_t shard_count, auto& scan) {
  scan.is_upload = json.value("upload", false);
  if (shard_count > 1) scan.sharing = read_count(json.at("sharing"));
}

Json write_part_set(const PartSet& set) {
  Json json{{"sources", set.sources},
            {"picks", Json::parse(set.picks)},
            {"shard_count", set.shard_count},
            {"shards", column(set.shards, [](const auto& shard) { return shard.first; })},
            {"fingerprints", column(set.shards, [](const auto& shard) { return shard.second.text(); })}};
  write_origin(set.sources, set, set.shard_count, json);
  return json;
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
  read_origin(json, set.shard_count, set);
  return set;
}

Json write_role_evidence(const SeriesEvidence& series) {
  using Example = SeriesEvidence::Example;
  const auto& examples = series.examples.values();
  std::string looks;
  for (const Example& example : examples)
    looks += static_cast<char>('0' + (example.has_color ? 1 : 0) + (example.is_flat ? 2 : 0));
  // As text, since many readers of JSON round numbers of 64 bits.
  return {{"files", series.files},
          {"colored", series.colored},
          {"measured", series.measured},
          {"flat", series.flat},
          {"folder", series.folder},
          {"stems", column(examples, [](const Example& example) { return std::to_string(example.stem); })},
          {"paths", column(examples, &Example::path)},
          {"looks", looks}};
}

SeriesEvidence read_role_evidence(const Json& json, const TotalsByKind& kinds) {
  SeriesEvidence series{read_count(json.at("files")),
                        read_count(json.at("colored")),
                        read_count(json.at("measured")),
                        read_count(json.at("flat")),
                        {},
                        json.at("folder")};
  for (const auto& [kind, totals] : kinds) series.kinds[kind] = totals.images;
  const std::string looks = json.at("looks");
  for (size_t i = 0; i < looks.size(); ++i) {
    series.examples.offer({std::stoull(json.at("stems").at(i).get<std::string>()), json.at("paths").at(i),
                           (looks[i] & 1) != 0, (looks[i] & 2) != 0});
  }
  if (looks.empty() != (series.files == 0)) throw std::invalid_argument("it has a series without examples");
  return series;
}

/// What its warnings and its role are made of.
Json write_evidence(const Tally& tally) {
  Json json = Json::object();
  for (const auto& [note, files] : tally.notes.files) {
    Json& noted =
        json["notes"][name_of(note)] = {{"count", files.count}, {"path", files.path}, {"within_at", files.within_at}};
    write_advice(files.advice, noted);
  }
  if (const auto folders = tally.splits.folders(); !folders.empty()) json["splits"] = folders;
  if (tally.evidence.files > 0) json["role"] = write_role_evidence(tally.evidence);
  if (!tally.ambiguity.empty()) json["ambiguity"] = tally.ambiguity;
  if (!tally.answers.empty()) write_advice(tally.answers, json["answers"]);
  return json;
}

void read_evidence(const Json& json, Tally& tally) {
  const Json notes = json.value("notes", Json::object());
  for (const auto& [name, files] : notes.items()) {
    if (const auto note = parse_note(name))
      tally.notes.add(*note, {read_count(files.at("count")), files.at("path"), read_count(files.at("within_at")),
                              read_advice(files)});
  }
  for (const std::string& folder : json.value("splits", std::vector<std::string>())) tally.splits.add(folder);
  if (json.contains("role")) tally.evidence = read_role_evidence(json.at("role"), tally.totals.kinds);
  tally.ambiguity = json.value("ambiguity", "");
  tally.answers = read_advice(json.value("answers", Json::object()));
}

Json write_one_series(const SeriesKey& key, const Tally& tally, const Options& options) {
  Json json{{"marker", key.marker},
            {"channel", key.channel},
            {"failed", tally.failed},
            {"problems", column(tally.problems.values(), write_problem)},
            {"evidence", write_evidence(tally)}};
  json.update(write_sums(tally, options));
  return json;
}

void read_one_series(const Json& json, const Options& options, DatasetTally& dataset) {
  Tally& tally = dataset.of({json.at("marker"), json.at("channel")});
  tally.failed = read_count(json.at("failed"));
  for (const Json& problem : json.at("problems")) tally.problems.offer(read_problem(problem));
  read_sums(json, options, tally);
  read_evidence(json.at("evidence"), tally);
}

/// The document lists them together with the images of the kinds that it does not use.
void read_problems(const Document& document, Tally& tally) {
  const KindGroup kinds(tally.totals.kinds, document.options);
  std::set<std::string> unused;
  tally.failed = document.failed;
  for (const auto& [kind, totals] : tally.totals.kinds) {
    if (kinds.has(kind)) continue;
    tally.failed -= std::min(tally.failed, totals.images);
    unused.insert(tally.paths[kind].values().begin(), tally.paths[kind].values().end());
  }
  for (const Problem& problem : document.problems) {
    if (problem.kind != ProblemKind::mismatch || !unused.contains(problem.path)) tally.problems.offer(problem);
  }
}

}  // namespace

Json write_state(const Document& document) {
  const State& state = *document.state;
  Json json = write_sums(state.counted, document.options);
  json["version"] = state_version;
  if (state.listed) json["listed"] = {{"fingerprint", state.listed->text()}};
  write_origin(document.sources, state, document.options.shard.value_or(Shard()).count, json);
  if (!state.parts.empty()) json["parts"] = column(state.parts, write_part_set);

  Json evidence = write_evidence(state.counted);
  for (const auto& [key, tally] : state.unsettled.series)
    evidence["series"].push_back(write_one_series(key, tally, document.options));
  for (const Description& description : state.unsettled.descriptions.values())
    evidence["descriptions"].push_back({{"channel_names", description.channel_names}});
  for (const Warning& warning : state.settled_warnings) evidence["settled_warnings"].push_back(write_warning(warning));
  if (!evidence.empty()) json["evidence"] = std::move(evidence);
  return json;
}

State read_state(const Json& stored, const Document& document) {
  const std::optional<Json> migrated = migrated_state(stored, document);
  const Json& json = migrated ? *migrated : stored;
  State state;
  read_origin(json, document.options.shard.value_or(Shard()).count, state);
  read_sums(json, document.options, state.counted);
  if (json.contains("listed")) state.listed = read_fingerprint(json.at("listed"));
  for (const Json& set : json.value("parts", Json::array())) state.parts.push_back(read_part_set(set));
  if (document.skipped > 0) state.unsettled.count_skipped("other file", document.skipped);
  for (const SkippedFile& file : document.skipped_files) state.unsettled.skipped_files.offer(file);

  const Json none = Json::object();
  const Json& evidence = json.contains("evidence") ? json.at("evidence") : none;
  read_evidence(evidence, state.counted);
  for (const Json& series : evidence.value("series", Json::array()))
    read_one_series(series, document.options, state.unsettled);
  for (const Json& description : evidence.value("descriptions", Json::array()))
    state.unsettled.descriptions.offer({description.at("channel_names")});
  for (const Json& warning : evidence.value("settled_warnings", Json::array()))
    state.settled_warnings.push_back(read_warning(warning));
  read_problems(document, state.counted);
  return state;
}

}  // namespace pixstat::inline document
