find_package(OpenSSL REQUIRED)
sweepmap_library(common
  SOURCES files.cpp json.cpp sha256.cpp strings.cpp
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto)
