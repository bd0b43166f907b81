/* Nothing at all: the fixed cost of starting a profiled program and reporting on it. */
int main(void) {
    return 0;
}
