#pragma once

// The name of <pixstat/merge.hpp> in release 0.1.
#include "../../merge.hpp"
