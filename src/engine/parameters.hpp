// Values, gradients and Adam's two moments, each in one flat buffer in the order of parameter_shapes().
#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "engine/matrix.hpp"
#include "engine/runtime.hpp"

namespace sweepmap::engine {

struct Slot {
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
  Parameters(const Architecture& architecture, const std::vector<int>& head_classes);

  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }
  // Throws std::invalid_argument for an unknown name.
  [[nodiscard]] const Slot& slot(const std::string& name) const;
  [[nodiscard]] const Network& network() const { return network_; }

  // Gradients and moments exist only after this call, so that evaluation takes a quarter of the memory.
  void prepare_for_training();
  [[nodiscard]] float* buffer(TensorRole role) const { return buffers_[static_cast<std::size_t>(role)].get(); }
  [[nodiscard]] std::span<float> numbers(const Slot& slot, TensorRole role) const {
    return {buffer(role) + slot.offset, static_cast<std::size_t>(slot.size())};
  }

  void randomize(const Slot& slot, std::uint64_t seed, double deviation) const;

 private:
  [[nodiscard]] Network make_network(const Architecture& architecture, std::size_t heads) const;

  std::vector<Slot> slots_;
  std::map<std::string, std::size_t> slot_numbers_;
  std::int64_t size_ = 0;
  std::array<Floats, 4> buffers_;
  bool prepared_ = false;
  Network network_;
};

}  // namespace sweepmap::engine
