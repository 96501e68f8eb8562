// Values, gradients and Adam's two moments, each in one flat buffer in the order of parameter_shapes().
// The buffers are on the device, so on a GPU the pointers here are not the host's to read.
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/backends/gpu/kernels/pack.hpp"
#include "engine/engine.hpp"
#include "engine/matrix.hpp"
#include "engine/runtime.hpp"

namespace sweepmap::engine {

constexpr const char* word_table = "embeddings.word_embeddings.weight";

struct PlacedParameter {
  enum class Kind { matrix, bias, norm_scale };

  std::string name;
  Kind kind = Kind::matrix;
  std::int64_t offset = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  int group = 0;                  // 0 for the encoder, then 1 + the head's number.
  std::int64_t padding_row = -1;  // Of an embedding: starts at zero and gets no gradient.

  [[nodiscard]] std::int64_t size() const { return rows * columns; }
};

struct Embedding {
  Parameter table;
  std::int64_t padding_row = -1;
};

struct Layer {
  Linear query_key_value;
  Linear attention_output;
  LayerNorm attention_norm;
  Linear expand;
  Linear contract;
  LayerNorm output_norm;
};

// The flat buffers, seen as a model.
struct Network {
  Embedding words;
  Embedding positions;
  Embedding token_types;
  LayerNorm embedding_norm;
  std::vector<Layer> layers;
  Linear pooler;
  std::vector<Linear> heads;
  int attention_heads = 0;
};

class Parameters {
 public:
  Parameters(const Architecture& architecture, const std::vector<int>& head_classes, const Compute& compute);

  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] const std::vector<PlacedParameter>& slots() const { return slots_; }
  // Throws std::invalid_argument for an unknown name.
  [[nodiscard]] const PlacedParameter& slot(const std::string& name) const;
  [[nodiscard]] const Network& network() const { return network_; }

  // Gradients and moments are valid only after this call. On the CPU they take no memory until then.
  void prepare_for_training();
  [[nodiscard]] float* buffer(TensorRole role) const { return buffers_[static_cast<std::size_t>(role)].get(); }
  // In bf16, the values once more as the matmuls take them, at the same offsets. Otherwise null.
  [[nodiscard]] Bf16* rounded() const { return reinterpret_cast<Bf16*>(rounded_.get()); }
  void write(const PlacedParameter& slot, TensorRole role, std::span<const float> numbers) const;
  [[nodiscard]] std::vector<float> read(const PlacedParameter& slot, TensorRole role) const;

 private:
  [[nodiscard]] Network make_network(const Architecture& architecture, std::size_t heads) const;

  Device device_;
  std::vector<PlacedParameter> slots_;
  std::map<std::string, std::size_t> slot_numbers_;
  std::int64_t size_ = 0;
  std::array<Floats, 4> buffers_;
  Floats rounded_;
  bool prepared_ = false;
  Network network_;
};

// As transformers initialises the parameter.
std::vector<float> random_values(const PlacedParameter& slot, std::uint64_t seed, double deviation);

}  // namespace sweepmap::engine
