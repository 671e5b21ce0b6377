file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "(_helper|_helper/[^/]*|/helper/serve|/fast_jpeg/[^/]*)\\.cpp$")

# It is compiled once, for core and for the helper that restores JPEGs from JPEG XL.
file(GLOB fast_jpeg_sources CONFIGURE_DEPENDS formats/images/fast_jpeg/*.cpp)
add_library(pixstat_fast_jpeg OBJECT ${fast_jpeg_sources})
target_include_directories(pixstat_fast_jpeg SYSTEM PRIVATE ${base_libraries_INCLUDE_DIRS})
unite_by_folder(pixstat_fast_jpeg)

add_library(pixstat_core STATIC ${sources} $<TARGET_OBJECTS:pixstat_fast_jpeg>)
target_include_directories(pixstat_core SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR} ${curl_INCLUDE_DIRS})
target_compile_features(pixstat_core PUBLIC cxx_std_20)
target_link_libraries(pixstat_core
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Boost::headers> TBB::tbb GIF::GIF PkgConfig::base_libraries PkgConfig::format_libraries
          SQLiteCpp ${UTF8PROC_LIBRARY} ${YAML_CPP_LIBRARY} ${BLOSC_LIBRARY} ${SNAPPY_LIBRARY}
          PkgConfig::codec_libraries ${CMAKE_DL_LIBS})

unite_by_folder(pixstat_core)
if(NOT PIXSTAT_WIDE_UNITS)  # It runs for each unit, so it is fully optimised.
  set_source_files_properties(document/tally.cpp PROPERTIES UNITY_GROUP UnifiedSource_accumulate)
endif()
optimise_lightly(pixstat_core aws checks document export lists loaders onnx options release)
# Highway includes each of these once for every instruction set. At -O0, g++ 12 builds code from it that gives wrong sums.
set_source_files_properties(stats/kernels.cpp image/resample_bytes.cpp formats/images/png_filter.cpp
                            formats/images/fast_jpeg/kernels.cpp formats/images/fast_jpeg/lanes.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS HWY_DISABLED_TARGETS=HWY_SSSE3
                                       COMPILE_OPTIONS $<$<NOT:$<CONFIG:Release>>:-O1>)

file(REAL_PATH ${OPENCV_IMGCODECS_LIBRARY} imgcodecs)
file(REAL_PATH ${OPENCV_IMGPROC_LIBRARY} imgproc)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_OPENCV_LIBRARIES=\"${imgcodecs}\",\"${imgproc}\"")

# What a helper program links: the protocol, and the few parts of core that a decoder needs.
add_library(pixstat_helper STATIC formats/helper/serve.cpp formats/helper/protocol.cpp base/bytes.cpp base/file.cpp
                                  base/text.cpp image/kind.cpp image/pixels.cpp)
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

add_helper_program(pixstat-hdf5 SOURCES formats/chunked/hdf5_helper.cpp LIBRARIES PkgConfig::hdf5)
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
  set_target_properties(pixstat-arrow PROPERTIES INSTALL_RPATH ${PIXSTAT_ARROW}/lib)
  unite_by_folder(pixstat-arrow)
endif()
