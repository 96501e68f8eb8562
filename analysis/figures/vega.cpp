#include "analysis/figures/vega.hpp"

#include <algorithm>
#include <cmath>

namespace sweepmap::analysis {
namespace {

// Okabe and Ito's.
const Words colors{"#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442"};

constexpr const char* look = R"({
  "font": "Liberation Sans, Arial, Helvetica, sans-serif",
  "aria": false,
  "view": {"stroke": null},
  "concat": {"spacing": 24},
  "title": {"fontSize": 12, "subtitleFontSize": 10, "subtitleColor": "#555", "frame": "group"},
  "axis": {"labelFontSize": 11, "titleFontSize": 11, "titleFontWeight": "normal", "gridColor": "#ececec", "labelLimit": 240},
  "axisX": {"grid": false},
  "legend": {"orient": "top", "labelFontSize": 11, "titleFontSize": 11, "titleOrient": "left", "labelLimit": 320,
             "symbolOpacity": 1, "titleLimit": 320, "columns": 5}
})";

// SVG is XML, which cannot hold most control characters, U+FFFE or U+FFFF. Unicode has a picture for each of the first.
void make_drawable(Json& value) {
  if (value.is_structured()) std::ranges::for_each(value, make_drawable);
  if (!value.is_string()) return;
  auto& text = value.get_ref<std::string&>();
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c < ' ' && c != '\n' && c != '\t') text.replace(i, 1, std::string("\xE2\x90") + static_cast<char>(0x80 + c));
    if (c == 0xEF && (text.compare(i, 3, "\xEF\xBF\xBE") == 0 || text.compare(i, 3, "\xEF\xBF\xBF") == 0))
      text.replace(i, 3, "\uFFFD");
  }
}

}  // namespace

Json color_encoding(const std::string& field, const Words& values, const std::string& title) {
  Json encoding{{"field", field}, {"type", "nominal"}, {"title", title}, {"scale", {{"domain", values}}}};
  if (values.size() <= colors.size()) {
    encoding["scale"]["range"] = colors;
  } else {
    encoding["scale"]["scheme"] = "viridis";
  }
  std::size_t longest = 0;
  for (const std::string& value : values) longest = std::max(longest, value.size());
  constexpr std::size_t letters_in_a_line = 80;
  encoding["legend"]["columns"] = std::clamp<std::size_t>(letters_in_a_line / (longest + 4), 1, 5);
  if (values == Words{""}) encoding["legend"] = nullptr;
  return encoding;
}

Json epoch_encoding(int first, int last) {
  return {{"field", "x"},
          {"type", "quantitative"},
          {"title", "Epoch"},
          {"scale", {{"domain", {first, last}}, {"nice", false}, {"padding", 8}}},
          {"axis", {{"format", "d"}, {"tickMinStep", 1}, {"tickCount", std::clamp(last - first, 1, 8)}}}};
}

std::size_t columns_for(std::size_t panels) {
  constexpr std::size_t most_columns = 3;
  const std::size_t rows = (panels + most_columns - 1) / most_columns;
  return (panels + rows - 1) / rows;
}

std::string whole_spec(const Json& panels, std::size_t columns, const Json& more) {
  Json spec{{"$schema", "https://vega.github.io/schema/vega-lite/v6.json"}, {"config", Json::parse(look)}};
  spec.update(more);
  spec["columns"] = columns;
  spec["concat"] = panels;
  make_drawable(spec);
  return json_text(spec) + "\n";
}

double rounded(double value) { return std::round(value * 1e4) / 1e4; }

}  // namespace sweepmap::analysis
