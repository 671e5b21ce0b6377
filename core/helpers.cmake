# The helper programs. Core is told their libraries' files, so that the cache does not outlive an update.

file(REAL_PATH ${OPENCV_IMGCODECS_LIBRARY} imgcodecs)
file(REAL_PATH ${OPENCV_IMGPROC_LIBRARY} imgproc)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_OPENCV_LIBRARIES=\"${imgcodecs}\",\"${imgproc}\"")

# What a helper program links: the protocol, and the few parts of core that a decoder needs.
add_library(pixstat_helper STATIC formats/helper/serve.cpp formats/helper/protocol.cpp formats/helper/memory_cap.cpp
                                  base/bytes.cpp base/file.cpp base/text.cpp image/kind.cpp image/pixels.cpp)
target_link_libraries(pixstat_helper PUBLIC fmt::fmt Threads::Threads)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(pixstat_helper PRIVATE PIXSTAT_SANITIZED)
endif()
unite_by_folder(pixstat_helper)

# A helper program is built with core, and cmake/install.cmake installs it.
function(add_helper_program name)
  cmake_parse_arguments(PARSE_ARGV 1 helper "" "" "SOURCES;INCLUDES;LIBRARIES")
  add_executable(${name} ${helper_SOURCES})
  target_include_directories(${name} SYSTEM PRIVATE ${helper_INCLUDES})
  target_link_libraries(${name} PRIVATE pixstat_helper ${helper_LIBRARIES})
  add_dependencies(pixstat_core ${name})
  set_property(GLOBAL APPEND PROPERTY PIXSTAT_HELPER_PROGRAMS ${name})
endfunction()

add_helper_program(pixstat-opencv
  SOURCES formats/images/opencv_helper.cpp
  INCLUDES ${OPENCV_INCLUDE_DIR}
  LIBRARIES PkgConfig::openexr ${OPENCV_IMGCODECS_LIBRARY} ${OPENCV_IMGPROC_LIBRARY} ${OPENCV_CORE_LIBRARY})

file(GLOB dicom_sources CONFIGURE_DEPENDS formats/volumes/dicom_helper/*.cpp)
add_helper_program(pixstat-dicom
  SOURCES formats/volumes/dicom_helper.cpp ${dicom_sources}
  INCLUDES ${GDCM_INCLUDE_DIR}
  LIBRARIES ${GDCM_MSFF_LIBRARY} ${GDCM_DICT_LIBRARY} ${GDCM_DSED_LIBRARY} ${GDCM_COMMON_LIBRARY} ZLIB::ZLIB)
unite_by_folder(pixstat-dicom)
file(REAL_PATH ${GDCM_MSFF_LIBRARY} gdcm)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_GDCM_LIBRARY=\"${gdcm}\"")

add_helper_program(pixstat-hdf5
  SOURCES formats/chunked/hdf5_helper.cpp
  INCLUDES ${HDF5_INCLUDE_DIR}
  LIBRARIES ${HDF5_LIBRARY} ${ZSTD_LIBRARY})
set_target_properties(pixstat-hdf5 PROPERTIES INSTALL_RPATH "$ORIGIN/hdf5;${CMAKE_INSTALL_RPATH}")
target_compile_definitions(pixstat-hdf5 PRIVATE H5_USE_110_API)

add_helper_program(pixstat-avif SOURCES formats/images/avif_helper.cpp image/unpack.cpp LIBRARIES PkgConfig::avif)
file(REAL_PATH ${pkgcfg_lib_avif_avif} avif)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_AVIF_LIBRARY=\"${avif}\"")

add_helper_program(pixstat-heic SOURCES formats/images/heic_helper.cpp LIBRARIES PkgConfig::heif)
file(REAL_PATH ${pkgcfg_lib_heif_heif} heif)
file(REAL_PATH ${DE265_LIBRARY} de265)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_HEIC_LIBRARIES=\"${heif}\",\"${de265}\"")

add_helper_program(pixstat-jxl
  SOURCES formats/images/jpeg_xl_helper.cpp formats/images/jpeg.cpp formats/images/orientation.cpp image/unpack.cpp
          base/simd.cpp $<TARGET_OBJECTS:pixstat_fast_jpeg>
  LIBRARIES PkgConfig::jxl PkgConfig::base_libraries)
file(REAL_PATH ${pkgcfg_lib_jxl_jxl} jxl)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_JXL_LIBRARY=\"${jxl}\"")

file(GLOB video_sources CONFIGURE_DEPENDS formats/video/video_helper/*.cpp)
add_helper_program(pixstat-video SOURCES formats/video/video_helper.cpp ${video_sources} LIBRARIES PkgConfig::ffmpeg)
unite_by_folder(pixstat-video)
# The link by this name stays when a new release replaces the file.
string(REGEX MATCH "^[0-9]+" avcodec_major ${ffmpeg_libavcodec_VERSION})
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_AVCODEC_LIBRARY=\"${ffmpeg_libavcodec_LIBDIR}/libavcodec.so.${avcodec_major}\"")

if(ARROW_LIBRARIES)
  file(GLOB arrow_sources CONFIGURE_DEPENDS formats/tables/arrow_helper/*.cpp)
  add_helper_program(pixstat-arrow
    SOURCES formats/tables/arrow_helper.cpp ${arrow_sources} base/temporary_file.cpp
    INCLUDES ${PIXSTAT_ARROW}/include
    LIBRARIES ${ARROW_LIBRARIES})
  set_target_properties(pixstat-arrow PROPERTIES INSTALL_RPATH "$ORIGIN/arrow;${CMAKE_INSTALL_RPATH}")
  unite_by_folder(pixstat-arrow)
endif()
