# For NVIDIA GPUs, ./dev adds these to environment.yml, in place of any of the same name.
# CUDA 12 and not 13, which needs driver 580 and no longer serves V100 and older cards.
dependencies:
  - gxx=14 # the newest that this nvcc installs beside
  - libtorch=2.10.*=cuda129_mkl*
  - cuda-version=12.9
  - cuda-nvcc=12.9 # nothing of ours is compiled by it, but CMake finds the toolkit by it
  - cuda-libraries-dev=12.9
  - cuda-nvtx-dev=12.9
  - libparquet=24 # built with the same protobuf as this LibTorch
