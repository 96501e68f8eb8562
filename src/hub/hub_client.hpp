// Brings one model's files from the hub into its cache.
#pragma once

#include <string>

#include "hub/http.hpp"
#include "hub/repository_cache.hpp"
#include "hub/settings.hpp"

namespace sweepmap {

// Each function throws InputError if the hub cannot be reached or refuses.
class HubClient {
 public:
  HubClient(HubAccess access, std::string id, RepositoryCache cache);

  // The commit that a revision names now. Files are then asked for by commit, so that a push cannot mix two versions.
  [[nodiscard]] std::string resolve(const std::string& revision) const;
  // Present or absent.
  [[nodiscard]] FileState fetch(const std::string& commit, const std::string& file) const;

 private:
  [[nodiscard]] std::string url(const std::string& revision, const std::string& file) const;
  [[nodiscard]] HttpResponse describe(const std::string& revision, const std::string& file) const;
  [[noreturn]] void explain(const HttpResponse& refusal, const std::string& revision, const std::string& file) const;

  HubAccess access_;
  std::string id_;
  RepositoryCache cache_;
};

}  // namespace sweepmap
