#pragma once

namespace pixstat {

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
};

}  // namespace pixstat
