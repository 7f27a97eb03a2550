#pragma once

#include <string_view>
#include <vector>

namespace iosage::secrets {

inline constexpr std::size_t nowhere = std::string_view::npos;

/// Parts of the text that was searched, in any order. They may overlap.
using Secrets = std::vector<std::string_view>;

// Each takes time in proportion to the text.

/// Values that are given to a telling name: by an assignment, a flag, a header or an XML element.
void find_named_secrets(std::string_view text, Secrets& found);
/// Arguments that are secret because of their program, such as that of `sshpass -p`.
void find_command_secrets(std::string_view text, Secrets& found);
/// Secrets that their place gives away: the second of `auth=(user, password)`, or what is piped to `kinit`.
void find_phrased_secrets(std::string_view text, Secrets& found);
/// Tokens with a known prefix, private keys, and credentials in URLs.
void find_shaped_secrets(std::string_view text, Secrets& found);
/// In a command line, whole words that follow a telling option or name.
void find_argument_secrets(std::string_view command, Secrets& found);

} // namespace iosage::secrets
