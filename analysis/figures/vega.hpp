// What all figures share: their look, their colours and their frame.
#pragma once

#include "common/json.hpp"
#include "common/words.hpp"

namespace sweepmap::analysis {

constexpr int panel_width = 250;
constexpr int panel_height = 190;

// An encoding of `field` in colours that colour-blind readers can tell apart.
Json color_encoding(const std::string& field, const Words& values, const std::string& title);

// An encoding of the field x, with ticks at whole numbers only.
Json epoch_encoding(int first, int last);

// Of a grid of that many panels.
std::size_t columns_for(std::size_t panels);

// A whole spec: the panels in a grid.
std::string whole_spec(const Json& panels, std::size_t columns, const Json& more = Json::object());

// To four decimals, which is finer than a picture shows.
double rounded(double value);

// Figures are Vega-Lite specs. Users' text is only ever a value or a title in them, never a field or an expression.
struct Figure {
  std::string name, title;
  std::string spec;       // For print. Empty if there is nothing to show.
  std::string page_spec;  // For index.html.
  Words notes;
  Words remarks;    // On single points, too many for a caption.
  std::string csv;  // Its numbers, unless the caller writes them.
};

}  // namespace sweepmap::analysis
