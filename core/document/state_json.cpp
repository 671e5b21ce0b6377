#include "core/document/state_json.hpp"

#include <nlohmann/json.hpp>

#include "core/document/classes_json.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/layout_json.hpp"
#include "core/document/migrations.hpp"
#include "core/document/totals_json.hpp"
#include "core/options/advice_json.hpp"
#include "core/options/table.hpp"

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

Json write_question(const Question& question) {
  Json json{{"files", question.files},
            {"paths", question.paths},
            {"key", question.key},
            {"is_about_axes", question.is_about_axes},
            {"may_pass", question.may_pass}};
  for (const auto& [message, path] : question.examples.values())
    json["examples"].push_back({{"message", message}, {"path", path}});
  write_advice(question.answers, json);
  return json;
}

Question read_question(const Json& json) {
  Question question{.files = read_count(json.at("files")),
                    .answers = read_advice(json),
                    .paths = json.at("paths"),
                    .key = json.at("key"),
                    .is_about_axes = json.at("is_about_axes"),
                    .may_pass = json.at("may_pass")};
  const auto offer = [&](const Json& example) {
    question.examples.offer({example.at("message").get<std::string>(), example.at("path").get<std::string>()});
  };
  offer(json.at("examples").at(0));  // It has at least one.
  for (const Json& example : json.at("examples")) offer(example);
  return question;
}

/// What its warnings are made of.
Json write_evidence(const Tally& tally) {
  Json json = Json::object();
  for (const auto& [note, files] : tally.notes.files) {
    Json& noted =
        json["notes"][name_of(note)] = {{"count", files.count}, {"path", files.path}, {"within_at", files.within_at}};
    write_advice(files.advice, noted);
  }
  for (const auto& [topic, question] : tally.questions.by_topic) json["questions"][topic] = write_question(question);
  return json;
}

void read_evidence(const Json& json, Tally& tally) {
  const Json notes = json.value("notes", Json::object());
  for (const auto& [name, files] : notes.items()) {
    if (const auto note = parse_note(name))
      tally.notes.add(*note, {read_count(files.at("count")), files.at("path"), read_count(files.at("within_at")),
                              read_advice(files)});
  }
  const Json questions = json.value("questions", Json::object());
  for (const auto& [topic, question] : questions.items()) tally.questions.by_topic[topic] = read_question(question);
  if (json.contains("ambiguity"))  // Older documents have one question.
    tally.questions.add({json.at("ambiguity").get<std::string>(), read_advice(json.value("answers", Json::object()))});
}

/// Adds to `json`, which says what the series is.
Json write_one_series(Json json, const Tally& tally, const Options& options) {
  json.update({{"failed", tally.failed},
               {"problems", column(tally.problems.values(), write_problem)},
               {"evidence", write_evidence(tally)},
               {"files", write_files(tally.evidence)}});
  json.update(write_sums(tally, options));
  return json;
}

/// Takes the count of its files.
void count_kinds(Tally& tally) {
  for (const auto& [kind, totals] : tally.totals.kinds) tally.evidence.kinds[kind] = totals.images;
  tally.sample.unsampled =
      tally.evidence.files - std::min(tally.evidence.files, tally.evidence.decoded() + tally.failed);
}

Tally read_one_series(const Json& json, const Options& options) {
  Tally tally{.failed = read_count(json.at("failed")), .evidence = read_files(json.at("files"))};
  for (const Json& problem : json.at("problems")) tally.problems.offer(read_problem(problem));
  read_sums(json, options, tally);
  read_evidence(json.at("evidence"), tally);
  count_kinds(tally);
  return tally;
}

