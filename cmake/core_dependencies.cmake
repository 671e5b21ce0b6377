# What the library links, here and in a project that has found it installed.
find_package(fmt 9 REQUIRED)
find_package(GIF 5 REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(SQLiteCpp 3.2 REQUIRED)
find_package(TBB 2021 REQUIRED)
find_package(Threads REQUIRED)

pkg_check_modules(base_libraries REQUIRED QUIET IMPORTED_TARGET libhwy libisal libxxhash nettle re2 sqlite3>=3.35)
pkg_check_modules(format_libraries REQUIRED QUIET IMPORTED_TARGET
                  Lerc>=4 libarchive libdeflate libjpeg libtiff-4>=4.5 libwebp libwebpdemux pugixml)
# Not through pkg-config: on conda-forge, ITK's package overwrites OpenJPEG's file for it.
find_path(OPENJPEG_INCLUDE_DIR openjpeg.h PATH_SUFFIXES openjpeg-2.5 REQUIRED)
find_library(OPENJPEG_LIBRARY openjp2 REQUIRED)
set_property(TARGET PkgConfig::format_libraries APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${OPENJPEG_INCLUDE_DIR})
set_property(TARGET PkgConfig::format_libraries APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${OPENJPEG_LIBRARY})

# Few scans use these, and each shared library adds to the time that every command takes to start.
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
find_library(YAML_CPP_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)
find_library(BLOSC_LIBRARY NAMES libblosc.a blosc REQUIRED)
find_library(SNAPPY_LIBRARY NAMES libsnappy.a snappy REQUIRED)
# libarchive loads all of these anyway, except the tiny liblzf, of which Debian has no archive.
pkg_check_modules(codec_libraries REQUIRED QUIET IMPORTED_TARGET liblz4 liblzf libzstd zlib)
