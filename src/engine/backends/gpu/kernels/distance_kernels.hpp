// What MPNet and DeBERTa add to attention's scores. Both are terms by head, token and distance: the query's, and for
// DeBERTa the key's as well, in further heads. Query i and key j are at distance number i - j + longest - 1, of
// 2 × longest. The bias that attention takes is padded: [sequence, head, query, key].
#pragma once

#include <bit>
#include <cstdint>

#include "engine/backends/gpu/kernels/pack.hpp"
#include "engine/backends/gpu/kernels/team.hpp"

namespace sweepmap::engine {

struct DistanceLayout {
  static constexpr int pack = 8;  // It divides `longest`.

  const std::int32_t* offsets;
  int heads;
  int longest;
  bool has_key_terms;
  float scale;
};

// Also hides the padding from every query. A team for each sequence's query.
template <typename T>
struct TermsToBias {
  DistanceLayout layout;
  const T* terms;
  std::int64_t head_stride;
  std::int64_t token_stride;  // 0 if all tokens have the same terms.
  T* bias;

  void operator()(const Team& team) const {
    constexpr int pack = DistanceLayout::pack;
    const int longest = layout.longest;
    const std::int64_t sequence = static_cast<int>(team.index) / longest;
    const int query = static_cast<int>(team.index) % longest;
    const int start = layout.offsets[sequence];
    const int length = layout.offsets[sequence + 1] - start;
    for (int next = team.lane * pack; next < layout.heads * longest; next += team.lanes * pack) {
      const int head = next / longest;
      Pack<float, pack> row;
      for (int i = 0; i < pack; ++i) {
        const int key = next % longest + i;
        row.at[i] = key < length ? 0 : std::bit_cast<float>(0xFF800000U);  // Minus infinity.
        if (key >= length || query >= length) continue;
        const T* at_distance = terms + query - key + longest - 1;
        const auto term = [&](int of, int token) {
          return static_cast<float>(at_distance[of * head_stride + (start + token) * token_stride]);
        };
        row.at[i] = layout.scale * (term(head, query) + (layout.has_key_terms ? term(layout.heads + head, key) : 0));
      }
      store(bias + ((sequence * layout.heads + head) * longest + query) * longest + next % longest, row);
    }
  }
};

// A team for each token.
template <typename T>
struct TermsToBiasBackward {
  DistanceLayout layout;
  const std::int32_t* cells;
  std::int64_t tokens;
  const T* d_bias;
  T* d_terms;  // Without gaps.

  void operator()(const Team& team) const {
    constexpr int pack = DistanceLayout::pack;
    const int longest = layout.longest;
    const int distances = 2 * longest;
    const std::int64_t sequence = cells[team.index] / longest;
    const int own = cells[team.index] % longest;
    const int length = layout.offsets[sequence + 1] - layout.offsets[sequence];
    const int all_heads = layout.heads * (layout.has_key_terms ? 2 : 1);
    for (int next = team.lane * pack; next < all_heads * distances; next += team.lanes * pack) {
      const int head = next / distances;
      const bool is_query = head < layout.heads;
      const T* scores = d_bias + (sequence * layout.heads + head % layout.heads) * longest * longest;
      Pack<float, pack> row{};
      for (int i = 0; i < pack; ++i) {
        const int distance = next % distances + i - (longest - 1);
        const int other = is_query ? own - distance : own + distance;
        if (other < 0 || other >= length) continue;
        row.at[i] = layout.scale * static_cast<float>(scores[is_query ? own * longest + other : other * longest + own]);
      }
      store(d_terms + (head * tokens + team.index) * distances + next % distances, row);
    }
  }
};

}  // namespace sweepmap::engine
