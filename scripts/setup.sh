# Sourced by the other scripts, in the project's root. Finds what they need and installs what is missing.

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo

apt_update() {
  [ -n "${apt_is_current:-}" ] || $sudo apt-get update -qq
  apt_is_current=1
}

apt_install() {
  if ! command -v apt-get >/dev/null; then
    echo "error: please install the equivalents of these Debian packages: $*" >&2
    exit 1
  fi
  echo "Installing with apt-get: $*"
  apt_update
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need 'TEST' PACKAGE... notes the packages for install_needed unless the test passes.
missing=()
need() { eval "$1" >/dev/null 2>&1 || missing+=("${@:2}"); }
install_needed() {
  [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
  missing=()
}

# Sets mlir_dir and llvm_prefix for an MLIR 22: the one in MLIR_DIR, or else one with an llvm-config on the PATH.
find_mlir() {
  local config folders
  for config in ${MLIR_DIR:+"$MLIR_DIR/../../../bin/llvm-config"} llvm-config-22 llvm-config; do
    [[ $("$config" --version 2>/dev/null) == 22.* ]] || continue
    llvm_prefix=$("$config" --prefix)
    folders=({"$("$config" --libdir)","$llvm_prefix/lib","$llvm_prefix/lib64"}/cmake/mlir)
    for mlir_dir in "${MLIR_DIR:-${folders[@]}}"; do
      [ -f "$mlir_dir/MLIRConfig.cmake" ] && [ -x "$mlir_dir/../../../bin/mlir-tblgen" ] && return
    done
  done
  return 1
}

explain_mlir() {
  cat >&2 <<'END'
error: swz needs MLIR 22, and this system's packages do not include it. Do one of these, then run this again.
  Debian or Ubuntu, from LLVM's own apt repository:
    wget https://apt.llvm.org/llvm.sh && sudo bash llvm.sh 22
  Any Linux, from conda-forge:
    micromamba create -n mlir22 -c conda-forge mlir=22 llvmdev=22 zlib zstd && micromamba activate mlir22
  Your own build, made with -DLLVM_BUILD_LLVM_DYLIB=ON and the NVPTX target:
    export MLIR_DIR=<prefix>/lib/cmake/mlir     (or lib64)
END
  exit 1
}

# sources PATTERN... lists tracked files, each ended by a zero byte.
sources() { git ls-files -z "$@"; }

# need_python 'MODULE...' REQUIREMENT... installs the requirements into .venv unless the modules are there.
need_python() {
  [ -x .venv/bin/python ] || python3 -m venv .venv
  .venv/bin/python -c "import ${1// /, }" 2>/dev/null && return
  echo "Installing with pip into .venv: ${*:2}"
  .venv/bin/python -m pip install --quiet --disable-pip-version-check "${@:2}"
}

if ! find_mlir; then
  if [ -n "${MLIR_DIR:-}" ]; then
    echo "error: MLIR_DIR must be the <prefix>/lib/cmake/mlir of an installed MLIR 22, with that LLVM's" \
      "llvm-config in <prefix>/bin or on the PATH; it is $MLIR_DIR" >&2
    exit 1
  fi
  command -v apt-get >/dev/null && apt_update && apt-cache show libmlir-22-dev >/dev/null 2>&1 || explain_mlir
  missing+=(libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 libzstd-dev zlib1g-dev)
fi
need 'command -v cmake' cmake
need 'command -v ninja' ninja-build
need 'command -v c++' g++
need 'python3 -c "import ensurepip"' python3-venv
install_needed
find_mlir || explain_mlir
export LLVM_BIN=$llvm_prefix/bin

# toolchain prints CMake flags, one a line, for the clang and lld that come with this MLIR, since they are much faster.
toolchain() {
  [ -z "${CXX:-}" ] && [ -x "$LLVM_BIN/clang++" ] || return 0
  printf '%s\n' "-DCMAKE_C_COMPILER=$LLVM_BIN/clang" "-DCMAKE_CXX_COMPILER=$LLVM_BIN/clang++"
  [ ! -x "$LLVM_BIN/ld.lld" ] || printf '%s\n' -DCMAKE_{EXE,MODULE}_LINKER_FLAGS=-fuse-ld=lld
}

# configure [CMAKE_FLAG...] configures build_dir, which is build by default.
configure() {
  local first=() build=${build_dir:-build}
  [ -f "$build/CMakeCache.txt" ] || mapfile -t first < <(echo "-DMLIR_DIR=$mlir_dir" && toolchain)
  cmake -S . -B "$build" -G Ninja --log-level=WARNING "${first[@]}" "$@" >/dev/null
}
