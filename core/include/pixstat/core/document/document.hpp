#pragma once

// The name of <pixstat/document.hpp> in release 0.1.
#include "../../document.hpp"
