#include "model/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "common/bytes.hpp"
#include "common/error.hpp"
#include "common/foreign_json.hpp"
#include "common/strings.hpp"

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
  double expected = tensor.type == "F32" ? 4 : 2;  // A double, so that no shape can overflow into the right size.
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

std::set<std::string> shard_names(const fs::path& index_path) {
  const nlohmann::json index = parse_json_object(read_file(index_path), index_path);
  if (!index.contains("weight_map") || !index["weight_map"].is_object()) {
    throw InputError("{}: it has no weight_map", index_path.string());
  }
  std::set<std::string> names;
  for (const nlohmann::json& name : index["weight_map"]) {
    if (!name.is_string() || fs::path(name.get<std::string>()).has_parent_path()) {
      throw InputError("{}: {} is not the name of a file beside it", index_path.string(), name.dump());
    }
    names.insert(name.get<std::string>());
  }
  return names;
}

}  // namespace

std::vector<float> StoredTensor::floats() const {
  if (type == "F32") {
    std::vector<float> values(bytes.size() / sizeof(float));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
  }
  const bool is_half = type == "F16";
  std::vector<float> values(bytes.size() / 2);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, bytes.data() + 2 * i, 2);
    values[i] = is_half ? from_half(bits) : std::bit_cast<float>(std::uint32_t{bits} << 16);
  }
  return values;
}

Safetensors::Safetensors(const fs::path& folder) {
  const auto has = [&](const char* name) {
    std::error_code ignored;
    return fs::exists(folder / name, ignored);
  };
  if (has("model.safetensors")) {
    add_file(folder / "model.safetensors");
  } else if (has("model.safetensors.index.json")) {
    for (const std::string& name : shard_names(folder / "model.safetensors.index.json")) add_file(folder / name);
  } else if (has("pytorch_model.bin") || has("pytorch_model.bin.index.json")) {
    throw InputError(
        "{}: the weights are a pickle (pytorch_model.bin), and sweepmap reads safetensors. To convert them:\n"
        "  python -c \"import sys, transformers as t; d = sys.argv[1]; c = t.AutoConfig.from_pretrained(d); "
        "getattr(t, (c.architectures or ['AutoModel'])[0]).from_pretrained(d).save_pretrained(d)\" {}",
        folder.string(), shell_word(folder.string()));
  } else {
    throw InputError("{}: no model.safetensors; set pretrained: false to train from random weights", folder.string());
  }
}

void Safetensors::add_file(const fs::path& path) {
  std::string_view bytes = files_.emplace_back(path).bytes();
  if (bytes.starts_with("version https://git-lfs")) {
    throw InputError("{}: this is a Git LFS pointer, not the weights; run `git lfs pull`", path.string());
  }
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
  std::vector<std::string_view> parts;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") continue;
    const auto [place, is_new] = tensors_.emplace(name, read_entry(name, entry, data, path));
    if (!is_new) throw InputError("{}: tensor '{}' is also in {}", path.string(), name, place->second.file.string());
    parts.push_back(place->second.bytes);
  }
  check_tiling(std::move(parts), data, path);
}

}  // namespace sweepmap
