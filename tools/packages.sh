# shellcheck shell=bash disable=SC2034
# The packages that each job needs, from Debian 12 or conda-forge, and how they are installed. To be sourced.

# What a program needs to link the C++ library.
library_packages=(
  pkg-config libtbb-dev nlohmann-json3-dev libfmt-dev libhwy-dev libxxhash-dev libdeflate-dev libisal-dev nettle-dev
  libarchive-dev libsqlite3-dev libpugixml-dev libjpeg62-turbo-dev libopenjp2-7-dev libtiff-dev libwebp-dev libgif-dev
  liblerc-dev libre2-dev libsqlitecpp-dev libutf8proc-dev libyaml-cpp-dev
  libblosc-dev libsnappy-dev liblz4-dev liblzf-dev libzstd-dev zlib1g-dev
)
build_packages=(
  g++ cmake ninja-build "${library_packages[@]}" libboost1.81-dev libboost-url1.81-dev libopencv-imgcodecs-dev
  libopencv-imgproc-dev libopenexr-dev libcurl4-openssl-dev libjs-chart.js catch2 libpng-dev
  libgdcm-dev libavif-dev libhdf5-dev libheif-dev libde265-dev libjxl-dev libavformat-dev libavcodec-dev libswscale-dev
)
packaging_packages=(dpkg-dev file)
runtime_packages=(
  libtbb12 libopencv-imgcodecs406 libfmt9 libhwy1 libxxhash0 libdeflate0 libisal2 libarchive13
  libjpeg62-turbo libopenjp2-7 libtiff6 liblerc4 libwebpdemux2 libgif7 libnettle8 libavif15 libre2-9
  libsqlite3-0 libpugixml1v5 libcurl4 ca-certificates libgdcm3.0 libhdf5-103-1 liblzf1 liblz4-1 libzstd1
  libheif1 libjxl0.7 libavformat59 libswscale6
)
# Other programs write the files that the tests read.
test_packages=(
  python3-pytest python3-numpy python3-pil python3-tifffile python3-jsonschema python3-h5py python3-netcdf4 python3-zarr
  libavif-bin libjpeg-turbo-progs libopenjp2-tools libtiff-tools zip zstd python3-pip python3-setuptools python3-wheel git
  python3-pydicom libgdcm-tools libheif-examples libjxl-tools ffmpeg python3-lmdb libmatio11 python3-mrcfile python3-astropy
  python3-xarray
)
# From version 21, clang-tidy does not search the system's headers, which halves its time.
lint_packages=(clang-format clang-tidy-22 flake8 mypy shellcheck node-typescript eslint)
# For clang-tidy on the Python module.
binding_packages=(python=3.12 nanobind)
browser_packages=(chromium chromium-sandbox chromium-driver firefox-esr python3-selenium poppler-utils)
deployment_packages=(debootstrap curl python3-pil)
fuzz_packages=(clang libclang-rt-14-dev llvm)
manual_packages=(ffmpeg curl git openssl ca-certificates)
interop_packages=(python3-torch)
bench_packages=(dataset-fashion-mnist ffmpeg time nginx-light wrk)
# For the helper program that reads Parquet and Arrow. Debian 12 has no Apache Arrow.
arrow_packages=('libparquet=25.*=*cpu')
# For the helper program that reads HDF5. Debian 12's library cannot open all that HDF5 2 writes.
hdf5_packages=('hdf5=2.*=nompi*')
# In place of Debian's, for other systems and for users without root. tools/conda/recipe.yaml names the same libraries.
conda_core_packages=(
  gxx=14 sysroot_linux-64=2.28 cmake ninja pkgconf tbb-devel nlohmann_json fmt libhwy xxhash libdeflate isa-l nettle
  libsqlite sqlitecpp pugixml libjpeg-turbo openjpeg libtiff libwebp-base giflib=5 re2 libutf8proc yaml-cpp blosc
  lerc snappy lz4-c liblzf zstd zlib libboost-devel libcurl libiconv
)
conda_helper_packages=('libopencv=4=headless*' openexr libitk-devel=5.4 libavif libde265 libjxl)
conda_build_packages=(
  "${conda_core_packages[@]}" "${conda_helper_packages[@]}" libarchive libheif ffmpeg hdf5 libarrow libparquet catch2=2
  libpng
)
conda_test_packages=(
  python=3.11 pytest 'numpy<2' pillow tifffile jsonschema h5py netcdf4 zarr=2 pydicom=2 python-lmdb libmatio pip
  setuptools wheel git zip mrcfile astropy-base xarray
)
# The other builds of these three link LZO, x264 and x265, which are under the GPL.
wheel_library_packages=(
  "${conda_core_packages[@]}" "${conda_helper_packages[@]}" 'libarchive=*=lgpl*' 'ffmpeg=8.*=lgpl*' 'libheif=*=lgpl*'
)
wheel_tool_packages=(scikit-build-core nanobind patchelf pyelftools wheel)
recipe_packages=(rattler-build)
aarch64_packages=(g++-aarch64-linux-gnu qemu-user)
# The consumers of our exports, and the libraries whose arrays the Python package takes.
conda_packages=(
  python=3.12 numpy pillow tifffile pytest py-opencv pytorch-cpu torchvision keras transformers timm safetensors onnx
  onnxruntime onnxscript monai torchgeo pydicom nibabel datasets lightning mlflow-skinny dvc pystac bioimageio.core
  xarray cftime h5py zarr dask-core
)
# Debian 12 has no driver for Firefox.
driver_packages=(geckodriver)
cluster_packages=(python=3.12 pytest numpy pillow jsonschema pyarrow pandas distributed seaweedfs)
# The benchmark's peers.
peer_packages=(
  python=3.12 numpy pillow tifffile py-opencv pytorch-cpu torchvision pyvips pydicom nibabel h5py zarr av imagehash pip
  xarray dask-core netcdf4
)
tables_packages=(python=3.12 pillow datasets)
# DALI is not built for the Python of the others.
dali_packages=(python=3.11 numpy nvidia-dali-python)

