// The post-processor of tokenizer.json.
#pragma once

#include <optional>
#include <vector>

#include "text/json_file.hpp"
#include "text/spec.hpp"

namespace sweepmap {

Layout read_layout(const JsonValue& processor);

// A post-processor that gives this layout. It keeps `start` apart, so that a later template can follow the same tokens.
nlohmann::json layout_to_json(const Layout& layout, const std::vector<TokenId>& start, const TokenizerSpec& spec);
// That `start`; nothing for any other post-processor.
std::optional<std::vector<TokenId>> read_template_start(const JsonValue& processor);

}  // namespace sweepmap
