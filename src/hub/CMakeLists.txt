find_package(CURL 8 REQUIRED)
find_package(OpenSSL REQUIRED)
sweepmap_library(hub
  SOURCES checksum.cpp download.cpp file_lock.cpp http.cpp hub_client.cpp model_cache.cpp repository_cache.cpp
          settings.cpp
  PRIVATE sweepmap::common CURL::libcurl OpenSSL::Crypto nlohmann_json::nlohmann_json spdlog::spdlog)