die() {
  echo "error: $*" >&2
  exit 1
}

install_packages() {
  [[ -z ${PIXSTAT_NO_INSTALL-} ]] || return 0
  command -v apt-get >/dev/null ||
    die "there is no apt here. Install your system's counterparts of these, and set PIXSTAT_NO_INSTALL=1: $*"

  local installed package missing=() as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo here. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  # Standard input may be the dataset.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

conda_program() {
  command -v micromamba || command -v mamba || command -v conda
}

# install_conda_packages FOLDER PACKAGE...
install_conda_packages() {
  local folder=$1 program
  shift
  [[ $(cat "$folder/pixstat-packages" 2>/dev/null) != "$*" ]] || return 0
  program=$(conda_program) || die "this needs micromamba, mamba or conda on PATH, to install from conda-forge: $*"
  echo "Installing from conda-forge into $folder: $*" >&2
  rm -rf "$folder"
  [[ -w ${HOME-} ]] || local -x HOME=${folder%/*} # For the cache of packages.
  "$program" create -y -q -p "$folder" --override-channels -c conda-forge "$@" >&2 </dev/null || return
  echo "$*" >"$folder/pixstat-packages"
}

# Whether this is Debian 12, and the packages are there or this user can install them.
can_use_debian() {
  grep -qsx VERSION_CODENAME=bookworm /etc/os-release && command -v apt-get >/dev/null || return
  ((EUID == 0)) || dpkg -s "$@" >/dev/null 2>&1 || sudo -n true 2>/dev/null || { [[ -t 0 ]] && id -nG | grep -qw sudo; }
}

# install_chart_js FOLDER: conda-forge has no package of it, so it comes from its makers' npm package.
install_chart_js() {
  export CHART_JS_FOLDER=$1
  [[ ! -f $1/chart.min.js ]] || return 0
  if ! command -v npm >/dev/null; then
    install_conda_packages "$1-npm" nodejs
    local PATH=$1-npm/bin:$PATH
  fi
  mkdir -p "$1"
  (cd "$1" && npm pack --silent --cache cache chart.js@3.9.1 >/dev/null </dev/null) || die "npm could not fetch Chart.js"
  tar -xf "$1"/chart.js-*.tgz -C "$1" --transform 's#.*/##' package/LICENSE.md package/dist/chart.min.js
}
