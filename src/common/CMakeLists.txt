find_package(OpenSSL REQUIRED)
sweepmap_library(common
  SOURCES files.cpp sha256.cpp strings.cpp
  PRIVATE OpenSSL::Crypto)
