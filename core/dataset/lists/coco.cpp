#include "core/dataset/lists/coco.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <istream>

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"

namespace pixstat::inline dataset {
namespace {

constexpr std::string_view json_spaces = " \t\r\n";

/// Lets the parser read a ListFile.
class JsonInput final : public std::streambuf {
 public:
  explicit JsonInput(ListFile& file) : file_(file) {}

  /// The parser keeps all text since the last string or number, so that is what has a limit.
  void on_value() { held_bytes_ = 0; }

  /// Without moving past it.
  int next_token() {
    while (sgetc() != EOF && json_spaces.find(static_cast<char>(sgetc())) != std::string_view::npos) sbumpc();
    return sgetc();
  }

 private:
  int_type underflow() override {
    if (held_bytes_ > limits::json_file_bytes)
      throw file_.refusal(fmt::format("has a value of more than {} MiB", limits::json_file_bytes >> 20));
    piece_ = file_.next_piece();
    held_bytes_ += piece_.size();
    setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
    return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_[0]);
  }

  ListFile& file_;
  std::string piece_;
  size_t held_bytes_ = 0;
};

/// Reads one JSON value, and keeps only the members that name an image. It can stop where the array `images` begins.
class CocoHandler final : public nlohmann::json_sax<Json> {
 public:
  CocoHandler(const ListFile& file, JsonInput& input, bool seeks_images)
      : file_(file), input_(input), seeks_images_(seeks_images) {}

  const std::string& file_name() const { return file_name_; }
  const std::string& url() const { return url_; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return on_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return on_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return on_value(); }
  bool string(string_t& text) override {
    if (depth_ == 1 && (key_ == "file_name" || key_ == "coco_url")) {
      if (text.size() > limits::list_line_bytes || text.find('\0') != std::string::npos)
        throw file_.refusal(fmt::format("has a {} that cannot be a path: {}", key_, printable(text.substr(0, 80))));
      (key_ == "file_name" ? file_name_ : url_) = text;
    }
    return on_value();
  }
  bool key(string_t& text) override {
    if (depth_ == 1) key_ = text;
    return on_value();
  }
  bool start_object(size_t /*size*/) override { return enter(); }
  bool start_array(size_t /*size*/) override { return !(seeks_images_ && depth_ == 1 && key_ == "images") && enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    // Within `images` the parser counts from the entry's start, so its position would mislead.
    const std::string reason = reason_of(error);
    throw file_.refusal(seeks_images_ ? "is not valid JSON: " + reason
                                      : "is not valid JSON within its images: " + reason.substr(reason.find(':') + 2));
  }

 private:
  bool on_value() {
    input_.on_value();
    return true;
  }
  bool enter() {
    if (++depth_ > limits::json_depth)
      throw file_.refusal(fmt::format("is nested more than {} levels deep", limits::json_depth));
    return true;
  }
  bool leave() {
    --depth_;
    return true;
  }

  const ListFile& file_;
  JsonInput& input_;
  bool seeks_images_;
  int depth_ = 0;
  std::string key_;
  std::string file_name_;
  std::string url_;
};

/// "instances_train2017.json" goes with "train2017".
std::vector<std::string> image_folders_for(std::string_view label, const std::string& start) {
  std::vector<std::string> folders{start, ""};
  for (std::string_view split = without_extension(name_in(label)); !split.empty();) {
    folders.insert(folders.end(), {std::string(split), join_path("images", split), join_path(split, "images")});
    split.remove_prefix(std::min(split.find_first_of("_-."), split.size() - 1) + 1);
  }
  folders.emplace_back("images");
  return folders;
}

/// Parses one entry of `images` at a time, and nothing after them.
class CocoList final : public ListedFeed {
 public:
  CocoList(ListFile file, const std::string& start, const ListContext& context)
      : ListedFeed(context, image_folders_for(file.label(), start)), file_(std::move(file)), input_(file_) {}

 private:
  /// False if the handler stopped it.
  bool parse(CocoHandler& handler) {
    std::istream stream(&input_);
    return Json::sax_parse(stream, &handler, Json::input_format_t::json, false);
  }

  bool read_entry() override {
    if (entries_ == 0) {
      CocoHandler seeker(file_, input_, true);
      if (parse(seeker)) throw file_.refusal("is JSON, but has no array \"images\", as a COCO annotation file does");
    }
    if (input_.next_token() == ']') return false;
    if (entries_++ > 0 && input_.sbumpc() != ',') throw file_.refusal("is cut off or not valid JSON within its images");
    CocoHandler image(file_, input_, false);
    parse(image);
    visit(names_of(image), image.url());
    return true;
  }

  std::vector<std::string> names_of(const CocoHandler& image) const {
    std::vector<std::string> names;
    if (!image.file_name().empty()) names = {image.file_name(), with_slashes(image.file_name())};
    // A URL ends in the split's folder and the file's name.
    const std::string url = shown_address(image.url());
    if (const std::string name(name_in(url)); !name.empty()) {
      names.push_back(join_path(name_in(folder_of(url)), name));
      if (image.file_name().empty()) names.push_back(name);
    }
    if (names.empty()) throw file_.refusal(fmt::format("has no file_name for its image number {}", entries_));
    return names;
  }

  void visit(const std::vector<std::string>& names, const std::string& url) {
    const bool may_fetch = is_web(url) && finder().permit().fetches;
    if (may_fetch && !finder().can_list()) return add_file(url);
    for (const std::string& name : names) {
      Match match = finder().by_name(name);
      if (!match && !is_data_name(name)) match = finder().by_id(name);
      if (match && !match.is_folder) return add(std::move(match));
    }
    if (may_fetch) return add_file(url);
    if (!is_web(url) || context().permit.is_confined || !context().permit.allows(names.front()))
      return add_missing(names.front());
    add_problem(finder().likely_path(names.front()), "it is missing; the option fetch downloads it from its coco_url");
  }

  ListFile file_;
  JsonInput input_;
  uint64_t entries_ = 0;
};

}  // namespace

bool begins_as_json(ListFile& file) {
  const std::string_view head = without_byte_order_mark(file.peek(256));
  const size_t first = head.find_first_not_of(json_spaces);
  if (first == std::string_view::npos || head.find('\0') != std::string_view::npos) return false;
  if (has_extension(file.label(), ".json")) return head.find('{') != std::string_view::npos || head[first] == '[';
  const size_t second = head.find_first_not_of(json_spaces, first + 1);
  return head[first] == '{' && second != std::string_view::npos && head[second] == '"';
}

std::unique_ptr<Feed> read_coco_list(ListFile file, const std::string& start, const ListContext& context) {
  return std::make_unique<CocoList>(std::move(file), start, context);
}

}  // namespace pixstat::inline dataset
