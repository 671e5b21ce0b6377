#pragma once

#include "core/dataset/containers.hpp"

/// The rows of the table in containers.cpp. A test peeks at the stream and reads nothing; `name` is in lower case.
namespace pixstat {

/// For bzip2, xz and zstd.
std::unique_ptr<Stream> open_libarchive_filter(Stream& stream);

bool is_tar(Stream& stream, std::string_view name);
std::unique_ptr<Container> open_tar(Stream& stream, std::string_view name, const Reading& reading);

bool is_zip(Stream& stream, std::string_view name);
std::unique_ptr<Container> open_zip(Stream& stream, std::string_view name, const Reading& reading);

bool is_npy(Stream& stream, std::string_view name);
std::unique_ptr<Container> open_npy(Stream& stream, std::string_view name, const Reading& reading);

bool is_npz(Stream& stream, std::string_view name);
std::unique_ptr<Container> open_npz(Stream& stream, std::string_view name, const Reading& reading);

bool is_idx(Stream& stream, std::string_view name);
std::unique_ptr<Container> open_idx(Stream& stream, std::string_view name, const Reading& reading);

bool is_cifar_name(std::string_view name);
bool is_cifar(Stream& stream, std::string_view name);
std::unique_ptr<Container> open_cifar(Stream& stream, std::string_view name, const Reading& reading);

bool is_tfrecord_name(std::string_view name);
bool is_tfrecord(Stream& stream, std::string_view name);
std::unique_ptr<Container> open_tfrecord(Stream& stream, std::string_view name, const Reading& reading);

/// A container that gives this one member.
std::unique_ptr<Container> only(Member member);

}  // namespace pixstat
