# shellcheck shell=bash
# Sourced by the scripts of this folder. They use the Python in $PYTHON, or python3.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
python=${PYTHON:-python3}

# For ccache to share objects among the scripts, each builds two folders below its sources, and all
# call the compiler by one name.
export CXX=${CXX:-c++}
if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
fi

# Copies the sources to a new folder, without any core that was built in place.
copy_checkout() {
  rm -rf "$1"
  mkdir -p "$1"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --ignore-failed-read -T - -cf - | tar -C "$1" -xf -
}

# Runs the C++ tests of a build of cpp/, installs the library and links another project to it.
test_cpp_build() {
  ctest --test-dir "$1" --output-on-failure --no-tests=error
  cmake --install "$1" --prefix "$1/prefix" >/dev/null
  cmake_build "$root/tests/native/consumer" "$1/consumer" -Deoc_ROOT="$1/prefix"
  "$1/consumer/consumer"
}

# Configures and builds with CMake, which also finds the Eigen and pybind11 that pip installed.
cmake_build() {
  local source=$1 binary=$2 packages
  shift 2
  packages=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  # An earlier run's cache may name tools in an environment that no longer exists.
  cmake --fresh -S "$source" -B "$binary" -G Ninja --log-level=WARNING \
    -DCMAKE_PREFIX_PATH="$packages" "$@"
  cmake --build "$binary" --parallel "$(getconf _NPROCESSORS_ONLN)" -- --quiet
}
