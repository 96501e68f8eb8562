// The environment variables that huggingface_hub reads, read the same way.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sweepmap {

constexpr std::string_view public_hub = "https://huggingface.co";

std::filesystem::path hub_cache_folder();
bool hub_is_offline();

struct HubAccess {
  std::string endpoint;  // Without a final slash.
  std::string token;     // Empty if there is none. Never part of a message.
  long metadata_patience_seconds;
  long download_patience_seconds;
};

// Throws InputError for an endpoint or token that cannot be one.
HubAccess hub_access();

}  // namespace sweepmap
