#include "common/local_server.h"

#include <fmt/format.h>
#include <httplib.h>

#include <stdexcept>
#include <thread>

#include "base/text.h"

namespace iosage::testing {
namespace {

std::unique_ptr<httplib::Server> make_server([[maybe_unused]] const std::string& certificate,
                                             [[maybe_unused]] const std::string& key) {
#ifdef CPPHTTPLIB_OPENSSL_SUPPORT
    if (!certificate.empty()) {
        return std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str());
    }
#endif
    return std::make_unique<httplib::Server>();
}

void answer(const LocalServer::Handler& handler, LocalRequest received, const httplib::Request& request,
            httplib::Response& response) {
    received.method = request.method;
    received.target = request.target;
    received.client_port = request.remote_port;
    for (const auto& [name, value] : request.headers) {
        received.headers[lower_case(name)] = value;
    }
    const LocalResponse reply = handler(received);
    response.status = reply.status;
    response.headers.insert(reply.headers.begin(), reply.headers.end());
    if (reply.breaks_off) {
        response.set_content_provider(1, "application/json",
                                      [](std::size_t, std::size_t, httplib::DataSink&) { return false; });
        return;
    }
    response.body = reply.body;
    if (!response.has_header("Content-Type")) {
        response.set_header("Content-Type", "application/json");
    }
}

LocalRequest read_content(const httplib::Request& request, const httplib::ContentReader& read) {
    LocalRequest received;
    const auto append = [&](const char* bytes, std::size_t count) {
        received.body.append(bytes, count);
        return true;
    };
    if (request.is_multipart_form_data()) {
        const auto begin_part = [&](const auto& part) {
            received.file_name = part.filename;
            return part.name == "file";
        };
        read(begin_part, append);
    } else if (request.has_header("Content-Length")) {
        read(append);
    }
    return received;
}

} // namespace

struct LocalServer::State {
    std::unique_ptr<httplib::Server> server;
    std::string url;
    std::thread listener;
};

LocalServer::LocalServer(const Handler& handler, const std::string& certificate, const std::string& key)
    : state_(std::make_unique<State>()) {
    const auto plain = [handler](const httplib::Request& request, httplib::Response& response) {
        answer(handler, {}, request, response);
    };
    const auto with_content = [handler](const httplib::Request& request, httplib::Response& response,
                                        const httplib::ContentReader& read) {
        answer(handler, read_content(request, read), request, response);
    };
    state_->server = make_server(certificate, key);
    httplib::Server& server = *state_->server;
    server.Get(".*", plain).Delete(".*", plain).Post(".*", with_content).Put(".*", with_content);
    // By default httplib lets sockets share a port, so that tests could get each other's requests.
    server.set_socket_options([](auto /*socket*/) {});
    server.set_tcp_nodelay(true);
    const int port = server.bind_to_any_port("127.0.0.1");
    if (port < 0) {
        throw std::runtime_error("cannot listen on 127.0.0.1");
    }
    state_->url = fmt::format("{}://127.0.0.1:{}", certificate.empty() ? "http" : "https", port);
    state_->listener = std::thread([&server] { server.listen_after_bind(); });
    // Until it runs, the server would miss the call to stop.
    while (!server.is_running()) {
        std::this_thread::yield();
    }
}

LocalServer::~LocalServer() {
    state_->server->stop();
    state_->listener.join();
}

bool LocalServer::has_tls() {
#ifdef CPPHTTPLIB_OPENSSL_SUPPORT
    return true;
#else
    return false;
#endif
}

std::string LocalServer::url() const {
    return state_->url;
}

} // namespace iosage::testing
