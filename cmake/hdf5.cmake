# Debian 12's HDF5 1.10 cannot open all that HDF5 2 writes, so conda-forge's is used where ./run has installed it.
set(PIXSTAT_HDF5 ${PROJECT_SOURCE_DIR}/build/conda-hdf5 CACHE PATH "The prefix of an HDF5 to use and to install, in place of the system's")

# As a glob, so that the build notices when ./run adds it later.
if(PIXSTAT_HDF5)
  file(GLOB OWN_HDF5_LIBRARY CONFIGURE_DEPENDS ${PIXSTAT_HDF5}/lib/libhdf5.so)
endif()
if(OWN_HDF5_LIBRARY)
  set(HDF5_INCLUDE_DIR ${PIXSTAT_HDF5}/include)
  set(HDF5_LIBRARY ${OWN_HDF5_LIBRARY})
else()
  # conda-forge's HDF5 1.14 has files neither for pkg-config nor for CMake.
  find_path(HDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
  find_library(HDF5_LIBRARY NAMES hdf5_serial hdf5 NAMES_PER_DIR REQUIRED)
endif()
# Compiled in, since the prefix may have a shared one that hides the system's.
find_library(ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)
