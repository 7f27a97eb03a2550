#pragma once

#include "base/json_writer.h"
#include "diagnose/peers.h"
#include "render/document.h"

namespace iosage::diagnose {

void write_peers(render::Document& page, const Peers& peers);
void write_peers_json(JsonWriter& json, const std::optional<Peers>& peers);

} // namespace iosage::diagnose
