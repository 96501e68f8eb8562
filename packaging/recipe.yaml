# The conda package, for the CPU:  rattler-build build --recipe packaging --channel conda-forge --output-dir DIR
# Versions are those of environment.yml, and tests/install/test_recipe.py keeps them so.
package:
  name: sweepmap
  version: 0.3.0

source:
  path: ..

build:
  script:
    - >-
      cmake -G Ninja -B "$SRC_DIR/package-build" $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DSWEEPMAP_TESTS=OFF -DSWEEPMAP_PYTHON="$PREFIX/bin/python3"
    - cmake --build "$SRC_DIR/package-build" --parallel "$CPU_COUNT"
    - cmake --install "$SRC_DIR/package-build"

requirements:
  build:
    - gxx_linux-64 15.*
    - cmake 4.*
    - ninja 1.*
    - pkg-config 0.29.*
  host:
    - libtorch 2.13.* cpu_mkl*
    - onednn 3.*
    - openmpi 5.0.*
    - hdf5 2.1.* nompi*
    - highfive 3.3.*
    - yaml-cpp 0.8.*
    - cli11 2.*
    - nlohmann_json 3.12.*
    - spdlog 1.17.*
    - libutf8proc 2.11.*
    - pcre2 10.*
    - libsentencepiece 0.2.*
    - libcurl 8.*
    - openssl 3.*
    - zlib 1.*
    - libarchive 3.*
    - libparquet 25.*
    - libboost-headers 1.*
    - vl-convert-python 1.9.*
  run:
    - libtorch 2.13.* cpu_mkl*
    - libarrow 25.*
    - vl-convert-python 1.9.*

tests:
  - script:
      - sweepmap inspect toy_dev

about:
  summary: An experiment runner for studying why language models fail out of distribution
  license: Apache-2.0
  license_file: LICENSE
