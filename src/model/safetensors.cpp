#include "model/safetensors.hpp"

#include <algorithm>
#include <cstring>

#include "common/error.hpp"
#include "common/foreign_json.hpp"

namespace sweepmap {
namespace {

constexpr std::uint64_t longest_header = 100'000'000;  // The format's own limit.

bool is_list_of_sizes(const nlohmann::json& entry, const char* key) {
  const auto is_size = [](const nlohmann::json& n) { return n.is_number_unsigned() && n.get<std::int64_t>() >= 0; };
  return entry.contains(key) && entry[key].is_array() && std::all_of(entry[key].begin(), entry[key].end(), is_size);
}

StoredTensor read_entry(const std::string& name, const nlohmann::json& entry, std::string_view data,
                        const fs::path& path) {
  if (!entry.contains("dtype") || !entry["dtype"].is_string() || !is_list_of_sizes(entry, "shape") ||
      !is_list_of_sizes(entry, "data_offsets") || entry["data_offsets"].size() != 2 ||
      entry["data_offsets"][0] > entry["data_offsets"][1]) {
    throw InputError("{}: tensor '{}' lacks a valid dtype, shape or data_offsets", path.string(), name);
  }
  const auto begin = entry["data_offsets"][0].get<std::size_t>();
  const auto end = entry["data_offsets"][1].get<std::size_t>();
  if (end > data.size()) {
    throw InputError("{}: tensor '{}' ends at byte {} of {}. The file is cut short; copy or download it again",
                     path.string(), name, end, data.size());
  }
  StoredTensor tensor{entry["dtype"].get<std::string>(), entry["shape"].get<std::vector<std::int64_t>>(),
                      data.substr(begin, end - begin), path};
  auto expected =
      static_cast<double>(tensor.bytes_per_float());  // A double, so that no shape can overflow into the right size.
  for (const std::int64_t size : tensor.shape) expected *= static_cast<double>(size);
  if (tensor.holds_floats() && expected != static_cast<double>(tensor.bytes.size())) {
    throw InputError("{}: tensor '{}' has {} bytes, but its shape and type need {:.0f}", path.string(), name,
                     tensor.bytes.size(), expected);
  }
  return tensor;
}

// The format has no gaps or overlaps, so either means that offsets are wrong and tensors would be read askew.
void check_tiling(std::vector<std::string_view> parts, std::string_view data, const fs::path& path) {
  std::ranges::sort(parts, {}, [](std::string_view part) { return std::pair(part.data(), part.size()); });
  parts.push_back(data.substr(data.size()));
  const char* next = data.data();
  for (const std::string_view part : parts) {
    if (part.data() != next) throw InputError("{}: its tensors overlap or leave a gap; it is damaged", path.string());
    next += part.size();
  }
}

}  // namespace

StoredTensors read_safetensors(std::string_view bytes, const fs::path& path) {
  std::uint64_t header_size = 0;
  if (bytes.size() < sizeof header_size) throw InputError("{}: the file is empty or cut short", path.string());
  std::memcpy(&header_size, bytes.data(), sizeof header_size);
  bytes.remove_prefix(sizeof header_size);
  if (header_size > longest_header) {
    throw InputError("{}: not a safetensors file: it claims a header of {} bytes", path.string(), header_size);
  }
  if (header_size > bytes.size()) {
    throw InputError("{}: the file is cut short in its header; copy or download it again", path.string());
  }

  const nlohmann::json header = parse_json_object(bytes.substr(0, header_size), path);
  const std::string_view data = bytes.substr(header_size);
  StoredTensors tensors;
  std::vector<std::string_view> parts;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") continue;
    parts.push_back((tensors[name] = read_entry(name, entry, data, path)).bytes);
  }
  check_tiling(std::move(parts), data, path);
  return tensors;
}

}  // namespace sweepmap
