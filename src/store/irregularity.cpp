#include "store/irregularity.hpp"

#include "common/strings.hpp"
#include "common/words.hpp"

namespace sweepmap {
namespace {

// Anyone may have written the provenance.
std::string word_in(const Json& provenance, const char* key) {
  return provenance.contains(key) ? plain_text(provenance[key]) : "";
}

std::string way_of_computing(const Json& provenance) {
  Words words{device_kind(provenance), word_in(provenance, "path"), word_in(provenance, "precision")};
  std::erase(words, "");
  return join(words, " ");
}

}  // namespace

std::string device_kind(const Json& provenance) {
  const std::string device = word_in(provenance, "device");
  return device.substr(0, device.find_first_of(" :"));
}

std::string irregularity_in(const Json& provenance) {
  Words ways;
  if (provenance.contains("resumed_from")) {
    for (const Json& earlier : provenance["resumed_from"]) add_once(ways, way_of_computing(earlier));
  }
  add_once(ways, way_of_computing(provenance));
  if (ways.size() > 1) return "resumed on another device or path (" + join(ways, ", then ") + ")";
  return provenance.contains("fast_path_failure") ? "fell back on the plain path, in fp32" : "";
}

}  // namespace sweepmap
