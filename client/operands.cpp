#include "client/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "client/front_end.hpp"
#include "client/output_name.hpp"
#include "core/base/address.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/formats/registry.hpp"
#include "core/release/loaders/loader.hpp"
#include "core/release/model_file.hpp"

namespace pixstat::inline client {
namespace {

enum class Holds { unknown, dataset, document, model, model_folder };

/// Images are stored under these names too.
bool is_model_or_data(std::string_view name) {
  return has_extension(name, ".bin .h5");
}

Holds guess_folder(const std::string& path) {
  constexpr size_t max_entries = 2000;
  bool has_data = false;
  std::error_code error;
  std::filesystem::recursive_directory_iterator entry(path, error);
  for (size_t seen = 0; !error && entry != end(entry) && seen < max_entries; entry.increment(error), ++seen) {
    const std::string name = entry->path().filename();
    if (entry.depth() == 0 && (is_config_name(name) || (ModelFile::is_name(name) && !is_model_or_data(name))))
      return Holds::model_folder;
    has_data = has_data || is_image_name(name) || (is_container_name(name) && !is_model_or_data(name));
  }
  return has_data ? Holds::dataset : Holds::unknown;
}

Holds guess_content(const std::string& path) {
  std::error_code missing;
  if (std::filesystem::is_directory(path, missing)) return guess_folder(path);
  if (begins_as_document(path)) return Holds::document;
  if (!std::filesystem::is_regular_file(path, missing) || is_model_or_data(path)) return Holds::unknown;
  if (ModelFile::is_name(name_in(path))) return Holds::model;
  // PyTorch's checkpoints are also named model.pth.tar and model.pkl.
  if (has_extension(without_extension(path), ".pth .pt") || has_extension(path, ".pkl")) return Holds::unknown;
  return is_image_name(path) || is_container_name(path) ? Holds::dataset : Holds::unknown;
}

bool fits_operand(Holds holds, Operand::Takes takes) {
  using enum Operand::Takes;
  switch (holds) {
    case Holds::dataset:
      return takes == source || takes == document_or_source;
    case Holds::document:
      return takes != source && takes != release;
    case Holds::model:
    case Holds::model_folder:
      return takes == release || takes == document_or_release;
    case Holds::unknown:
      break;
  }
  return true;
}

std::string_view noun_for(Holds holds) {
  if (holds == Holds::document) return "the result of a scan";
  return holds == Holds::dataset ? "a dataset" : "a model";
}

std::string_view noun_for(Operand::Takes takes) {
  switch (takes) {
    case Operand::Takes::source:
      return "a dataset";
    case Operand::Takes::document:
      return "the result of a scan (a JSON file)";
    case Operand::Takes::release:
      return "a model";
    case Operand::Takes::document_or_release:
      return "the result of a scan (a JSON file) or a model";
    case Operand::Takes::document_or_source:
      break;
  }
  return "the result of a scan (a JSON file) or a dataset";
}

CommandError of_wrong_kind(const Operand& operand, Holds holds, const ScanCommand& typed) {
  const std::string message = fmt::format("{} is {}, but this command needs {} there", in_quotes(operand.path),
                                          noun_for(holds), noun_for(operand.takes));
  if (holds == Holds::dataset && operand.takes != Operand::Takes::release) {
    const std::string document = unused_document_name("stats");
    return {Failure::data,
            message + "; scan the dataset first",
            {{ScanCommand::of_words({"scan", operand.path, "-o", document}), "first"},
             {typed.replacing(operand.path, document), "then"}}};
  }
  if (holds == Holds::dataset) return {Failure::data, message, {}};
  if (holds == Holds::document)
    return {
        Failure::data, message, {{ScanCommand::of_words({"report", operand.path, "--table"}), "shows that result"}}};
  return {Failure::data, message, {{ScanCommand::of_words({"inspect", operand.path}), "shows the model's numbers"}}};
}

/// Padded with spaces. Empty unless it is a regular file.
std::string first_bytes_of(const std::string& path, size_t count) {
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return "";
  std::string start(count, ' ');
  std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start;
}

/// The commands that read `path` as a list. None unless it looks like one.
std::vector<Correction> readings_as_list(const std::string& path, const ScanCommand& typed) {
  const std::string name = shown_address(path);
  std::string start = first_bytes_of(path, 4096);
  if (!has_extension(name, ".txt .lst .csv .tsv .jsonl .ndjson") || (start.empty() && !is_address(path))) return {};
  for (const char separator : std::string(label_separators) + "\"\r\n") std::ranges::replace(start, separator, ' ');
  const std::vector<std::string_view> words = split(without_byte_order_mark(start), ' ');
  const auto is_download = [](std::string_view word) { return is_web(word) || is_hub(word); };
  const bool has_addresses = std::ranges::any_of(words, is_download);
  const bool has_paths =
      std::ranges::any_of(words, [&](auto word) { return is_data_name(word) && !is_download(word); });
  // A table may hold pixels instead, while a text file may hold ids.
  const bool is_likely = is_address(path) || has_extension(name, ".txt .lst");

  const ScanCommand listed = typed.with_flag_for(path, "--list");
  std::vector<Correction> corrections;
  if (has_paths || (is_likely && !has_addresses)) corrections.push_back({listed});
  if (has_addresses) corrections.push_back({listed.with({{{"fetch", "true"}}, ""}), "downloads the addresses in it"});
  return corrections;
}

/// The error stays, since the file may be a dataset with another fault.
std::optional<CommandError> list_as_source(const Error& error, const Operand& operand, const ScanCommand& typed) {
  if (!operand.may_be_list || !error.advice().empty()) return std::nullopt;
  std::vector<Correction> corrections = readings_as_list(operand.path, typed);
  if (corrections.empty()) return std::nullopt;
  return CommandError(error.failure(),
                      fmt::format("{}\nIf the file is a list of images, give it with the option list.", error.what()),
                      std::move(corrections));
}

}  // namespace

bool begins_as_document(const std::string& path) {
  const std::string start = first_bytes_of(path, 512);
  return trimmed(without_byte_order_mark(start)).starts_with('{') && start.find("\"pixstat/") != std::string::npos;
}

CommandError swapped_operands(const std::string& first, const std::string& second, const std::string& known,
                              std::string_view noun, const ScanCommand& typed) {
  return {Failure::usage,
          fmt::format("{} and {} are in the wrong order, since {} is {}; swap them", in_quotes(shown_address(first)),
                      in_quotes(shown_address(second)), in_quotes(known), noun),
          {{typed.swapping(first, second)}}};
}

std::optional<CommandError> wrong_operand(const Error& error, const std::vector<Operand>& operands,
                                          const ScanCommand& typed) {
  if (error.failure() != Failure::data) return std::nullopt;
  std::vector<Holds> contents(operands.size());
  std::ranges::transform(operands, contents.begin(), guess_content, &Operand::path);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (fits_operand(contents[i], operands[i].takes)) continue;
    const Operand& other = operands[operands.size() - 1 - i];
    const Holds others = contents[operands.size() - 1 - i];
    if (operands.size() == 2 && fits_operand(contents[i], other.takes) && fits_operand(others, operands[i].takes) &&
        (others == Holds::unknown || !fits_operand(others, other.takes))) {
      return swapped_operands(operands[0].path, operands[1].path, operands[i].path, noun_for(contents[i]), typed);
    }
    // A folder may hold both images and a model.
    const bool is_scanned = fits_operand(Holds::dataset, operands[i].takes);
    if (contents[i] != Holds::model_folder || !is_scanned) return of_wrong_kind(operands[i], contents[i], typed);
  }
  return operands.size() == 1 ? list_as_source(error, operands[0], typed) : std::nullopt;
}

void refuse_operands(const std::string& message, const std::vector<std::string>& operands, size_t wanted,
                     const std::string& missing_flag) {
  std::vector<Correction> corrections;
  if (!missing_flag.empty() && operands.size() == wanted + 1)
    corrections.push_back({front_end().typed.with_flag_for(operands.back(), missing_flag)});
  throw CommandError(Failure::usage, message, std::move(corrections));
}

}  // namespace pixstat::inline client
