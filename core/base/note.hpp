#pragma once

#include <cstddef>

namespace pixstat::inline base {

/// Something about a file that costs no image but earns a warning. core/checks/notes.cpp has the words.
enum class Note {
  more_pages,
  alpha_dropped,
  stray_jpeg_data,
  array_beside_images,
  flat_array,
  unpacked_copy,
  channels_dropped,
  unwritten_pieces,
  zeros_in_tar,
  overlapping_source,
  scene,
  unlabelled,
  zero_is_a_class,
  label_array,
  images_missing,
  channels_elsewhere,
  sidecar_ignored,
  sidecar_late,
  monochrome1,
  monochrome2,
  fill_counted,
  channel_order,
  frames_scaled,
  more_streams,
  ignore_label,
  default_padding,
  padding_rounded,
  no_stored_chunk,
  fill_hidden,
  never_written,
  without_coordinate,
  folds,
  splits_in_list,
};

/// Add new notes at the end, and name the last one here.
inline constexpr size_t note_count = static_cast<size_t>(Note::splits_in_list) + 1;

}  // namespace pixstat::inline base
