#include "hub/settings.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <initializer_list>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

std::optional<std::string> first_set(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (auto value = environment_variable(name)) return value;
  }
  return std::nullopt;
}

bool is_true(const std::optional<std::string>& value) {
  const std::string word = lower_case(value.value_or(""));
  return word == "1" || word == "on" || word == "yes" || word == "true";
}

fs::path user_home() {
  if (const auto home = environment_variable("HOME")) return *home;
  if (const passwd* user = ::getpwuid(::getuid())) return user->pw_dir;
  throw InputError("there is no home folder for the models' cache; set HF_HOME");
}

fs::path expand_home(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? user_home() += path.substr(1) : fs::path(path);
}

fs::path hub_home() {
  if (const auto home = environment_variable("HF_HOME")) return expand_home(*home);
  return expand_home(environment_variable("XDG_CACHE_HOME").value_or("~/.cache")) / "huggingface";
}

std::string read_token() {
  if (is_true(environment_variable("HF_HUB_DISABLE_IMPLICIT_TOKEN"))) return "";
  std::string source = "HF_TOKEN";
  std::string token(trim(first_set({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}).value_or("")));
  if (token.empty()) {
    const auto named = environment_variable("HF_TOKEN_PATH");
    source = named ? expand_home(*named) : hub_home() / "token";
    // In a shared HF_HOME the file may be somebody else's, and public models need none.
    if (::access(source.c_str(), R_OK) == 0) token = trim(read_file(source));
  }
  if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
    throw InputError("{}: the token holds a space, a line break or a character outside ASCII; copy it again", source);
  }
  return token;
}

long seconds_in(const char* name) {
  const auto seconds = parse_number(environment_variable(name).value_or(""));
  return static_cast<long>(std::clamp(seconds.value_or(30), 1.0, 3600.0));
}

}  // namespace

fs::path hub_cache_folder() {
  const auto named = first_set({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"});
  return fs::absolute(named ? expand_home(*named) : hub_home() / "hub");
}

bool hub_is_offline() { return is_true(first_set({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"})); }

HubAccess hub_access() {
  std::string endpoint = environment_variable("HF_ENDPOINT").value_or(std::string(public_hub));
  while (endpoint.ends_with('/')) endpoint.pop_back();
  if (!endpoint.starts_with("https://") && !endpoint.starts_with("http://")) {
    throw InputError("HF_ENDPOINT: not an address; it should start with https:// or http://");
  }
  return {endpoint, read_token(), seconds_in("HF_HUB_ETAG_TIMEOUT"), seconds_in("HF_HUB_DOWNLOAD_TIMEOUT")};
}

}  // namespace sweepmap
