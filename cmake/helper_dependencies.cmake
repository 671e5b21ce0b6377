# What only the helper programs link.

# OpenCV's own CMake files come only with Debian's far larger libopencv-dev.
find_path(OPENCV_INCLUDE_DIR opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE_LIBRARY opencv_core REQUIRED)
find_library(OPENCV_IMGPROC_LIBRARY opencv_imgproc REQUIRED)
find_library(OPENCV_IMGCODECS_LIBRARY opencv_imgcodecs REQUIRED)
pkg_check_modules(openexr REQUIRED QUIET IMPORTED_TARGET OpenEXR>=3.1)

# GDCM's own CMake files need the packages of all its language bindings. conda-forge's package of GDCM has no headers,
# so the copy in ITK serves there.
find_path(GDCM_INCLUDE_DIR gdcmReader.h PATH_SUFFIXES gdcm-3.0 gdcm-3.2 ITK-5.4 REQUIRED)
foreach(part Common DICT DSED MSFF)
  string(TOUPPER GDCM_${part}_LIBRARY variable)
  find_library(${variable} NAMES gdcm${part} libitkgdcm${part}-5.4.so.1 NAMES_PER_DIR REQUIRED)
endforeach()
find_package(ZLIB REQUIRED)

include(${CMAKE_CURRENT_LIST_DIR}/hdf5.cmake)

pkg_check_modules(avif REQUIRED QUIET IMPORTED_TARGET libavif)
pkg_check_modules(heif REQUIRED QUIET IMPORTED_TARGET libheif>=1.15)
find_library(DE265_LIBRARY de265 REQUIRED DOC "The decoder behind libheif, whose updates empty the cache")
pkg_check_modules(jxl REQUIRED QUIET IMPORTED_TARGET libjxl>=0.7 libjpeg)
pkg_check_modules(ffmpeg REQUIRED QUIET IMPORTED_TARGET libavformat>=59 libavcodec libswscale libavutil)
include(${CMAKE_CURRENT_LIST_DIR}/arrow.cmake)
