// Every form of the engine's own kernels, and the bytes that each reads and writes. A new kernel is listed here.
#pragma once

#include <type_traits>

#include "engine/backends/gpu/kernels/layer_kernels.hpp"
#include "engine/optimizers/fused_kernels.hpp"

namespace sweepmap::engine {

// Calls visit<Kernel>() for each.
template <typename Visit>
void for_each_kernel(const Visit& visit) {
  const auto each_of = [&]<typename... Kernels>() { (visit.template operator()<Kernels>(), ...); };
  const auto each_form = [&]<template <typename, int> typename Kernel, int Wide>() {
    each_of.template operator()<Kernel<Bf16, Wide>, Kernel<Bf16, 1>, Kernel<float, Wide>, Kernel<float, 1>>();
  };
  each_form.template operator()<AddAndNorm, 4>();
  each_form.template operator()<AddAndNormBackward, 4>();
  each_form.template operator()<Drop, 4>();
  each_form.template operator()<AddNormGradients, 8>();
  each_form.template operator()<AddBiasGradient, 8>();
  each_of.template operator()<AddWordGradients, DecayRows<4>, SumSquares<4>, SumSquares<1>, FinishNorm, UpdateValues<4>,
                              UpdateValues<1>>();
}

// Each matrix counts once, as a team's second look at its row comes from the cache.
template <typename Low, int N>
double bytes_moved(const AddAndNorm<Low, N>& kernel, double teams) {
  return teams * kernel.width * (3 * sizeof(float) + 2 * sizeof(Low));
}

template <typename Low, int N>
double bytes_moved(const AddAndNormBackward<Low, N>& kernel, double teams) {
  return teams * kernel.width * (3 * sizeof(float) + 2 * sizeof(Low));
}

template <typename T, int N>
double bytes_moved(const Drop<T, N>& kernel, double teams) {
  return teams * kernel.width * 2 * sizeof(T);
}

template <typename Low, int N>
double bytes_moved(const AddNormGradients<Low, N>& kernel, double teams) {
  return teams * N * static_cast<double>(kernel.rows) * (2 * sizeof(float) + sizeof(Low));
}

template <typename Low, int N>
double bytes_moved(const AddBiasGradient<Low, N>& kernel, double teams) {
  return teams * N * static_cast<double>(kernel.rows) * sizeof(Low);
}

inline double bytes_moved(const AddWordGradients& kernel, double teams) {
  return teams * static_cast<double>(kernel.width) * 3 * sizeof(float);
}

// AdamW's are not counted.
template <typename Kernel>
  requires std::is_same_v<Kernel, DecayRows<4>> || std::is_same_v<Kernel, FinishNorm> || requires { &Kernel::spans; }
double bytes_moved(const Kernel& /*kernel*/, double /*teams*/) {
  return 0;
}

}  // namespace sweepmap::engine
