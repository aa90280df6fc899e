# shellcheck shell=bash
# Installs what the other scripts need into .toolchain/, with no root. Source it, and call use_toolchain.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
toolchain=$root/.toolchain

# The release has the program and its SHA-256 as two files. HELIOCAST_MICROMAMBA_URL names a mirror of it.
fetch_micromamba() {
  local release=${HELIOCAST_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0}
  local file=$toolchain/micromamba checksum
  echo "Fetching micromamba" >&2
  checksum=$(curl -fsSL --retry 3 "$release/micromamba-linux-64.sha256") || return
  curl -fsSL --retry 3 -o "$file.part" "$release/micromamba-linux-64" || return
  if ! sha256sum --check --status <<<"${checksum%% *}  $file.part"; then
    rm "$file.part"
    echo "micromamba's checksum is wrong; try again, or put micromamba, mamba or conda on PATH" >&2
    return 1
  fi
  chmod +x "$file.part" && mv "$file.part" "$file"
}

find_installer() {
  type -P micromamba || type -P mamba || type -P conda || type -P "$toolchain/micromamba" ||
    { fetch_micromamba && echo "$toolchain/micromamba"; }
}

# install_environment NAME FILE: makes .toolchain/NAME from an environment file, unless it was made from that text.
install_environment() {
  local prefix=$toolchain/$1 file=$root/$2 installer
  mkdir -p "$toolchain"
  (
    flock 9
    cmp -s "$file" "$prefix/made-from.yml" && exit
    installer=$(find_installer) || exit
    echo "Installing $2 into .toolchain/$1" >&2
    rm -rf "$prefix"
    # A micromamba that the user does not have keeps its downloads in the checkout too.
    [[ $installer == "$toolchain"/* ]] && export MAMBA_ROOT_PREFIX=$toolchain/mamba
    "$installer" env create --yes --quiet --prefix "$prefix" --file "$file" >&2 && cp "$file" "$prefix/made-from.yml"
  ) 9>"$toolchain/lock"
}

csv_header_from_debian() {
  local options=(-qq -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
  type -P apt-get >/dev/null && mkdir -p lists/partial || return
  apt-get "${options[@]}" update >/dev/null 2>&1
  apt-get "${options[@]}" download libfccp-dev && dpkg-deb -x libfccp-dev_*.deb . && cp usr/include/libfccp/csv.h .
}

csv_header_from_upstream() {
  local commit=5a417973b4cea674a5e4a3b88a23098a2ab75479
  local checksum=ea73b25f4cae15710bbf5164d81cbb600b45322a1475f02c3705a90be76f67f9
  curl -fsSL --retry 3 -O "https://raw.githubusercontent.com/ben-strasser/fast-cpp-csv-parser/$commit/csv.h" || return
  sha256sum --check --status <<<"$checksum  csv.h" || { echo "the downloaded csv.h has the wrong checksum" >&2 && return 1; }
}

# fast-cpp-csv-parser is one header, which conda-forge does not have.
install_csv_parser() {
  local header=$toolchain/env/include/csv.h scratch
  [[ -f $header ]] && return
  scratch=$(mktemp -d "$toolchain/csv.XXXXXX")
  (cd "$scratch" && { cp /usr/include/libfccp/csv.h . 2>/dev/null || csv_header_from_debian || csv_header_from_upstream; }) &&
    mv "$scratch/csv.h" "$header"
  rm -rf "$scratch"
  [[ -f $header ]] || { echo "could not get fast-cpp-csv-parser; put its csv.h at $header" >&2 && return 1; }
}

use_toolchain() {
  if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "These scripts set up Linux on x86-64. For another system, see docs/installing.md" >&2
    return 1
  fi
  install_environment env environment.yml
  install_csv_parser
  export CONDA_PREFIX=$toolchain/env PATH=$toolchain/env/bin:$PATH
  export CC=$toolchain/env/bin/gcc CXX=$toolchain/env/bin/g++ CCACHE_DIR=${CCACHE_DIR:-$toolchain/ccache}
}

# build TARGET...: logs go to standard error, so that standard output holds only results.
build() {
  (
    flock 9
    cd "$root" || exit
    [[ -f build/build.ninja ]] || cmake --preset release --log-level=WARNING || exit
    cmake --build --preset release --parallel "$(nproc)" --target "$@"
  ) >&2 9>"$toolchain/lock"
}
