// How a report, or a run's `groups`, asks for rows: `all`, `minority`, `label=neutral`, `heuristic & label`, `held_out
// & length`.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace sweepmap {

// What a run did with a row. In a set that it did not train on, every row is in `all`.
enum class RowPart : unsigned char { all, removed, held_out, unused };
constexpr std::size_t scored_parts = 3;

struct Bins {
  std::vector<double> edges;  // Each opens a bin.
  int count = 0;              // Or so many bins of about equal size.

  auto operator<=>(const Bins&) const = default;
};

struct Term {
  std::string feature;
  std::optional<std::string> value;  // Nothing for a slice per value.
  Bins bins;

  auto operator<=>(const Term&) const = default;
};

struct SliceSpec {
  std::optional<RowPart> part;
  std::vector<Term> terms;
  std::string origin;  // Where it was written; empty for a default.
};

// Nothing if a term is empty, or two name a part.
std::optional<SliceSpec> parse_slice(const std::string& text);

// Groups cover all rows, so they name features alone, and `minority` is both of its values. Nothing for other text.
std::optional<SliceSpec> parse_groups(const std::string& text);

// "heuristic & label=neutral"
std::string terms_text(const SliceSpec& spec);

// As in metrics.csv: `all`, `label=neutral`, `held_out`, `held_out&label=neutral`.
std::string slice_name(RowPart part, const std::string& terms);

}  // namespace sweepmap