Placement lone_placement() {
  return {{.input = std::string(lone_input), .series = std::string(lone_input)}};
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

/// The sums at the top of a state.
Tally read_lone_series(const Json& json, const Json& evidence, const Document& document) {
  Tally tally;
  read_sums(json, document.options, tally);
  read_evidence(evidence, tally);
  read_problems(document, tally);
  tally.evidence.files = document.sampling ? document.sampling->population : document.used + document.failed;
  tally.evidence.patterns.offer("*");
  count_kinds(tally);
  return tally;
}

}  // namespace

// One series without splits is at the top. Otherwise the top only repeats the chosen sums, for a quick look.
Json write_state(const Document& document) {
  const State& state = *document.state;
  const Settled& settled = *state.settled;
  const bool is_lone = settled.size() == 1 && settled.begin()->first == lone_placement();
  const Tally& top = is_lone ? settled.begin()->second : state.counted;
  Json json = is_lone ? write_sums(top, document.options) : write_sums({.totals = {top.totals.kinds}}, {});
  json["version"] = state_version;
  if (state.listed) json["listed"] = {{"fingerprint", state.listed->text()}};
  write_origin(document.sources, state, document.options.shard.value_or(Shard()).count, json);
  if (!state.parts.empty()) json["parts"] = column(state.parts, write_part_set);
  if (!is_lone) {
    json["series"] = column(settled, [&](const auto& entry) {
      return write_one_series(write_placement(entry.first), entry.second, document.options);
    });
  }
  for (const auto& [name, options] : state.input_options)
    json["input_options"][name] = options_to_json(options, OptionScope::document);
  if (document.options.classes) json["legends"] = write_legends(state.unsettled.legends);

  Json evidence = write_evidence(top);
  for (const auto& [key, tally] : state.unsettled.series)
    evidence["series"].push_back(write_one_series(write_key(key), tally, document.options));
  for (const Description& description : state.unsettled.descriptions.values())
    evidence["descriptions"].push_back({{"channel_names", description.channel_names}});
  for (const Warning& warning : state.settled_warnings) evidence["settled_warnings"].push_back(write_warning(warning));
  if (!evidence.empty()) json["evidence"] = std::move(evidence);
  return json;
}

State read_state(const Json& stored, const Document& document) {
  const std::optional<Json> migrated = migrated_state(stored, document);
  const Json& json = migrated ? *migrated : stored;
  const Json none = Json::object();
  const auto all_in = [&](const Json& object, const char* key) -> const Json& {
    return object.contains(key) ? object.at(key) : none;
  };
  State state;
  read_origin(json, document.options.shard.value_or(Shard()).count, state);
  if (json.contains("listed")) state.listed = read_fingerprint(json.at("listed"));
  for (const Json& set : all_in(json, "parts")) state.parts.push_back(read_part_set(set));
  if (document.skipped > 0) state.unsettled.count_skipped("other file", document.skipped);
  for (const SkippedFile& file : document.skipped_files) state.unsettled.skipped_files.offer(file);
  for (const auto& [name, options] : all_in(json, "input_options").items())
    state.input_options[name] = options_from_json(options, OptionScope::document);
  if (json.contains("legends")) state.unsettled.legends = read_legends(json.at("legends"));

  const Json& evidence = all_in(json, "evidence");
  Settled settled;
  if (!json.contains("series")) settled[lone_placement()] = read_lone_series(json, evidence, document);
  for (const char* const key : {"series", "left_out"}) {  // A migration adds the second to a lone series.
    for (const Json& series : all_in(json, key))
      settled[read_placement(series)] = read_one_series(series, document.options);
  }
  state.settled = std::make_shared<Settled>(std::move(settled));
  for (const Json& series : all_in(evidence, "series"))
    state.unsettled.of(read_key(series)).merge(read_one_series(series, document.options));
  for (const Json& description : all_in(evidence, "descriptions"))
    state.unsettled.descriptions.offer({description.at("channel_names")});
  for (const Json& warning : all_in(evidence, "settled_warnings"))
    state.settled_warnings.push_back(read_warning(warning));
  return state;
}

}  // namespace pixstat::inline document
