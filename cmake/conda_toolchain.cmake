# The compiler and the libraries of the conda environment in PIXSTAT_CONDA, and none of the system's.
set(conda $ENV{PIXSTAT_CONDA})
set(CMAKE_CXX_COMPILER ${conda}/bin/g++)
list(APPEND CMAKE_PREFIX_PATH ${conda})
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(ENV{PKG_CONFIG_LIBDIR} ${conda}/lib/pkgconfig:${conda}/share/pkgconfig)
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${conda}/include)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH ${conda}/lib)
set(Iconv_IS_BUILT_IN OFF CACHE BOOL "")  # Its iconv.h comes before the C library's.
set(Boost_USE_STATIC_LIBS OFF CACHE BOOL "")
set(PIXSTAT_ARROW ${conda} CACHE PATH "")
set(PIXSTAT_BUNDLE_ARROW OFF CACHE BOOL "")
set(PIXSTAT_HDF5 "" CACHE PATH "")
