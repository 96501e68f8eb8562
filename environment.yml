name: sweepmap
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Building
  - gxx=15
  - sysroot_linux-64=2.28 # the glibc of RHEL and Rocky 8
  - cmake=4
  - ninja=1
  - ccache=4
  - pkg-config=0.29
  # The product
  - libtorch=2.13.*=cpu_mkl*
  - onednn=3
  - openmpi=5.0
  - hdf5=2.1.*=nompi* # 2.2 does not install beside Arrow
  - highfive=3.3
  - yaml-cpp=0.8
  - cli11=2
  - nlohmann_json=3.12
  - spdlog=1.17
  - libutf8proc=2.11
  - pcre2=10
  - libsentencepiece=0.2
  - libcurl=8
  - openssl=3
  - zlib=1
  - libarchive=3
  - libparquet=25
  - libboost-headers=1
  - vl-convert-python=1.9
  # Tests and benchmarks, with their independent references
  - gtest=1.18
  - benchmark=1.9
  - python=3.12
  - pytorch=2.13.*=cpu_mkl*
  - transformers=5.17
  - tokenizers=0.23
  - accelerate=1
  - peft=0.18
  - sentencepiece-python=0.2
  - protobuf=7 # for transformers to read a SentencePiece model
  - h5py=3.16
  - scipy=1
  - pandas=3
  - scikit-learn=1
  - pytest=9
  - pyarrow-core=25
  - jsonschema=4
  - compiler-rt=22 # libFuzzer and the sanitizers
  # The manual's site
  - mkdocs=1.6
  # Linters
  - clang-tools=22
  - clang-22 # the built-in headers that clang-tidy reads
  - shellcheck=0.11
  - ruff=0.16
  - mypy=1.20
