# Sourced by the other scripts, in the project's root. Finds what they need and installs what is missing.

apt_install() {
  if ! command -v apt-get >/dev/null; then
    echo "error: please install the equivalents of these Debian packages: $*" >&2
    exit 1
  fi
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  echo "Installing with apt-get: $*"
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# need 'TEST' PACKAGE... notes the packages for install_needed unless the test passes.
missing=()
need() { eval "$1" >/dev/null 2>&1 || missing+=("${@:2}"); }
install_needed() {
  [ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
  missing=()
}

# Prints the prefix of an MLIR 22: the one in MLIR_DIR, or one with an llvm-config on the PATH.
find_mlir() {
  local config prefix
  for config in ${MLIR_DIR:+"$MLIR_DIR/../../../bin/llvm-config"} llvm-config-22 llvm-config; do
    [[ $("$config" --version 2>/dev/null) == 22.* ]] || continue
    prefix=$("$config" --prefix)
    if [ -d "$prefix/lib/cmake/mlir" ] && [ -x "$prefix/bin/mlir-tblgen" ]; then
      echo "$prefix"
      return
    fi
  done
  return 1
}

# need_python 'MODULE...' REQUIREMENT... installs the requirements into .venv unless the modules are there.
need_python() {
  [ -x .venv/bin/python ] || python3 -m venv .venv
  .venv/bin/python -c "import ${1// /, }" 2>/dev/null && return
  echo "Installing with pip into .venv: ${*:2}"
  .venv/bin/python -m pip install --quiet --disable-pip-version-check "${@:2}"
}

need find_mlir libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools clang-22 lld-22 libzstd-dev zlib1g-dev
need 'command -v cmake' cmake
need 'command -v ninja' ninja-build
need 'command -v c++' g++
need 'python3 -c "import ensurepip"' python3-venv
install_needed
llvm_prefix=$(find_mlir)
export LLVM_BIN=$llvm_prefix/bin

# configure [CMAKE_FLAG...] prefers the clang and lld that come with this MLIR, since they are much faster.
configure() {
  local first=()
  if [ ! -f build/CMakeCache.txt ]; then
    first=(-G Ninja "-DMLIR_DIR=$llvm_prefix/lib/cmake/mlir")
    if [ -z "${CXX:-}" ] && [ -x "$LLVM_BIN/clang++" ]; then
      first+=("-DCMAKE_C_COMPILER=$LLVM_BIN/clang" "-DCMAKE_CXX_COMPILER=$LLVM_BIN/clang++" -DSWZ_PRECOMPILE_HEADERS=ON)
      [ ! -x "$LLVM_BIN/ld.lld" ] || first+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld)
    fi
  fi
  cmake -S . -B build --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${first[@]}" "$@"
}
