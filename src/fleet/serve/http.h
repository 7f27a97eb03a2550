#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

/// The dashboard of a fleet. Only its program, in main.cpp, knows of sockets.
namespace iosage::serve {

struct Request {
    std::string method;
    std::string path;
    std::map<std::string, std::string, std::less<>> parameters;
    std::string host;
    std::string authorization;

    /// Empty if it is absent.
    [[nodiscard]] std::string_view parameter(std::string_view name) const;
};

struct Response {
    int status = 200;
    std::string type = "application/json";
    std::string body;
    std::map<std::string, std::string> headers;
    /// If set, it gives the body piece by piece, and then an empty one.
    std::function<std::string()> next_piece;
};

/// Thrown by a route. The message never repeats the request, which may hold a hidden name.
struct Refusal {
    int status = 400;
    std::string message;
};

Response json_response(std::string body);
Response error_response(const Refusal& refusal);

/// 128 bits from the system, in hexadecimal.
std::string make_token();
/// Throws a Refusal unless the request is a GET, addressed to this machine, with the token.
void check_access(const Request& request, std::string_view token);

} // namespace iosage::serve
