#pragma once

#include "lnrsi/cluster.hpp"
#include "lnrsi/model.hpp"
#include "lnrsi/motion.hpp"
#include "lnrsi/representation.hpp"
#include "lnrsi/score.hpp"
#include "lnrsi/synth.hpp"
