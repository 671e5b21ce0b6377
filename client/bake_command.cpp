#include <fmt/format.h>

#include <algorithm>

#include "client/front_end.hpp"
#include "client/numbers_choice.hpp"
#include "core/base/atomic_file.hpp"
#include "core/base/text.hpp"
#include "core/release/bake.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view bake_help = R"(Adds the normalization to an ONNX model as its first layer.
The new model takes pixel values that are not scaled or normalized, such as 0 to 255.

Usage:
  pixstat bake DOC MODEL.onnx -o OUT.onnx

Arguments:
{DOC}

Example:
  pixstat bake stats.json model.onnx -o deploy.onnx --uint8
)";

Layout parse_layout(const std::string& text) {
  const std::string name = lower_case(text);
  if (name != "nchw" && name != "nhwc")
    throw Error(Failure::usage, fmt::format("--layout takes nchw or nhwc, not '{}'", printable(text)));
  return name == "nchw" ? Layout::nchw : Layout::nhwc;
}

}  // namespace

int bake_command() {
  std::optional<std::string> output;
  BakeOptions options;
  NumbersChoice choice;
  std::vector<Flag> flags{{"output", "FILE", "write the new model to FILE", store(output), 'o'},
                          {"uint8", "", "make the input uint8 instead of float", store(options.uint8)},
                          {.name = "layout",
                           .value_name = "nchw|nhwc",
                           .help = "the order of the input's axes, if its shape does not show that",
                           .set = [&](const std::string& text) { options.layout = parse_layout(text); },
                           .choices = {"nchw", "nhwc"}}};
  std::ranges::move(choice.flags("the model's input, if it has several; A=B gives it the dataset's input B"),
                    std::back_inserter(flags));
  const auto operands = front_end().parse(bake_help, flags);
  if (!operands) return 0;
  if (operands->size() != 2 || !output || output == "-")
    throw Error(Failure::usage, "usage: pixstat bake DOC MODEL.onnx -o OUT.onnx");
  check_output(*output, *operands);
  const Normalization normalization = choice.load_document(operands->at(0));
  options.input = choice.input.model;
  const Baked baked = bake(normalization, operands->at(1), *output, options);
  front_end().warn("release", baked.warnings);
  std::vector<std::string> channels;
  for (const Channel& channel : normalization.channels) channels.push_back(channel.name);
  front_end().print(fmt::format(
      "wrote {}, whose input '{}' takes {} values as stored{}; {}, channels {}\n", printable(*output),
      printable(baked.input), options.uint8 ? "uint8" : name_of(normalization.dtype),
      options.uint8 ? "" : ", as floats", baked.layout == Layout::nchw ? "NCHW" : "NHWC", list_of(channels)));
  return 0;
}

}  // namespace pixstat::inline client
