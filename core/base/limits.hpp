#pragma once

#include <cstddef>
#include <cstdint>

/// What pixstat refuses to go past. docs/limits.md states each of these.
namespace pixstat::limits {

/// Below 2^32, so that an image's sum of 32-bit samples fits 64 bits.
inline constexpr uint64_t image_pixels = 4'000'000'000;
inline constexpr uint64_t image_side = 1'000'000;
inline constexpr uint64_t bands = 4096;
/// A file or a member that has to be read into memory. A TIFF on disk is not.
inline constexpr uint64_t file_bytes = uint64_t{4} << 30;
/// What a decoder may hold beside the file.
inline constexpr uint64_t decoder_bytes = uint64_t{2} << 30;
/// All that a helper process may hold.
inline constexpr uint64_t helper_bytes = 2 * decoder_bytes;
/// Of an interlaced or tiled image, for its hashes. Past it, the image has only the hash of its bytes.
inline constexpr uint64_t partial_row_bytes = uint64_t{1} << 30;
inline constexpr int jpeg_scans = 500;
inline constexpr size_t container_nesting = 8;
/// Links, sidecars, headers and chunks that wait for the rest of their archive.
inline constexpr size_t waiting_members = 10'000'000;
/// Of their copies in a temporary file.
inline constexpr uint64_t waiting_bytes = uint64_t{64} << 30;
inline constexpr size_t npy_header_bytes = 65'536;
inline constexpr size_t list_line_bytes = 65'536;
/// For --sources-from and --exclude-from.
inline constexpr size_t names_file_bytes = size_t{256} << 20;
inline constexpr size_t listed_problems = 1000;
/// Of each kind of image that does not fit.
inline constexpr size_t listed_mismatches = 100;
inline constexpr size_t listed_skipped_files = 100;
/// After a file that fails a scan, it looks for others until it has this many, or has read this much more.
inline constexpr size_t listed_blockers = 20;
inline constexpr uint64_t bytes_after_blocker = uint64_t{256} << 20;
inline constexpr size_t listed_datasets = 10'000;
inline constexpr unsigned threads = 1024;
inline constexpr size_t globs = 1000;
inline constexpr size_t quantiles = 1000;
inline constexpr size_t covariance_bands = 512;
/// For --resize and --crop.
inline constexpr size_t preprocessed_side = 65'536;
/// For --frames.
inline constexpr uint64_t frames = 1'000'000;
inline constexpr uint64_t shards = 1'000'000;
/// Enough for ImageNet-21k's classes.
inline constexpr size_t groups = 25'000;
inline constexpr size_t series = 10'000;
/// The values of one series of labels. More are those of instances.
inline constexpr size_t classes = 1024;
/// Past this many names in one place, they are taken for those of samples or classes.
inline constexpr size_t sibling_names = 64;
/// Past this many templates, all names are.
inline constexpr size_t templates = 2048;
inline constexpr size_t project_bytes = size_t{1} << 20;
/// A file that describes a dataset, such as dataset.json.
inline constexpr size_t description_bytes = size_t{16} << 20;
inline constexpr size_t channel_pattern_bytes = 256;
inline constexpr int json_depth = 32;
inline constexpr size_t json_keys = 10'000;
/// A model's config may map each of ImageNet-21k's labels.
inline constexpr size_t config_keys = 50'000;
inline constexpr uint64_t json_file_bytes = uint64_t{64} << 20;
/// In one record.
inline constexpr size_t model_inputs = 256;
/// What is read of a PyTorch file's pickles, code and small tensors together.
inline constexpr uint64_t checkpoint_bytes = uint64_t{512} << 20;
/// Training code, YAML or a model card.
inline constexpr uint64_t source_text_bytes = uint64_t{16} << 20;
/// SQLite keeps no larger value.
inline constexpr uint64_t document_bytes = 1'000'000'000;

inline constexpr uint64_t cache_bytes = uint64_t{8} << 30;
inline constexpr size_t cache_entry_bytes = size_t{64} << 20;
inline constexpr int64_t cache_days = 30;

}  // namespace pixstat::limits
