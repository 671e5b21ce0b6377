#include "core/formats/images/fast_jpeg/decoder.hpp"

#include <algorithm>
#include <cstdio>

// clang-format off
#include <jpeglib.h>
// clang-format on

#include "core/formats/images/fast_jpeg/entropy.hpp"

namespace pixstat::fast_jpeg {
namespace {

std::span<const jpeg_component_info> components_of(const jpeg_decompress_struct& jpeg) {
  return {jpeg.comp_info, static_cast<size_t>(jpeg.num_components)};
}

/// Null if there is no such table.
template <class Table, size_t Count>
const Table* numbered(Table* const (&tables)[Count], int number) {  // NOLINT(modernize-avoid-c-arrays): libjpeg's
  return number >= 0 && number < int{Count} ? tables[number] : nullptr;
}

std::optional<HuffmanTable> huffman_of(const JHUFF_TBL* table) {
  if (table == nullptr) return std::nullopt;
  HuffmanTable copy{.symbols = std::to_array(table->huffval)};
  std::copy_n(&table->bits[1], copy.counts.size(), copy.counts.begin());
  return copy;
}

bool has_plain_colors(const jpeg_decompress_struct& jpeg) {
  if (jpeg.jpeg_color_space != JCS_YCbCr) return jpeg.jpeg_color_space == JCS_GRAYSCALE;
  const std::span all = components_of(jpeg);
  const auto blocks = [](const jpeg_component_info& part) { return part.h_samp_factor * part.v_samp_factor; };
  // libjpeg-turbo does not interpolate chroma that is only two samples wide.
  return all[0].h_samp_factor <= (jpeg.image_width > 4 ? 2 : 1) && all[0].v_samp_factor <= all[0].h_samp_factor &&
         blocks(all[1]) == 1 && blocks(all[2]) == 1;
}

std::optional<Frame> frame_of(const jpeg_decompress_struct& jpeg) {
  if (jpeg.arith_code != 0 || jpeg.data_precision != 8 || !has_plain_colors(jpeg)) return std::nullopt;
  Frame frame{.width = jpeg.image_width, .height = jpeg.image_height, .has_color = jpeg.num_components > 1};
  if (frame.has_color) {
    frame.luma_across = static_cast<size_t>(jpeg.max_h_samp_factor);
    frame.luma_down = static_cast<size_t>(jpeg.max_v_samp_factor);
  }
  for (size_t i = 0; i < frame.components(); ++i) {
    const JQUANT_TBL* const table = numbered(jpeg.quant_tbl_ptrs, jpeg.comp_info[i].quant_tbl_no);
    if (table == nullptr) return std::nullopt;
    frame.quantizers[i] = std::to_array(table->quantval);
  }
  return frame;
}

std::optional<Baseline> baseline_of(const jpeg_decompress_struct& jpeg) {
  if (jpeg.Ss != 0 || jpeg.Se != DCTSIZE2 - 1 || jpeg.Ah + jpeg.Al != 0 || jpeg.comps_in_scan != jpeg.num_components)
    return std::nullopt;
  Baseline scan{.restart_interval = jpeg.restart_interval,
                .data = {jpeg.src->next_input_byte, jpeg.src->bytes_in_buffer}};
  const std::span all = components_of(jpeg);
  for (size_t i = 0; i < all.size(); ++i) {
    const auto dc = huffman_of(numbered(jpeg.dc_huff_tbl_ptrs, all[i].dc_tbl_no));
    const auto ac = huffman_of(numbered(jpeg.ac_huff_tbl_ptrs, all[i].ac_tbl_no));
    if (jpeg.cur_comp_info[i] != &all[i] || !dc || !ac) return std::nullopt;
    if (i == 2 && (scan.huffman[2] != dc || scan.huffman[3] != ac)) return std::nullopt;
    scan.huffman[i == 0 ? 0 : 2] = *dc;
    scan.huffman[i == 0 ? 1 : 3] = *ac;
  }
  return scan;
}

Progressive progressive_of(const jpeg_decompress_struct& jpeg) {
  const size_t scan_header_bytes = 8 + 2 * static_cast<size_t>(jpeg.comps_in_scan);
  Progressive scans{
      .restart_interval = jpeg.restart_interval,
      .data = {jpeg.src->next_input_byte - scan_header_bytes, jpeg.src->bytes_in_buffer + scan_header_bytes}};
  for (size_t i = 0; i < NUM_HUFF_TBLS; ++i) {
    scans.huffman[0][i] = huffman_of(jpeg.dc_huff_tbl_ptrs[i]);
    scans.huffman[1][i] = huffman_of(jpeg.ac_huff_tbl_ptrs[i]);
  }
  for (const jpeg_component_info& part : components_of(jpeg)) scans.component_ids.push_back(part.component_id);
  return scans;
}

}  // namespace

size_t decode(const jpeg_decompress_struct& jpeg, PixelSink& sink) {
  const std::optional<Frame> frame = has_kernels() ? frame_of(jpeg) : std::nullopt;
  if (!frame) return 0;
  RowBuilder rows(*frame, sink);
  try {
    if (jpeg.progressive_mode != 0) {
      decode_entropy(*frame, progressive_of(jpeg), rows);
    } else if (const std::optional<Baseline> scan = baseline_of(jpeg)) {
      decode_entropy(*frame, *scan, rows);
    }
  } catch (const Irregular&) {  // The caller sees that rows are missing.
  }
  return rows.delivered();
}

}  // namespace pixstat::fast_jpeg
