#pragma once

#include "lnrsi/background.hpp"
#include "lnrsi/cleaning.hpp"
#include "lnrsi/cluster.hpp"
#include "lnrsi/distances.hpp"
#include "lnrsi/model.hpp"
#include "lnrsi/motion.hpp"
#include "lnrsi/representation.hpp"
#include "lnrsi/rpca.hpp"
#include "lnrsi/score.hpp"
#include "lnrsi/stages.hpp"
#include "lnrsi/strokes.hpp"
#include "lnrsi/synth.hpp"
