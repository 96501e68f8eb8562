// The choices that settings offer. Job files and run ids hold their words, so a word never changes.
#pragma once

#include "common/enum_names.hpp"
#include "data/selection.hpp"
#include "engine/compute.hpp"
#include "engine/graph/freeze.hpp"

namespace sweepmap {

enum class RecordTrain { after_epoch, during, none };

inline EnumNames<RecordTrain> enum_names(RecordTrain) {
  using enum RecordTrain;
  return {{after_epoch, "after_epoch"}, {during, "during"}, {none, "none"}};
}

enum class KeepWeights { none, best, last, both };

inline EnumNames<KeepWeights> enum_names(KeepWeights) {
  using enum KeepWeights;
  return {{none, "none"}, {best, "best"}, {last, "last"}, {both, "both"}};
}

enum class RateSchedule { linear, constant };

inline EnumNames<RateSchedule> enum_names(RateSchedule) {
  using enum RateSchedule;
  return {{linear, "linear"}, {constant, "constant"}};
}

enum class Multitask { proportional, in_turn, paired, none };

inline EnumNames<Multitask> enum_names(Multitask) {
  using enum Multitask;
  return {{proportional, "proportional"}, {in_turn, "in_turn"}, {paired, "paired"}, {none, "none"}};
}

enum class RemoveControl { none, random, same_labels };

inline EnumNames<RemoveControl> enum_names(RemoveControl) {
  using enum RemoveControl;
  return {{none, "none"}, {random, "random"}, {same_labels, "same_labels"}};
}

inline EnumNames<RemoveBy> enum_names(RemoveBy) {
  using enum RemoveBy;
  return {{overlap, "overlap"}, {minority, "minority"}, {file, "file"}, {random, "random"}, {none, "none"}};
}

// A number stands for Extent::layers.
inline EnumNames<Freeze::Extent> enum_names(Freeze::Extent) {
  using enum Freeze::Extent;
  return {{none, "none"}, {embeddings, "embeddings"}, {encoder, "encoder"}};
}

inline void to_json(Json& json, const Freeze& freeze) {
  json = freeze.extent == Freeze::Extent::layers ? Json(freeze.layers) : Json(freeze.extent);
}

inline void from_json(const Json& json, Freeze& freeze) {
  if (json.is_string()) {
    freeze = {json.get<Freeze::Extent>()};
  } else {
    freeze = {json == 0 ? Freeze::Extent::none : Freeze::Extent::layers, json.get<int>()};
  }
}

inline EnumNames<Device> enum_names(Device) { return {{Device::cpu, "cpu"}, {Device::cuda, "cuda"}}; }

inline EnumNames<Precision> enum_names(Precision) { return {{Precision::bf16, "bf16"}, {Precision::fp32, "fp32"}}; }

}  // namespace sweepmap
