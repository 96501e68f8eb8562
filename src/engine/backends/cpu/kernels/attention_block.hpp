// Attention works on one sequence and head at a time, which fits in the first-level cache.
// Scores are held as [key, query] with the queries padded to whole vectors. The softmax then runs down the columns,
// a vector of queries at once, and needs no sum across a vector.
#pragma once

#include <atomic>

#include "engine/backends/cpu/kernels/copies.hpp"
#include "engine/backends/cpu/kernels/kernels.hpp"
#include "engine/backends/cpu/kernels/small_gemm.hpp"
#include "engine/backends/cpu/kernels/workspace.hpp"

namespace sweepmap::engine {

inline std::int64_t padded(std::int64_t queries) { return (queries + lanes - 1) / lanes * lanes; }

inline std::int64_t score_count(const Attention& attention, std::int64_t sequence) {
  return attention.key_rows.length(sequence) * padded(attention.query_rows.length(sequence));
}

// One head of one sequence.
struct Block {
  const Attention& attention;
  std::int64_t sequence;
  std::int64_t head;
  std::int64_t score_offset;
  std::int64_t query_count = attention.query_rows.length(sequence);
  std::int64_t key_count = attention.key_rows.length(sequence);

  [[nodiscard]] Matrix of_queries(Matrix x) const { return part(x, attention.query_rows, 1); }
  [[nodiscard]] Matrix of_keys(Matrix x) const { return part(x, attention.key_rows, attention.op.group); }
  [[nodiscard]] Matrix of_scores(Matrix all) const { return {all.data + score_offset, key_count, padded(query_count)}; }
  [[nodiscard]] Matrix without_padding(Matrix scores) const { return scores.column_range(0, query_count); }
  [[nodiscard]] DropoutMask mask() const { return attention.dropout.mask(sequence, head); }

  [[nodiscard]] Matrix part(Matrix x, const TokenLayout& rows, int group) const {
    const std::int64_t width = x.columns * group / attention.op.heads;
    return x.row_range(rows.offsets[sequence], rows.length(sequence)).column_range(head / group * width, width);
  }
};

// Blocks differ in size, so each thread takes the next when it is free. No result depends on which thread that is.
// Heads that share their keys go to one thread, in order.
template <typename Body>
void for_each_block(const Attention& attention, const Body& body) {
  std::atomic<std::int64_t> next = 0;
  const int heads = attention.op.heads;
  const int group = attention.op.group;
  const std::int64_t blocks = attention.key_rows.sequences() * heads;
  parallel_for(thread_count(), attention.key_rows.count() * heads * lanes, [&](std::int64_t) {
    thread_local Workspace scratch;
    std::int64_t sequence = 0;
    std::int64_t offset = 0;
    for (std::int64_t first = next.fetch_add(group); first < blocks; first = next.fetch_add(group)) {
      for (; sequence < first / heads; ++sequence) offset += heads * score_count(attention, sequence);
      for (std::int64_t head = first % heads; head < first % heads + group; ++head) {
        body(Block{attention, sequence, head, offset + head * score_count(attention, sequence)}, scratch.reset());
      }
    }
  });
}

inline Matrix transpose_and_pad(Matrix x, Workspace& scratch) {
  const Matrix out = scratch.take(x.columns, padded(x.rows));
  transpose(x, out);
  return out;
}

// out = a b, or out += a b
inline void write_product(Operand a, Matrix b, Matrix out, Write write, Workspace& scratch) {
  if (write == Write::replace) return small_gemm(a, b, out);
  const Matrix product = scratch.take_like(out);
  small_gemm(a, b, product);
  for (std::int64_t row = 0; row < out.rows; ++row) add_bias(out.row_range(row, 1), product.row_range(row, 1));
}

}  // namespace sweepmap::engine
