// HTTP and HTTPS, honouring the usual proxy and certificate variables.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "common/error.hpp"

namespace sweepmap {

// A failure that may pass: the network, a busy server, a damaged transfer.
class TransientError : public InputError {
 public:
  using InputError::InputError;
  double wait_seconds = 0;  // If the server said how long.
};

struct HttpRequest {
  std::string url;
  std::string token;           // Goes only to the scheme, host and port of `url`, never along a redirect elsewhere.
  long patience_seconds = 30;  // How long the server may be silent.
};

struct HttpResponse {
  long status = 0;
  std::map<std::string, std::string> headers;  // By lower-case name.

  // Empty if absent.
  [[nodiscard]] std::string header(const std::string& name) const;
};

// Each makes one attempt and follows redirects. A status that is worth another attempt (408, 429, 5xx) throws
// TransientError, as does a broken connection; any other status is returned.

// Stops at a redirect to another host that has the header `enough`.
HttpResponse http_head(const HttpRequest& request, const std::string& enough);

// Asks for the bytes from `offset` on. `receive` gets those of a successful answer with their place in the file,
// which starts at 0 if the server ignores the offset, and the file's size if the server tells it, or else 0.
using Receiver = std::function<void(std::size_t place, std::string_view bytes, std::size_t size)>;
HttpResponse http_get(const HttpRequest& request, std::size_t offset, const Receiver& receive);

// Repeats `attempt`, with growing pauses, while it throws TransientError. Gives up after five failures in a row
// during which `progress`, if given, reached no new high. Waits as long as the server asks, but throws InputError if
// that is over ten minutes.
void with_retries(const std::function<void()>& attempt, const std::function<std::size_t()>& progress = {});

// Without password and query, which may be secret.
std::string url_for_display(const std::string& url);
std::string url_escape(std::string_view text);

}  // namespace sweepmap
