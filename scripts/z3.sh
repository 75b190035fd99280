# shellcheck shell=bash
# Sourced from the project's root by the other scripts. Unpacks a pinned Z3 from its makers' PyPI
# package under the target folder, and points Cargo at it.

z3_version=5.5.0.0
mkdir -p "${CARGO_TARGET_DIR:-target}"
target=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)
z3_home=$target/z3-$z3_version

if [[ ! -d $z3_home ]]; then
  echo "Fetching Z3 $z3_version" >&2
  unpacked=$(mktemp -d "$target/z3-download.XXXXXX")
  python3 -m pip install --quiet --disable-pip-version-check --no-deps --no-compile --only-binary :all: \
    --target "$unpacked" "z3-solver==$z3_version" >&2
  mv "$unpacked" "$z3_home"
fi

export Z3_NO_PKG_CONFIG=1
export Z3_LIBRARY_PATH_OVERRIDE=$z3_home/z3/lib
# The program records this folder itself, but the libraries' tests do not.
export LD_LIBRARY_PATH=$Z3_LIBRARY_PATH_OVERRIDE${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
