// The normaliser and the pre-tokeniser of tokenizer.json, for all but word pieces.
#pragma once

#include <vector>

#include "text/json_file.hpp"
#include "text/steps.hpp"

namespace sweepmap {

std::vector<NormalizerStep> read_normalizer_steps(const JsonValue& normalizer);
// The steps of a vocabulary of bytes must end in ByteLevel, and no others may have it.
std::vector<SplitterStep> read_splitter_steps(const JsonValue& splitter, bool of_bytes);

// The members of a Sequence, which lists them under `key`; or else the value itself, unless it is null.
std::vector<JsonValue> members_of(const JsonValue& value, const std::string& key);

nlohmann::json character_map_to_json(std::string_view map);

}  // namespace sweepmap
