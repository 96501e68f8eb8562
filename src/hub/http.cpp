#include "hub/http.hpp"

#include <curl/curl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <memory>
#include <thread>

#include "common/files.hpp"
#include "common/strings.hpp"
#include "hub/rate_limit.hpp"

namespace sweepmap {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

// Empty if the address is malformed.
std::string url_part(const std::string& url, CURLUPart part, unsigned flags = 0) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return "";
  if (curl_url_get(parsed.get(), part, &text, flags) != CURLUE_OK) return "";
  return CurlText(text, curl_free).get();
}

std::string origin_of(const std::string& url) {
  return url_part(url, CURLUPART_SCHEME) + "://" + lower_case(url_part(url, CURLUPART_HOST)) + ":" +
         url_part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT);
}

// libcurl reads the proxy variables itself, but for upper-case HTTP_PROXY, and none of those for certificates.
void apply_environment(CURL* curl, const std::string& url) {
  const auto proxy = environment_variable("HTTP_PROXY");
  if (proxy && !environment_variable("http_proxy") && url_part(url, CURLUPART_SCHEME) == "http") {
    curl_easy_setopt(curl, CURLOPT_PROXY, proxy->c_str());
  }
  if (const auto folder = environment_variable("SSL_CERT_DIR")) curl_easy_setopt(curl, CURLOPT_CAPATH, folder->c_str());
  for (const char* name : {"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}) {
    const auto bundle = environment_variable(name);
    if (!bundle) continue;
    std::error_code ignored;
    curl_easy_setopt(curl, fs::is_directory(*bundle, ignored) ? CURLOPT_CAPATH : CURLOPT_CAINFO, bundle->c_str());
    break;
  }
}

[[noreturn]] void fail_as_busy(const HttpResponse& response, const std::string& url) {
  const std::optional<double> reset =
      response.status == 429 ? seconds_until_reset(response.header("ratelimit")) : std::nullopt;
  TransientError error("{}: the server answers with status {}; {}", url_for_display(url), response.status,
                       reset ? std::format("its limit on requests is used up for {:g} s. On the hub, users without "
                                           "HF_TOKEN share the limit of their IP address",
                                           *reset)
                             : "try again later");
  // The header counts whole seconds, so one more makes sure that the window has ended.
  error.wait_seconds = reset ? *reset + 1 : parse_number(response.header("retry-after")).value_or(0);
  throw std::move(error);
}

// One request and its answer, without redirects.
class Exchange {
 public:
  // Without a receiver, only the headers are asked for.
  Exchange(const HttpRequest& request, std::size_t offset, const Receiver* receive)
      : url_(request.url), offset_(offset), receive_(receive) {
    CURL* curl = curl_.get();
    if (curl == nullptr) throw std::runtime_error("libcurl cannot start");
    curl_easy_setopt(curl, CURLOPT_URL, url_.c_str());
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "sweepmap");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOBODY, receive == nullptr ? 1L : 0L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 15L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request.patience_seconds);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 512L * 1024);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason_.data());
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &Exchange::on_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
    if (offset > 0) curl_easy_setopt(curl, CURLOPT_RANGE, std::format("{}-", offset).c_str());
    if (!request.token.empty()) {
      curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, request.token.c_str());
    }
    apply_environment(curl, url_);
  }

  HttpResponse perform() {
    const CURLcode code = curl_easy_perform(curl_.get());
    if (failure_) std::rethrow_exception(failure_);
    if (code != CURLE_OK) fail(code);
    HttpResponse response{.status = status()};
    for (curl_header* line = nullptr; (line = curl_easy_nextheader(curl_.get(), CURLH_HEADER, -1, line)) != nullptr;) {
      response.headers[lower_case(line->name)] = line->value;
    }
    if (response.status == 408 || response.status == 429 || response.status >= 500) {
      fail_as_busy(response, url_);
    }
    return response;
  }

  // Empty unless the answer was a redirect.
  [[nodiscard]] std::string next_url() const {
    const char* url = nullptr;
    curl_easy_getinfo(curl_.get(), CURLINFO_REDIRECT_URL, &url);
    return url == nullptr ? "" : url;
  }

 private:
  [[nodiscard]] long status() const {
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

  void check_range() const {
    curl_header* range = nullptr;
    if (curl_easy_header(curl_.get(), "content-range", 0, CURLH_HEADER, -1, &range) != CURLHE_OK ||
        !std::string_view(range->value).starts_with(std::format("bytes {}-", offset_))) {
      throw TransientError("{}: the server sent another part than was asked for", url_for_display(url_));
    }
  }

  // No exception may pass through libcurl.
  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t count, void* exchange) noexcept {
    auto& self = *static_cast<Exchange*>(exchange);
    try {
      const long status = self.status();
      if (self.receive_ == nullptr || (status != 200 && status != 206)) return count;
      if (status == 206 && self.received_ == 0) self.check_range();
      const std::size_t start = status == 206 ? self.offset_ : 0;
      curl_off_t length = -1;
      curl_easy_getinfo(self.curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
      (*self.receive_)(start + self.received_, {bytes, count}, length < 0 ? 0 : start + length);
      self.received_ += count;
      return count;
    } catch (...) {
      self.failure_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  [[noreturn]] void fail(CURLcode code) const {
    const std::string what =
        std::format("{}: {}", url_for_display(url_), reason_[0] != '\0' ? reason_.data() : curl_easy_strerror(code));
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      throw InputError("{}. Set SSL_CERT_FILE to a file with the certificates that your site trusts", what);
    }
    if (code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL) throw InputError("{}", what);
    throw TransientError("{}. Check the network; behind a proxy, set HTTPS_PROXY", what);
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
  std::string url_;
  std::size_t offset_;
  const Receiver* receive_;
  std::size_t received_ = 0;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  std::exception_ptr failure_;
};

HttpResponse follow(const HttpRequest& first, std::size_t offset, const Receiver* receive, const std::string& enough) {
  constexpr int most_redirects = 10;
  HttpRequest request = first;
  for (int redirects = 0; redirects <= most_redirects; ++redirects) {
    Exchange exchange(request, offset, receive);
    HttpResponse response = exchange.perform();
    const std::string next = exchange.next_url();
    const bool leaves_host = origin_of(next) != origin_of(request.url);
    if (next.empty() || (leaves_host && response.headers.contains(enough))) return response;
    if (url_part(request.url, CURLUPART_SCHEME) == "https" && url_part(next, CURLUPART_SCHEME) != "https") {
      throw InputError("{}: redirects to {}, which is not encrypted", url_for_display(first.url),
                       url_for_display(next));
    }
    request.url = next;
    if (leaves_host) request.token.clear();
  }
  throw InputError("{}: redirects more than {} times", url_for_display(first.url), most_redirects);
}

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

HttpResponse http_head(const HttpRequest& request, const std::string& enough) {
  return follow(request, 0, nullptr, enough);
}

HttpResponse http_get(const HttpRequest& request, std::size_t offset, const Receiver& receive) {
  return follow(request, offset, &receive, "");
}

void with_retries(const std::function<void()>& attempt, const std::function<std::size_t()>& progress) {
  constexpr int most_failures = 5;
  constexpr double longest_pause_seconds = 600;  // Twice the window of the hub's rate limit.
  std::size_t furthest = progress ? progress() : 0;
  for (int failures = 1;; ++failures) {
    try {
      return attempt();
    } catch (const TransientError& error) {
      if (progress && progress() > furthest) {
        furthest = progress();
        failures = 1;
      }
      if (failures == most_failures) throw;
      if (error.wait_seconds > longest_pause_seconds) {
        throw InputError("{} (it asks for a wait of {}, so run the command again then)", error.what(),
                         duration_text(error.wait_seconds));
      }
      const double pause = std::max(0.125 * (1 << failures), error.wait_seconds);
      spdlog::warn("{} (trying again in {:g} s)", error.what(), pause);
      std::this_thread::sleep_for(std::chrono::duration<double>(pause));
    }
  }
}

std::string url_for_display(const std::string& url) {
  const std::string host = url_part(url, CURLUPART_HOST);
  if (host.empty()) return "a malformed address";
  const std::string port = url_part(url, CURLUPART_PORT);
  return url_part(url, CURLUPART_SCHEME) + "://" + host + (port.empty() ? "" : ":" + port) +
         url_part(url, CURLUPART_PATH);
}

std::string url_escape(std::string_view text) {
  if (text.empty()) return "";
  const CurlText escaped(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!escaped) throw std::bad_alloc();
  return escaped.get();
}

}  // namespace sweepmap
