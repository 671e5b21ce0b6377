#include <fmt/format.h>

#include <algorithm>

#include "client/front_end.hpp"
#include "client/numbers_choice.hpp"
#include "client/output_name.hpp"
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
    refuse_operands("usage: pixstat bake DOC MODEL.onnx -o OUT.onnx", *operands, 2, output ? "" : "-o");
  check_output(*output, *operands);
  check_output_name(*output, "an ONNX model", ".onnx");
  front_end().expected = {{operands->at(0), Operand::Takes::document}, {operands->at(1), Operand::Takes::release}};
  const Normalization normalization = choice.load_document(operands->at(0));
  options.input = choice.input.model;
  const Baked baked = bake(normalization, operands->at(1), *output, options);
  front_end().warn("release", baked.warnings);
  const bool are_bytes = normalization.dtype == SampleType::uint8;
  std::string values = are_bytes ? "floats from 0 to 255"
                                 : fmt::format("the dataset's {} values as floats", name_of(normalization.dtype));
  if (options.uint8) values = "uint8 values from 0 to 255";
  std::vector<std::string> channels;
  for (const Channel& channel : normalization.channels) channels.push_back(channel.name);
  front_end().print(
      fmt::format("Wrote {}. Its input '{}' takes {}. Do not scale or normalize them.\nThe layout is {}, and the "
                  "channels are {}.\n",
                  printable(*output), printable(baked.input), values, baked.layout == Layout::nchw ? "NCHW" : "NHWC",
                  list_of(channels)));
  return 0;
}

}  // namespace pixstat::inline client
