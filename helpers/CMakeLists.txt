# The helper programs. Core is told their libraries' files, so that the cache does not outlive an update.

file(REAL_PATH ${OPENCV_IMGCODECS_LIBRARY} imgcodecs)
file(REAL_PATH ${OPENCV_IMGPROC_LIBRARY} imgproc)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_OPENCV_LIBRARIES=\"${imgcodecs}\",\"${imgproc}\"")

# What a helper program links: the protocol, and the few parts of core that a decoder needs.
add_library(pixstat_helper STATIC serve/serve.cpp serve/memory_cap.cpp ../core/formats/helper/protocol.cpp
  ../core/base/bytes.cpp ../core/base/file.cpp ../core/base/text.cpp ../core/image/kind.cpp ../core/image/pixels.cpp)
target_link_libraries(pixstat_helper PUBLIC fmt::fmt Threads::Threads)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(pixstat_helper PRIVATE PIXSTAT_SANITIZED)
endif()
unite_by_folder(pixstat_helper)

# A helper program is built with core, from its folder and the SOURCES that it takes from core,
# and cmake/install.cmake installs it.
function(add_helper_program name folder)
  cmake_parse_arguments(PARSE_ARGV 2 helper "" "" "SOURCES;INCLUDES;LIBRARIES")
  file(GLOB own_sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${own_sources})
  unite_by_folder(${name})
  target_sources(${name} PRIVATE ${helper_SOURCES})
  target_include_directories(${name} SYSTEM PRIVATE ${helper_INCLUDES})
  target_link_libraries(${name} PRIVATE pixstat_helper ${helper_LIBRARIES})
  add_dependencies(pixstat_core ${name})
  set_property(GLOBAL APPEND PROPERTY PIXSTAT_HELPER_PROGRAMS ${name})
endfunction()

# pixstat-NAME loads libraries from the folder NAME beside it, which in the build folder is a link. CMake's own RPATH
# for a build would end in an empty entry, which means the working directory.
function(load_libraries_from name prefix)
  file(CREATE_LINK ${prefix}/lib ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  target_link_options(pixstat-${name} PRIVATE LINKER:-rpath-link,${prefix}/lib)
  set_target_properties(pixstat-${name} PROPERTIES INSTALL_RPATH "$ORIGIN/${name};${CMAKE_INSTALL_RPATH}" BUILD_WITH_INSTALL_RPATH ON)
endfunction()

add_helper_program(pixstat-opencv opencv
  INCLUDES ${OPENCV_INCLUDE_DIR}
  LIBRARIES PkgConfig::openexr ${OPENCV_IMGCODECS_LIBRARY} ${OPENCV_IMGPROC_LIBRARY} ${OPENCV_CORE_LIBRARY})

add_helper_program(pixstat-dicom dicom
  INCLUDES ${GDCM_INCLUDE_DIR}
  LIBRARIES ${GDCM_MSFF_LIBRARY} ${GDCM_DICT_LIBRARY} ${GDCM_DSED_LIBRARY} ${GDCM_COMMON_LIBRARY} ZLIB::ZLIB)
file(REAL_PATH ${GDCM_MSFF_LIBRARY} gdcm)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_GDCM_LIBRARY=\"${gdcm}\"")

add_helper_program(pixstat-hdf5 hdf5
  INCLUDES ${HDF5_INCLUDE_DIR}
  LIBRARIES ${HDF5_LIBRARY} ${ZSTD_LIBRARY})
if(OWN_HDF5_LIBRARY)
  load_libraries_from(hdf5 ${PIXSTAT_HDF5})
endif()
target_compile_definitions(pixstat-hdf5 PRIVATE H5_USE_110_API)

add_helper_program(pixstat-avif avif SOURCES ../core/image/unpack.cpp LIBRARIES PkgConfig::avif)
file(REAL_PATH ${pkgcfg_lib_avif_avif} avif)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_AVIF_LIBRARY=\"${avif}\"")

add_helper_program(pixstat-heic heic LIBRARIES PkgConfig::heif)
file(REAL_PATH ${pkgcfg_lib_heif_heif} heif)
file(REAL_PATH ${DE265_LIBRARY} de265)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_HEIC_LIBRARIES=\"${heif}\",\"${de265}\"")

add_helper_program(pixstat-jxl jpeg_xl
  SOURCES ../core/formats/images/jpeg.cpp ../core/formats/images/orientation.cpp ../core/image/unpack.cpp
          ../core/base/simd.cpp $<TARGET_OBJECTS:pixstat_fast_jpeg>
  LIBRARIES PkgConfig::jxl PkgConfig::base_libraries)
file(REAL_PATH ${pkgcfg_lib_jxl_jxl} jxl)
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_JXL_LIBRARY=\"${jxl}\"")

add_helper_program(pixstat-video video LIBRARIES PkgConfig::ffmpeg)
# The link by this name stays when a new release replaces the file.
string(REGEX MATCH "^[0-9]+" avcodec_major ${ffmpeg_libavcodec_VERSION})
target_compile_definitions(pixstat_core PRIVATE "PIXSTAT_AVCODEC_LIBRARY=\"${ffmpeg_libavcodec_LIBDIR}/libavcodec.so.${avcodec_major}\"")

if(ARROW_LIBRARIES)
  add_helper_program(pixstat-arrow arrow INCLUDES ${PIXSTAT_ARROW}/include LIBRARIES ${ARROW_LIBRARIES})
  load_libraries_from(arrow ${PIXSTAT_ARROW})
endif()
