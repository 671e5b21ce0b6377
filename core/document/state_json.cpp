#include "core/document/state_json.hpp"

#include <nlohmann/json.hpp>

#include "core/document/json_fields.hpp"
#include "core/document/totals_json.hpp"
#include "core/options/advice_json.hpp"

namespace pixstat::inline document {
namespace {

/// Release 0.1 did not write it, and a stream cannot be sharded.
void write_upload_flag(const std::vector<std::string>& sources, bool is_upload, Json& json) {
  if (std::ranges::count(sources, upload_label) > 0) json["upload"] = is_upload;
}

Json write_part_set(const PartSet& set) {
  Json json{{"sources", set.sources},
            {"picks", Json::parse(set.picks)},
            {"shard_count", set.shard_count},
            {"shards", column(set.shards, [](const auto& shard) { return shard.first; })},
            {"fingerprints", column(set.shards, [](const auto& shard) { return shard.second.text(); })}};
  write_upload_flag(set.sources, set.is_upload, json);
  if (set.is_split) json["split"] = true;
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
  set.is_upload = json.value("upload", set.shard_count == 1);
  set.is_split = json.value("split", false);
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

/// Release 0.1 named the images of an unused kind only in the messages of their problems.
void migrate_unused_paths(const Document& document, Tally& tally) {
  for (const Problem& problem : document.problems) {
    for (const auto& [kind, totals] : tally.totals.kinds) {
      const bool is_of_kind = problem.message.starts_with("it is " + kind.text() + ", ");
      if (is_of_kind && !tally.paths[kind].values().contains(problem.path)) tally.paths[kind].offer(problem.path);
    }
  }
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

/// Where a document has no evidence, all its warnings are settled but those that come from its sums.
std::vector<Warning> warnings_without_evidence(std::vector<Warning> warnings) {
  std::erase_if(warnings, [](const Warning& warning) {
    return warning.kind == partial_kind || warning.kind == mixed_depths_kind || warning.kind == no_values_kind ||
           warning.kind == alpha_counted_kind || warning.kind == alpha_unshared_kind || warning.kind == filled_kind;
  });
  return warnings;
}

}  // namespace

Json write_state(const Document& document) {
  const State& state = *document.state;
  Json json = write_sums(state.counted, document.options);
  if (state.listed) json["listed"] = {{"fingerprint", state.listed->text()}};
  write_upload_flag(document.sources, state.is_upload, json);
  if (state.is_split) json["split"] = true;
  if (!state.parts.empty()) json["parts"] = column(state.parts, write_part_set);

  Json evidence = write_evidence(state.counted);
  for (const auto& [key, tally] : state.unsettled.series)
    evidence["series"].push_back(write_one_series(key, tally, document.options));
  for (const Description& description : state.unsettled.descriptions.values())
    evidence["descriptions"].push_back({{"channel_names", description.channel_names}});
  if (evidence.empty()) return json;
  evidence["settled_warnings"] = column(state.settled_warnings, write_warning);
  json["evidence"] = std::move(evidence);
  return json;
}

State read_state(const Json& json, const Document& document) {
  State state{.is_upload = json.value("upload", !document.options.shard), .is_split = json.value("split", false)};
  read_sums(json, document.options, state.counted);
  if (json.contains("listed")) state.listed = read_fingerprint(json.at("listed"));
  for (const Json& set : json.value("parts", Json::array())) state.parts.push_back(read_part_set(set));
  if (document.skipped > 0) state.unsettled.count_skipped("other file", document.skipped);
  for (const SkippedFile& file : document.skipped_files) state.unsettled.skipped_files.offer(file);

  if (json.contains("evidence")) {
    const Json& evidence = json.at("evidence");
    read_evidence(evidence, state.counted);
    for (const Json& series : evidence.value("series", Json::array()))
      read_one_series(series, document.options, state.unsettled);
    for (const Json& description : evidence.value("descriptions", Json::array()))
      state.unsettled.descriptions.offer({description.at("channel_names")});
    for (const Json& warning : evidence.at("settled_warnings")) state.settled_warnings.push_back(read_warning(warning));
  } else {
    state.settled_warnings = warnings_without_evidence(document.warnings);
    migrate_unused_paths(document, state.counted);
  }
  read_problems(document, state.counted);
  return state;
}

}  // namespace pixstat::inline document
