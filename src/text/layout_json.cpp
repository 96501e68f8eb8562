#include "text/layout_json.hpp"

#include <algorithm>

#include "text/steps_json.hpp"

namespace sweepmap {
namespace {

constexpr const char* start_entry = "template.start";

// The id in a [token, id] pair.
TokenId id_in_pair(const JsonValue& value) {
  const auto pair = value.items();
  if (pair.size() != 2) value.damaged("should be a token and its id");
  return pair[1].id();
}

std::vector<TokenId> ids_of_entry(const JsonValue& entry) {
  if (!entry["ids"].is_list()) entry["ids"].damaged("should be a list");
  std::vector<TokenId> ids;
  for (const JsonValue& id : entry["ids"].items()) ids.push_back(id.id());
  return ids;
}

std::vector<LayoutItem> read_items(const JsonValue& processor, bool of_pair) {
  using enum LayoutItem::Kind;
  const JsonValue list = processor[of_pair ? "pair" : "single"];
  std::vector<LayoutItem> items;
  for (const JsonValue& item : list.items()) {
    const bool is_token = item.has("SpecialToken");
    const JsonValue piece = item[is_token ? "SpecialToken" : "Sequence"];
    const std::string name = piece["id"].text();
    const int type = piece["type_id"].id();
    if (type > 1) piece["type_id"].unsupported();
    if (is_token) {
      for (const TokenId id : ids_of_entry(processor["special_tokens"][name])) items.push_back({token, id, type});
    } else {
      if (name != "A" && name != "B") piece["id"].damaged("should be A or B");
      items.push_back({name == "A" ? text_a : text_b, 0, type});
    }
  }
  const auto count = [&](LayoutItem::Kind kind) { return std::ranges::count(items, kind, &LayoutItem::kind); };
  if (count(text_a) != 1 || count(text_b) != int{of_pair}) list.unsupported();
  return items;
}

}  // namespace

Layout read_layout(const JsonValue& processor) {
  std::optional<Layout> layout;
  for (const JsonValue& member : members_of(processor, "processors")) {
    const std::string type = member["type"].text_or("");
    if (type == "ByteLevel") continue;  // It changes only offsets.
    if (layout || (type != "TemplateProcessing" && type != "BertProcessing" && type != "RobertaProcessing"))
      member["type"].unsupported();
    layout = type == "TemplateProcessing" ? Layout{read_items(member, false), read_items(member, true)}
                                          : (type == "BertProcessing" ? bert_layout : roberta_layout)(
                                                id_in_pair(member["cls"]), id_in_pair(member["sep"]));
  }
  return layout.value_or(Layout{});
}

nlohmann::json layout_to_json(const Layout& layout, const std::vector<TokenId>& start, const TokenizerSpec& spec) {
  nlohmann::json processor{{"type", "TemplateProcessing"}};
  const auto add_entry = [&](const std::string& name, const std::vector<TokenId>& ids) {
    std::vector<std::string> texts;
    texts.reserve(ids.size());
    for (const TokenId id : ids) texts.push_back(text_of_token(id, spec));
    processor["special_tokens"][name] = {{"id", name}, {"ids", ids}, {"tokens", texts}};
  };
  add_entry(start_entry, start);
  for (const bool of_pair : {false, true}) {
    for (const auto& [kind, id, type] : of_pair ? layout.pair : layout.single) {
      const bool is_token = kind == LayoutItem::Kind::token;
      const std::string name = is_token ? std::format("template.{}", id) : kind == LayoutItem::Kind::text_a ? "A" : "B";
      if (is_token) add_entry(name, {id});
      nlohmann::json item;
      item[is_token ? "SpecialToken" : "Sequence"] = {{"id", name}, {"type_id", type}};
      processor[of_pair ? "pair" : "single"].push_back(item);
    }
  }
  return processor;
}

std::optional<std::vector<TokenId>> read_template_start(const JsonValue& processor) {
  const JsonValue entry = processor["special_tokens"][start_entry];
  return entry.is_null() ? std::nullopt : std::optional(ids_of_entry(entry));
}

}  // namespace sweepmap
