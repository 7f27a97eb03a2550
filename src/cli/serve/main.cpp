// iosage-serve: what `iosage fleet serve` turns into. It is apart so that no other command loads cpp-httplib, and
// with it OpenSSL.

#include <fmt/format.h>
#include <httplib.h>

#include <csignal>

#include "base/input_file.h"
#include "cli/fleet_options.h"
#include "cli/terminal.h"
#include "fleet/serve/dashboard.h"

namespace iosage::cli {
namespace {

constexpr const char* loopback = "127.0.0.1";

serve::DashboardRequest request_for(const ServeOptions& options) {
    const Settings settings = resolve_settings(options.settings);
    serve::DashboardRequest request;
    request.patterns = fleet::checked_pattern_names(options.fleet.filter, settings);
    request.path = options.fleet.path();
    request.filter = options.fleet.filter;
    request.anonymise = options.fleet.anonymise;
    if (const std::string& path = options.fleet.sacct; !path.empty()) {
        request.accounting = fleet::read_sacct(read_file(path), path);
    }
    request.least_bytes = options.cluster.least_bytes;
    request.clustering = options.cluster.request;
    request.clustering.threads = settings.threads.value_or(0);
    request.settings = settings;
    request.epsilon = options.epsilon;
    request.cards = detect::load_all_cards(KnowledgeFiles(settings.knowledge.value_or("")));
    return request;
}

bool send_piece(const std::function<std::string()>& next_piece, httplib::DataSink& sink) {
    try {
        const std::string piece = next_piece();
        if (piece.empty()) {
            sink.done();
            return true;
        }
        return sink.write(piece.data(), piece.size());
    } catch (const std::exception& error) {
        // Without its last chunk, the client knows the download to be incomplete.
        print_warning("an export was broken off", error.what());
        return false;
    }
}

void respond(serve::Dashboard& dashboard, const httplib::Request& in, httplib::Response& out) {
    // The library has no other way to refuse ranges, or Brotli, which takes it longer than any route.
    auto& original = const_cast<httplib::Request&>(in);
    original.ranges.clear();
    original.headers.erase("Accept-Encoding");

    serve::Response response =
        dashboard.answer({in.method,
                          in.path,
                          {in.params.begin(), in.params.end()},
                          in.get_header_value_count("Host") == 1 ? in.get_header_value("Host") : "",
                          in.get_header_value("Authorization")});
    out.status = response.status;
    for (const auto& [name, value] : response.headers) {
        out.set_header(name, value);
    }
    if (response.next_piece) {
        out.set_chunked_content_provider(response.type,
                                         [next = std::move(response.next_piece)](std::size_t, httplib::DataSink& sink) {
                                             return send_piece(next, sink);
                                         });
    } else {
        out.set_content(response.body, response.type);
    }
}

int bind_port(httplib::Server& server, int wanted) {
    // In place of the library's SO_REUSEPORT, which lets a second listener share the port. This allows a quick restart.
    server.set_socket_options([](int socket) {
        const int yes = 1;
        ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    const int port =
        wanted == 0 ? server.bind_to_any_port(loopback) : (server.bind_to_port(loopback, wanted) ? wanted : -1);
    if (port < 0) {
        throw Error(ErrorKind::io, fmt::format("{}:{}", loopback, wanted), "this port is taken or not allowed",
                    "choose another --port, or leave it out to get a free one");
    }
    return port;
}

/// Clustering cannot be interrupted, and nothing is ever written, so there is nothing to wait for.
extern "C" void end_at_once(int /*signal*/) {
    std::_Exit(0);
}

ExitStatus run(const ServeOptions& options) {
    for (const int signal : {SIGINT, SIGTERM}) {
        static_cast<void>(std::signal(signal, end_at_once));
    }
    serve::DashboardRequest request = request_for(options);
    httplib::Server server;
    const int port = bind_port(server, options.port);
    const std::string token = serve::make_token();
    serve::Dashboard dashboard(std::move(request), token);
    // An idle connection would hold one of the few threads, and a refused request's body is never read.
    server.set_keep_alive_max_count(1);
    server.set_tcp_nodelay(true);
    server.set_write_timeout(60);
    server.set_pre_routing_handler([&](const httplib::Request& in, httplib::Response& out) {
        respond(dashboard, in, out);
        return httplib::Server::HandlerResponse::Handled;
    });

    write_file("-", fmt::format("http://{}:{}/?token={}\n", loopback, port, token));
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    print_note(fmt::format("from another machine, first run: ssh -N -L {0}:{1}:{0} {2}", port, loopback, host.data()));
    print_note("whoever has this address can read the fleet; Ctrl-C ends the dashboard");
    server.listen_after_bind();
    throw Error(ErrorKind::io, fmt::format("{}:{}", loopback, port), "no more connections can be accepted",
                "start the dashboard again");
}

Action declare(Command& command) {
    const auto options = std::make_shared<ServeOptions>();
    add_serve_options(command, *options);
    return [options] { return run(*options); };
}

} // namespace
} // namespace iosage::cli

int main(int argc, char** argv) {
    using namespace iosage;
    using namespace iosage::cli;
    try {
        return static_cast<int>(
            dispatch({{"fleet serve", "Serve a fleet's dashboard", declare}}, {argv + 1, argv + argc}));
    } catch (const Error& error) {
        print_error(error);
        return static_cast<int>(error.kind() == ErrorKind::usage ? ExitStatus::wrong_usage : ExitStatus::failed);
    } catch (const std::exception& error) {
        print_error({ErrorKind::invalid, "", error.what(), "this is unexpected; please report it, with the command"});
    }
    return static_cast<int>(ExitStatus::failed);
}
