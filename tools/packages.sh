# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that each job needs, and how they are installed. To be sourced.

# What a program needs to link the C++ library.
library_packages=(
  pkg-config libtbb-dev nlohmann-json3-dev libfmt-dev libhwy-dev libxxhash-dev libdeflate-dev libisal-dev nettle-dev
  libarchive-dev libsqlite3-dev libpugixml-dev libjpeg62-turbo-dev libopenjp2-7-dev libtiff-dev libwebp-dev libgif-dev
  libre2-dev libsqlitecpp-dev libutf8proc-dev libyaml-cpp-dev
  libblosc-dev libsnappy-dev liblz4-dev liblzf-dev libzstd-dev zlib1g-dev
)
build_packages=(
  g++ cmake ninja-build "${library_packages[@]}" libboost1.81-dev libboost-url1.81-dev libopencv-imgcodecs-dev
  libopencv-imgproc-dev libopenexr-dev libcurl4-openssl-dev libprotozero-dev libjs-chart.js catch2 libpng-dev
  libgdcm-dev libavif-dev libhdf5-dev libheif-dev libde265-dev libjxl-dev libavformat-dev libavcodec-dev libswscale-dev
)
packaging_packages=(dpkg-dev file)
runtime_packages=(
  libtbb12 libopencv-imgcodecs406 libfmt9 libhwy1 libxxhash0 libdeflate0 libisal2 libarchive13
  libjpeg62-turbo libopenjp2-7 libtiff6 libwebpdemux2 libgif7 libnettle8 libavif15 libre2-9
  libsqlite3-0 libpugixml1v5 libcurl4 ca-certificates libgdcm3.0 libhdf5-103-1 liblzf1 liblz4-1 libzstd1
  libheif1 libjxl0.7 libavformat59 libswscale6
)
# Other programs write the files that the tests read.
test_packages=(
  python3-pytest python3-numpy python3-pil python3-tifffile python3-jsonschema python3-h5py python3-netcdf4 python3-zarr
  libavif-bin libjpeg-turbo-progs libopenjp2-tools libtiff-tools zip zstd python3-pip python3-setuptools python3-wheel git
  python3-pydicom libgdcm-tools libheif-examples libjxl-tools ffmpeg python3-lmdb libmatio11
)
lint_packages=(clang-format clang-tidy flake8 mypy shellcheck node-typescript eslint)
browser_packages=(chromium chromium-sandbox chromium-driver firefox-esr python3-selenium)
deployment_packages=(debootstrap curl python3-pil)
fuzz_packages=(clang libclang-rt-14-dev llvm)
interop_packages=(python3-torch)
bench_packages=(dataset-fashion-mnist time nginx-light wrk)
# For the helper program that reads Parquet and Arrow. Debian 12 has no Apache Arrow.
arrow_packages=('libparquet=25.*=*cpu')
# The consumers of our exports.
conda_packages=(
  python=3.12 numpy pillow tifffile pytest py-opencv pytorch-cpu torchvision keras transformers timm safetensors onnx
  onnxruntime monai torchgeo pydicom nibabel
)
# Debian 12 has no driver for Firefox.
driver_packages=(geckodriver)
cluster_packages=(python=3.12 pytest numpy pillow jsonschema pyarrow distributed seaweedfs)
# The benchmark's peers.
peer_packages=(python=3.12 numpy pillow tifffile py-opencv pytorch-cpu torchvision pyvips pydicom nibabel h5py zarr av)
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

# install_conda_packages FOLDER PACKAGE...
install_conda_packages() {
  local folder=$1
  shift
  [[ $(cat "$folder/pixstat-packages" 2>/dev/null) != "$*" ]] || return 0
  command -v micromamba >/dev/null || die "this needs micromamba on PATH, to install from conda-forge: $*"
  echo "Installing from conda-forge into $folder: $*" >&2
  rm -rf "$folder"
  micromamba create -y -q -p "$folder" --override-channels -c conda-forge "$@" >&2 || return
  echo "$*" >"$folder/pixstat-packages"
}
