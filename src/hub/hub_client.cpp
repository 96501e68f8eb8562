#include "hub/hub_client.hpp"

#include <charconv>

#include "common/strings.hpp"
#include "hub/download.hpp"

namespace sweepmap {
namespace {

// A large file is a redirect to another host, and then the X-Linked headers describe the file itself.
bool describes_file(const HttpResponse& response) {
  return response.status == 200 || (response.status / 100 == 3 && response.headers.contains("x-linked-etag"));
}

std::string etag_of(const HttpResponse& response) {
  std::string etag = response.header(response.headers.contains("x-linked-etag") ? "x-linked-etag" : "etag");
  if (etag.starts_with("W/")) etag.erase(0, 2);
  std::erase(etag, '"');
  return etag;
}

std::optional<std::size_t> size_of(const HttpResponse& response) {
  std::string text = response.header("x-linked-size");
  if (text.empty() && response.status == 200) text = response.header("content-length");
  std::size_t size = 0;
  const bool parsed = std::from_chars(text.data(), text.data() + text.size(), size).ec == std::errc{};
  return parsed && size > 0 ? std::optional(size) : std::nullopt;  // Some mirrors answer every HEAD with length 0.
}

// The hub's ETag is a large file's SHA-256, and git's id of a small one.
Checksum checksum_in(const std::string& etag) {
  if (is_hex(etag, 64)) return {Checksum::Kind::sha256, etag};
  if (is_hex(etag, 40)) return {Checksum::Kind::git_blob, etag};
  return {};
}

}  // namespace

HubClient::HubClient(HubAccess access, std::string id, RepositoryCache cache)
    : access_(std::move(access)), id_(std::move(id)), cache_(std::move(cache)) {}

std::string HubClient::url(const std::string& revision, const std::string& file) const {
  return std::format("{}/{}/resolve/{}/{}", access_.endpoint, id_, url_escape(revision), url_escape(file));
}

HttpResponse HubClient::describe(const std::string& revision, const std::string& file) const {
  const HttpRequest request{url(revision, file), access_.token, access_.metadata_patience_seconds};
  HttpResponse response;
  with_retries([&] { response = http_head(request, "x-linked-etag"); });
  return response;
}

void HubClient::explain(const HttpResponse& refusal, const std::string& revision, const std::string& file) const {
  const std::string code = refusal.header("x-error-code");
  const std::string hub = url_for_display(access_.endpoint);
  if (code == "RevisionNotFound") {
    throw InputError("{}: no revision '{}' at {}; give a branch, a tag or a commit", id_, revision, hub);
  }
  if (code == "EntryNotFound") throw InputError("{}: has no {}, so it is not a transformers model", id_, file);
  if (code == "GatedRepo") {
    throw InputError("{}: the model is gated; accept its terms at {} and set HF_TOKEN to a token of that account", id_,
                     hub);
  }
  if (refusal.status == 401 || refusal.status == 403 || refusal.status == 404) {
    throw InputError("{}: not found at {} (status {} for {} at revision {}). Check the spelling; {}", id_, hub,
                     refusal.status, file, revision,
                     access_.token.empty() ? "for a private model, set HF_TOKEN"
                                           : "for a private model, check that your token is valid and may read it");
  }
  throw InputError("{}: {} answers with status {} for {}; check HF_ENDPOINT", id_, hub, refusal.status, file);
}

std::string HubClient::resolve(const std::string& revision) const {
  const HttpResponse response = describe(revision, "config.json");
  if (!describes_file(response)) explain(response, revision, "config.json");
  std::string commit = response.header("x-repo-commit");
  if (!is_hex(commit, 40) || (is_hex(revision, 40) && commit != revision)) {
    throw InputError(
        "{}: {} does not name the commit of revision {}, as the hub would; check HF_ENDPOINT and the proxy", id_,
        url_for_display(access_.endpoint), revision);
  }
  return commit;
}

FileState HubClient::fetch(const std::string& commit, const std::string& file) const {
  if (cache_.state(commit, file) == FileState::present) return FileState::present;
  const HttpResponse response = describe(commit, file);
  const std::string code = response.header("x-error-code");
  if (response.status == 404 && (code.empty() || code == "EntryNotFound")) {
    // Python trusts these records too, so a mirror's bare 404 is kept only where we cannot go offline without it.
    if (response.header("x-repo-commit") == commit || file == "tokenizer_config.json") {
      cache_.record_absent(commit, file);
    }
    return FileState::absent;
  }
  if (!describes_file(response)) explain(response, commit, file);

  const std::string etag = etag_of(response);
  download({.request = {url(commit, file), access_.token, access_.download_patience_seconds},
            .target = cache_.blob(etag),
            .lock = cache_.lock(etag),
            .name = id_ + "/" + file,
            .size = size_of(response),
            .checksum = checksum_in(etag)});
  cache_.link(commit, file, etag);
  return FileState::present;
}

}  // namespace sweepmap
