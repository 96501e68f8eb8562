#include "data/slice_spec.hpp"

#include <algorithm>
#include <array>

#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr std::array<std::string_view, scored_parts> part_names{"all", "removed", "held_out"};

}  // namespace

std::optional<SliceSpec> parse_slice(const std::string& text) {
  SliceSpec spec;
  for (const std::string_view written : split(text, '&')) {
    const std::size_t equals = written.find('=');
    Term term{.feature = std::string(trim(written.substr(0, equals)))};
    if (term.feature.empty()) return std::nullopt;
    if (equals != std::string_view::npos) term.value = trim(written.substr(equals + 1));
    const auto* part = std::ranges::find(part_names, term.feature);
    if (term.value || part == part_names.end()) {
      if (term.feature == "minority" && !term.value) term.value = "yes";
      spec.terms.push_back(std::move(term));
    } else if (spec.part) {
      return std::nullopt;
    } else if (part != part_names.begin()) {
      spec.part = static_cast<RowPart>(part - part_names.begin());
    }
  }
  return spec;
}

std::optional<SliceSpec> parse_groups(const std::string& text) {
  std::optional<SliceSpec> spec = parse_slice(text);
  if (!spec || spec->part || spec->terms.empty() || text.find('=') != std::string::npos) return std::nullopt;
  for (Term& term : spec->terms) term.value.reset();
  return spec;
}

std::string terms_text(const SliceSpec& spec) {
  std::vector<std::string> terms;
  terms.reserve(spec.terms.size());
  for (const Term& term : spec.terms) terms.push_back(term.feature + (term.value ? "=" + *term.value : ""));
  return join(terms, " & ");
}

std::string slice_name(RowPart part, const std::string& terms) {
  std::string name(part_names.at(static_cast<std::size_t>(part)));
  if (terms.empty()) return name;
  return part == RowPart::all ? terms : name + "&" + terms;
}

}  // namespace sweepmap
