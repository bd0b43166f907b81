/* The other util.cpp has a function of the same name on the same line. */
#include "case.h"

FRAME static void helper() {
    CHURN(700, 700);
    SPIN_MS(60);
}

void use_net() {
    helper();
}
