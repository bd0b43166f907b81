/* The other util.cpp has a function of the same name on the same line. */
#include "case.h"

FRAME static void helper() {
    CHURN(300, 300);
    SPIN_MS(30);
}

void use_db() {
    helper();
}
