# ./run conda builds it into the channel dist/conda.
context:
  version: ${{ env.get("PIXSTAT_VERSION") }}

package:
  name: pixstat
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    env:
      CHART_JS_FOLDER: ${{ env.get("CHART_JS_FOLDER") }}
    content:
      - >-
        cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DPython_EXECUTABLE=$PYTHON
        -DPIXSTAT_TESTS=OFF -DPIXSTAT_PYTHON_MODULE=ON -DPIXSTAT_WIDE_UNITS=ON -DBoost_USE_STATIC_LIBS=OFF
        -DPIXSTAT_ARROW=$PREFIX -DPIXSTAT_BUNDLE_ARROW=OFF -DPIXSTAT_HDF5= -DIconv_IS_BUILT_IN=OFF
      - cmake --build build -j $CPU_COUNT
      - cmake --install build --component program --strip
      - $PYTHON -m pip install --no-deps --no-build-isolation ./client/python
      - cmake --install build --component python --strip --prefix $SP_DIR

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - pkgconf
  host:
    - python
    - pip
    - setuptools
    - nanobind
    - tbb-devel
    - nlohmann_json
    - fmt
    - libhwy
    - xxhash
    - libdeflate
    - isa-l
    - nettle
    - libsqlite
    - sqlitecpp
    - pugixml
    - libjpeg-turbo
    - openjpeg
    - libtiff
    - lerc
    - libwebp-base
    - giflib 5.*
    - re2
    - libutf8proc
    - yaml-cpp
    - blosc
    - snappy
    - lz4-c
    - liblzf
    - zstd
    - zlib
    - libboost-devel
    - libcurl
    - libiconv
    - libarchive
    - libopencv 4.* headless*
    - openexr
    - libitk-devel 5.4.*
    - libavif
    - hdf5
    - libheif
    - libde265
    - libjxl
    - ffmpeg
    - libarrow
    - libparquet
  run:
    - python
    - xxhash
    - libitk 5.4.*

tests:
  - python:
      imports: [pixstat, pixstat._core]
      pip_check: false
  - script: pixstat --version

about:
  summary: The exact mean and standard deviation of each channel of an image dataset
  license: MIT
  license_file: LICENSE
