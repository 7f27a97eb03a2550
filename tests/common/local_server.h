#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace iosage::testing {

struct LocalRequest {
    std::string method;
    /// The path, with the query if there is one.
    std::string target;
    /// The names are in lower case.
    std::map<std::string, std::string> headers;
    /// Of a form, the content of its part "file".
    std::string body;
    std::string file_name;
    /// Tells connections apart.
    int client_port = 0;
};

struct LocalResponse {
    int status = 200;
    std::string body{};
    std::map<std::string, std::string> headers{};
    /// The connection is closed before the body.
    bool breaks_off = false;
};

/// An HTTP server on a free port of 127.0.0.1. The handler runs on several threads at once.
class LocalServer {
public:
    using Handler = std::function<LocalResponse(const LocalRequest&)>;

    /// With the files of a certificate and its key, it speaks TLS.
    explicit LocalServer(const Handler& handler, const std::string& certificate = "", const std::string& key = "");
    LocalServer(const LocalServer&) = delete;
    LocalServer& operator=(const LocalServer&) = delete;
    ~LocalServer();

    static bool has_tls();
    /// "http://127.0.0.1:PORT".
    [[nodiscard]] std::string url() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace iosage::testing
